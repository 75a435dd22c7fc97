from functools import cached_property
from typing import Any

from rest_framework.response import Response

from apps.accounts.endpoints import operation
from apps.concepts.serializers import AdditionSerializer
from apps.core.api import Pagination, PagingSerializer
from apps.photos.api.photos import PhotoEndpoint
from apps.photos.serializers import PhotoSerializer
from apps.search import selectors, serializers
from apps.search.results import Hit, Results
from apps.search.tag_lookup import respelt

PARAMETERS = [serializers.SearchParamsSerializer, PagingSerializer]


class ResultsView(PhotoEndpoint):
    """The answer that every ranked list of photos shares."""

    @cached_property
    def params(self) -> selectors.SearchParams:
        return serializers.params_in(self.request.query_params, strict=True)

    def answer(self, results: Results, **more: Any) -> Response:
        self.hits: list[Hit] = self.paginate_queryset(results) or []  # type: ignore[arg-type]
        photos = [hit.photo for hit in self.hits]
        shown = PhotoSerializer(photos, many=True, context=self.get_serializer_context()).data
        for photo, hit in zip(shown, self.hits, strict=True):
            photo.update(score=hit.score, why=hit.why, weak=hit.weak)
        facets = {kind: [each.as_json() for each in own] for kind, own in results.facets.items()}
        return Response(self.get_paginated_response(shown).data | {"facets": facets, **more})


class SearchView(ResultsView):
    @operation(serializers.SearchResultsSerializer, parameters=PARAMETERS)
    def get(self) -> Response:
        """Find photos. `count` and `facets` cover all the matches."""
        results = selectors.search(self.request.user, self.params)
        added = selectors.expansion_of(results.index, self.params) if self.params.expand else []
        spelling = respelt(results.index, self.params.q, has_results=len(results) > 0)
        additions = AdditionSerializer(added, many=True).data
        return self.answer(results, did_you_mean=spelling, expanded_with=additions)


class RelatedView(ResultsView):
    @operation(serializers.RelatedResultsSerializer, parameters=PARAMETERS)
    def get(self) -> Response:
        """Find the photos related to one. `q` narrows them, literally."""
        photo = self.get_object()
        depth = Pagination().get_offset(self.request) + Pagination().get_limit(self.request)
        results = selectors.related(self.request.user, photo, self.params, depth)
        response = self.answer(results)
        tags = selectors.connecting_tags(results.index, photo, self.hits)
        for shown, tag in zip(response.data["results"], tags, strict=True):
            shown["facet"] = tag
        return response
