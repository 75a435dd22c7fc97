from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from rest_framework import mixins, permissions, serializers
from rest_framework.response import Response

from apps.accounts.endpoints import ReadableSet, operation
from apps.core.api import PagingSerializer
from apps.curation.models import Album
from apps.curation.selectors.albums import photos_in
from apps.curation.services.albums import delete_album, save_album
from apps.search.api.results import ResultsView
from apps.search.serializers import ResultsSerializer


class AlbumSerializer(serializers.ModelSerializer):
    owner = serializers.CharField(source="owner.username", read_only=True)
    without = serializers.ListField(
        child=serializers.CharField(), required=False, max_length=200, help_text="As in a search."
    )

    class Meta:
        model = Album
        fields = [
            "id", "name", "q", "method", "measure", "sort", "expand", "without", "is_shared",
            "owner",
        ]  # fmt: skip
        extra_kwargs = {"method": {"required": False}, "sort": {"required": False}}


class AlbumViewSet(mixins.DestroyModelMixin, ReadableSet):
    """Saved searches: your own, and those that other members share."""

    serializer_class = AlbumSerializer

    def get_queryset(self) -> QuerySet[Album]:
        return Album.objects.visible_to(self.member)

    @operation(AlbumSerializer, body=AlbumSerializer, status=201)
    def create(self) -> Album:
        return save_album(actor=self.member, album=None, **self.body)

    @operation(AlbumSerializer, body=AlbumSerializer, partial=True)
    def partial_update(self) -> Album:
        return save_album(actor=self.member, album=self.get_object(), **self.body)

    def perform_destroy(self, instance: Album) -> None:
        delete_album(actor=self.member, album=instance)


class AlbumPhotosView(ResultsView):
    permission_classes = [permissions.IsAuthenticated]

    @operation(ResultsSerializer, query=PagingSerializer)
    def get(self) -> Response:
        """What the album's search finds now."""
        album = get_object_or_404(Album.objects.visible_to(self.member), **self.kwargs)
        return self.answer(photos_in(album, self.member))
