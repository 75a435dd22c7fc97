from typing import Any

from rest_framework.response import Response

from apps.accounts.access import VisitorsMayRead
from apps.accounts.endpoints import Endpoint, operation
from apps.index.visible import index_for
from apps.search import selectors, serializers
from apps.search.facets import Facet
from apps.search.tag_lookup import completions


class TagsView(Endpoint):
    permission_classes = [VisitorsMayRead]

    @operation(serializers.FacetSerializer, query=serializers.CompletionQuerySerializer, many=True)
    def get(self) -> Response:
        """Complete a tag, the most used first. Without `q`, list them all."""
        index = index_for(self.request.user)
        page: Any = self.paginate_queryset(completions(index, self.query["q"]))  # type: ignore[arg-type]
        facets = (Facet.of_tag(index.names[tag], index.tag_counts[tag]) for tag in page)
        return self.get_paginated_response([facet.as_json() for facet in facets])


class RelatednessView(Endpoint):
    permission_classes = [VisitorsMayRead]

    @operation(serializers.RelatednessSerializer, query=serializers.TagPairSerializer)
    def get(self) -> dict[str, float | None]:
        """How related two tags are, from 0 to 1; null if either is unknown."""
        return {"score": selectors.relatedness(self.request.user, **self.query)}
