from typing import Any

from django.db.models import QuerySet
from rest_framework.permissions import IsAuthenticated
from rest_framework.response import Response

from apps.accounts.access import VisitorsMayRead
from apps.accounts.endpoints import (
    GET_OF_ONE,
    POST_TO_ALL,
    POST_TO_ONE,
    Endpoint,
    EndpointSet,
    operation,
)
from apps.core.api import ConfirmableSerializer
from apps.photos import history, serializers
from apps.photos.models import Event, Photo
from apps.photos.serializers import PhotoSerializer, TagNameSerializer, UploadSerializer
from apps.photos.services import adding, editing, shots, trash

FOR_MEMBERS = {"permission_classes": [IsAuthenticated]}
UNDO = POST_TO_ONE | {"url_path": "history/<int:revision>/undo"}


class PhotoEndpoint(Endpoint):
    """For an address that names a photo, which `get_object` finds if the viewer may see it."""

    permission_classes: Any = [VisitorsMayRead]

    def get_queryset(self) -> QuerySet[Photo]:
        return Photo.objects.visible_to(self.request.user).select_related("owner")


class PhotoViewSet(PhotoEndpoint, EndpointSet):
    """Photos that you may see."""

    @operation(body=UploadSerializer, responses=dict.fromkeys([201, 200], PhotoSerializer))
    def create(self) -> Response:
        """Upload a photo. If you have these bytes already, that photo gains the new tags: 200.

        The RAW or clip of one of your photos, or the picture of one, joins that photo: 201.
        """
        added = adding.add_photo(owner=self.member, filename=self.body["file"].name, **self.body)
        shown = PhotoSerializer(added.photo, context=self.get_serializer_context())
        return Response(shown.data, 201 if added.is_new else 200)

    @operation(PhotoSerializer, body=serializers.EditSerializer, partial=True)
    def partial_update(self) -> Photo:
        """Change the fields that you send. `tags` replaces the whole list."""
        editing.edit_photo(actor=self.member, photo=self.get_object(), **self.body)
        return Photo.objects.get(**self.kwargs)

    @operation(PhotoSerializer)
    def retrieve(self) -> Photo:
        """One photo, with the addresses of its files."""
        return self.get_object()

    @operation()
    def destroy(self) -> None:
        """Move a photo to the trash, which keeps it for 30 days."""
        trash.trash_photo(actor=self.member, photo=self.get_object())

    @operation(PhotoSerializer, body=TagNameSerializer, route=POST_TO_ONE | {"url_path": "tags"})
    def add_tag(self) -> Photo:
        """Add one tag at the end, leaving the others as they are."""
        editing.add_tag(actor=self.member, photo=self.get_object(), **self.body)
        return Photo.objects.get(**self.kwargs)

    @add_tag.mapping.delete
    @operation(PhotoSerializer, query=TagNameSerializer, body=TagNameSerializer)
    def remove_tag(self) -> Photo:
        """Remove one tag, leaving the others as they are."""
        photo, named = self.get_object(), self.query if self.request.query_params else self.body
        editing.remove_tag(actor=self.member, photo=photo, **named)
        return Photo.objects.get(**self.kwargs)

    @operation(PhotoSerializer, body=serializers.PhotosSerializer, route=POST_TO_ALL)
    def join(self) -> Photo:
        """Make one photo with the files, tags and details of several. The other ids cease to be."""
        return shots.join_photos(actor=self.member, **self.body)

    @operation(serializers.PartsSerializer, body=serializers.SplitSerializer, route=POST_TO_ONE)
    def split(self) -> dict[str, list[Photo]]:
        """Make a photo of one of its files, or of each but the main one. Gives the new ones."""
        return {
            "photos": shots.split_photo(actor=self.member, photo=self.get_object(), **self.body)
        }

    @operation(serializers.StepSerializer, many=True, route=GET_OF_ONE | FOR_MEMBERS)
    def history(self) -> QuerySet[Event]:
        """Who changed what and when, newest first. It is for those who may edit the photo."""
        return history.history_of(self.get_object(), self.member)

    @operation(serializers.UndoneStepSerializer, body=ConfirmableSerializer, route=UNDO)
    def undo(self) -> dict[str, Any]:
        """Take one step back. Fields that were changed again since are left as they are."""
        step = {"photo": self.get_object(), "revision": self.kwargs["revision"]}
        restored, left = history.undo_step(actor=self.member, **step, **self.body)
        return {"restored": restored, "left": left}
