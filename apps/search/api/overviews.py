"""A search's results counted by time, by folder and by place."""

from dataclasses import replace
from typing import Any

from rest_framework.response import Response

from apps.accounts.endpoints import operation
from apps.core.api import PagingSerializer, validated
from apps.photos.api.photos import PhotoEndpoint
from apps.search import folders, selectors, timeline
from apps.search import overview_serializers as shapes
from apps.search.results import Results, Sort
from apps.search.serializers import SearchParamsSerializer, params_in


class OverviewView(PhotoEndpoint):
    def asked(self, own: Any = PagingSerializer) -> tuple[selectors.SearchParams, dict[str, Any]]:
        """Return the search, and the parameters that belong to the endpoint's `own` serializer."""
        search = self.request.query_params.copy()
        given = {name: search.pop(name)[-1] for name in own().fields if name in search}
        given = {name: value for name, value in given.items() if value}
        return params_in(search, strict=True), validated(own, given)

    def search(self, params: selectors.SearchParams) -> Results:
        return selectors.search(self.request.user, params)


class TimelineView(OverviewView):
    @operation(shapes.PeriodSerializer, many=True, parameters=[SearchParamsSerializer])
    def get(self) -> list[timeline.Period]:
        """Count a search's photos by month. The newest is first, unless `sort` is `oldest`."""
        params = self.asked()[0]
        sort = Sort.OLDEST if params.sort == Sort.OLDEST else Sort.NEWEST
        return timeline.periods_of(self.search(replace(params, sort=sort, weak=False)))


class FoldersView(OverviewView):
    @operation(
        shapes.BranchSerializer,
        many=True,
        parameters=[SearchParamsSerializer, shapes.BranchQuerySerializer],
    )
    def get(self) -> folders.Level:
        """Count a search's photos in each folder of one level, with all that is below it."""
        params, own = self.asked(shapes.BranchQuerySerializer)
        return folders.Level(folders.Tree(self.search(params)), own["parent"].strip("/"))


class MapView(OverviewView):
    @operation(shapes.MapSerializer, parameters=[SearchParamsSerializer, shapes.MapQuerySerializer])
    def get(self) -> Response:
        """Group a search's photos by where they were taken."""
        params, own = self.asked(shapes.MapQuerySerializer)
        return Response(shapes.map_of(self.request, self.search(params), **own))
