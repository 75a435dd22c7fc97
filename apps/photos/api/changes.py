from typing import Any

from rest_framework import serializers
from rest_framework.response import Response
from rest_framework.utils.urls import remove_query_param, replace_query_param

from apps.accounts.endpoints import Endpoint, operation
from apps.core.api import Pagination
from apps.photos import changes


class SinceSerializer(serializers.Serializer):
    since = serializers.IntegerField(
        default=0, min_value=0, max_value=2**62, help_text="The last revision that you have had."
    )


class PhotoChangeSerializer(serializers.Serializer):
    revision = serializers.IntegerField()
    photo = serializers.IntegerField()
    kind = serializers.CharField(help_text="`added`, `changed` or `removed`, as you see it.")


class FeedPagination(Pagination):
    """An offset would skip entries whenever a photo on an earlier page went out of sight."""

    def get_paginated_response(self, data: Any) -> Response:
        response = super().get_paginated_response(data)
        if address := response.data["next"]:
            address = remove_query_param(address, "offset")
            response.data["next"] = replace_query_param(address, "since", data[-1]["revision"])
        return response


class ChangesView(Endpoint):
    pagination_class = FeedPagination

    @operation(PhotoChangeSerializer, query=SinceSerializer, many=True)
    def get(self) -> Any:
        """The photos that came, changed or went for you, oldest first."""
        return changes.feed(self.member, **self.query)
