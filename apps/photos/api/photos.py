from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import status, viewsets
from rest_framework.decorators import action
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from apps.accounts.access import VisitorsMayRead, member_of
from apps.core.api import validated
from apps.photos.models import Photo
from apps.photos.serializers import (
    EditSerializer,
    PhotoSerializer,
    TagNameSerializer,
    UploadSerializer,
)
from apps.photos.services import adding, editing, trash


class PhotoViewSet(viewsets.GenericViewSet):
    """Photos that you may see."""

    queryset = Photo.objects.none()
    serializer_class = PhotoSerializer
    permission_classes = [VisitorsMayRead]
    lookup_value_regex = r"\d+"

    def get_queryset(self) -> QuerySet[Photo]:
        return Photo.objects.visible_to(self.request.user).with_details()

    @extend_schema(
        request={MultiPartParser.media_type: UploadSerializer},
        responses={201: PhotoSerializer, 200: PhotoSerializer},
    )
    def create(self, request: Request) -> Response:
        """Upload a photo. If you have these bytes already, that photo gains the new tags: 200."""
        body = validated(UploadSerializer, request.data)
        added = adding.add_photo(owner=member_of(request), filename=body["file"].name, **body)
        return self._answer(
            added.photo, status.HTTP_201_CREATED if added.is_new else status.HTTP_200_OK
        )

    @extend_schema(request=EditSerializer)
    def partial_update(self, request: Request, pk: str) -> Response:
        """Change the fields that you send. `tags` replaces the whole list."""
        photo = self.get_object()
        body = validated(EditSerializer, request.data, partial=True)
        return self._answer(editing.edit_photo(actor=member_of(request), photo=photo, **body))

    def retrieve(self, request: Request, pk: str) -> Response:
        """One photo, with the addresses of its files."""
        return self._answer(self.get_object())

    def destroy(self, request: Request, pk: str) -> Response:
        """Move a photo to the trash, which keeps it for 30 days."""
        trash.trash_photo(actor=member_of(request), photo=self.get_object())
        return Response(status=status.HTTP_204_NO_CONTENT)

    @extend_schema(request=TagNameSerializer)
    @action(detail=True, methods=["post"], url_path="tags")
    def add_tag(self, request: Request, pk: str) -> Response:
        """Add one tag at the end, leaving the others as they are."""
        photo = self.get_object()
        name = validated(TagNameSerializer, request.data)["name"]
        return self._answer(editing.add_tag(actor=member_of(request), photo=photo, name=name))

    @extend_schema(parameters=[TagNameSerializer], responses={200: PhotoSerializer})
    @add_tag.mapping.delete
    def remove_tag(self, request: Request, pk: str) -> Response:
        """Remove one tag, leaving the others as they are."""
        photo = self.get_object()
        name = validated(TagNameSerializer, request.query_params or request.data)["name"]
        return self._answer(editing.remove_tag(actor=member_of(request), photo=photo, name=name))

    def _answer(self, photo: Photo, code: int = status.HTTP_200_OK) -> Response:
        return Response(self.get_serializer(photo).data, status=code)
