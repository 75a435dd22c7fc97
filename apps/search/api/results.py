from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework.generics import GenericAPIView
from rest_framework.request import Request
from rest_framework.response import Response

from apps.accounts.access import VisitorsMayRead
from apps.concepts.serializers import AdditionSerializer
from apps.core.api import Pagination, PagingSerializer
from apps.photos.models import Photo
from apps.photos.serializers import PhotoSerializer
from apps.search import selectors
from apps.search.results import Hit, Results
from apps.search.serializers import (
    AskedSerializer,
    RelatedResultsSerializer,
    SearchResultsSerializer,
    asked_in,
)
from apps.search.tag_lookup import respelt


class ResultsView(GenericAPIView):
    """The answer that every ranked list of photos shares."""

    permission_classes = [VisitorsMayRead]
    serializer_class = PhotoSerializer

    def page_of(self, results: Results) -> list[Hit]:
        return list(self.paginate_queryset(results) or [])  # type: ignore[arg-type]

    def answer(self, results: Results, hits: list[Hit], **more: Any) -> Response:
        photos = self.get_serializer([hit.photo for hit in hits], many=True).data
        for photo, hit in zip(photos, hits, strict=True):
            photo.update(score=hit.score, why=hit.why, weak=hit.weak)
        response = self.get_paginated_response(photos)
        response.data["facets"] = {
            kind: [facet.as_json() for facet in facets] for kind, facets in results.facets.items()
        }
        response.data.update(more)
        return response


class SearchView(ResultsView):
    @extend_schema(
        parameters=[AskedSerializer, PagingSerializer], responses=SearchResultsSerializer
    )
    def get(self, request: Request) -> Response:
        """Find photos. `count` and `facets` cover all the matches."""
        asked = asked_in(request.query_params, strict=True)
        results = selectors.search(request.user, asked)
        added = selectors.expansion_of(results.scope, asked) if asked.expand else []
        return self.answer(
            results,
            self.page_of(results),
            did_you_mean=respelt(results.scope, asked.q, has_results=len(results) > 0),
            expanded_with=AdditionSerializer(added, many=True).data,
        )


class RelatedView(ResultsView):
    @extend_schema(
        parameters=[AskedSerializer, PagingSerializer], responses=RelatedResultsSerializer
    )
    def get(self, request: Request, pk: int) -> Response:
        """Find the photos related to one. `q` narrows them, literally."""
        photo = get_object_or_404(Photo.objects.visible_to(request.user), pk=pk)
        depth = Pagination().get_offset(request) + (Pagination().get_limit(request) or 0)
        results = selectors.related(
            request.user, photo, asked_in(request.query_params, strict=True), depth
        )
        hits = self.page_of(results)
        response = self.answer(results, hits)
        tags = selectors.connecting_tags(results.scope, photo, hits)
        for shown, tag in zip(response.data["results"], tags, strict=True):
            shown["facet"] = tag
        return response
