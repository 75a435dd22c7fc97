from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import permissions, serializers, viewsets
from rest_framework.request import Request
from rest_framework.response import Response

from apps.accounts.access import member_of
from apps.core.api import PagingSerializer, StrictSerializer
from apps.curation.models import Album
from apps.curation.selectors.albums import photos_in
from apps.curation.services.albums import delete_album, save_album
from apps.search.api.results import ResultsView
from apps.search.serializers import ResultsSerializer


class AlbumSerializer(StrictSerializer, serializers.ModelSerializer):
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


class AlbumViewSet(viewsets.ModelViewSet):
    """Saved searches: your own, and those that other members share."""

    queryset = Album.objects.none()
    serializer_class = AlbumSerializer
    http_method_names = ["get", "post", "patch", "delete", "head", "options"]
    lookup_value_regex = r"\d+"

    def get_queryset(self) -> QuerySet[Album]:
        return Album.objects.visible_to(member_of(self.request))

    def perform_update(self, serializer: Any) -> None:
        serializer.instance = save_album(
            actor=member_of(self.request), album=serializer.instance, **serializer.validated_data
        )

    perform_create = perform_update

    def perform_destroy(self, instance: Album) -> None:
        delete_album(actor=member_of(self.request), album=instance)


class AlbumPhotosView(ResultsView):
    permission_classes = [permissions.IsAuthenticated]  # type: ignore[list-item]

    @extend_schema(parameters=[PagingSerializer], responses=ResultsSerializer)
    def get(self, request: Request, pk: int) -> Response:
        """What the album's search finds now."""
        member = member_of(request)
        results = photos_in(get_object_or_404(Album.objects.visible_to(member), pk=pk), member)
        return self.answer(results, self.page_of(results))
