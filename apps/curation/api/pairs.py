from typing import Any

from rest_framework import serializers
from rest_framework.response import Response

from apps.accounts.endpoints import POST_TO_ALL, EndpointSet, operation
from apps.curation.services.pairs import join_all
from apps.photos.pairs import Pairs
from apps.photos.serializers import PhotoSerializer, PhotosSerializer
from apps.photos.services.shots import keep_apart


class PairSerializer(serializers.Serializer):
    photos = PhotoSerializer(many=True, help_text="The picture, and its RAW or clip or both.")


class PairViewSet(EndpointSet):
    """Your photos that are stored apart though they are one shot."""

    @operation(PairSerializer, many=True)
    def list(self) -> Pairs:
        """To join one pair, use `photos/join/`."""
        return Pairs(self.member)

    @operation(responses={202: None, 204: None}, route=POST_TO_ALL)
    def join(self) -> Any:
        """Join them all. Many are joined in the background: 202."""
        return Response(status=202 if join_all(actor=self.member) else 204)

    @operation(body=PhotosSerializer, route=POST_TO_ALL)
    def decline(self) -> None:
        """Keep these photos apart, and do not offer them again."""
        keep_apart(actor=self.member, **self.body)
