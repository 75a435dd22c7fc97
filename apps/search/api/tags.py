from drf_spectacular.utils import extend_schema
from rest_framework.generics import GenericAPIView
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from apps.accounts.access import VisitorsMayRead
from apps.core.api import validated
from apps.index.visible import scope_of
from apps.search import selectors
from apps.search.facets import Facet
from apps.search.serializers import (
    CompletionQuerySerializer,
    FacetSerializer,
    RelatednessSerializer,
    TagPairSerializer,
)
from apps.search.tag_lookup import completions


class TagsView(GenericAPIView):
    permission_classes = [VisitorsMayRead]

    @extend_schema(parameters=[CompletionQuerySerializer], responses=FacetSerializer(many=True))
    def get(self, request: Request) -> Response:
        """Complete a tag, the most used first. Without `q`, list them all."""
        scope = scope_of(request.user)
        tags = completions(scope, validated(CompletionQuerySerializer, request.query_params)["q"])
        page: list[int] = self.paginate_queryset(tags) or []  # type: ignore[arg-type]
        return self.get_paginated_response(
            [Facet.of_tag(scope.names[tag], scope.tag_counts[tag]).as_json() for tag in page]
        )


class RelatednessView(APIView):
    permission_classes = [VisitorsMayRead]

    @extend_schema(parameters=[TagPairSerializer], responses=RelatednessSerializer)
    def get(self, request: Request) -> Response:
        """How related two tags are, from 0 to 1; null if either is unknown."""
        pair = validated(TagPairSerializer, request.query_params)
        return Response({"score": selectors.relatedness(request.user, **pair)})
