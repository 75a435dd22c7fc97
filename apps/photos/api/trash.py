from typing import Any

from django.db.models import QuerySet
from rest_framework import mixins

from apps.accounts.endpoints import POST_TO_ALL, POST_TO_ONE, EndpointSet, operation
from apps.photos.models import Photo
from apps.photos.models.photos import fetch_files, fetch_tag_names
from apps.photos.serializers import TrashedPhotoSerializer
from apps.photos.services import trash


class TrashViewSet(mixins.DestroyModelMixin, mixins.ListModelMixin, EndpointSet):
    """Deleted photos, kept for 30 days. Deleting one here removes it for good."""

    serializer_class = TrashedPhotoSerializer

    def get_queryset(self) -> QuerySet[Photo]:
        photos = Photo.objects.in_trash_of(self.member)
        return photos.select_related("owner").order_by("-trashed", "id")

    def paginate_queryset(self, queryset: Any) -> list[Any]:
        photos = list(super().paginate_queryset(queryset) or [])
        fetch_tag_names(photos)
        fetch_files(photos)
        return photos

    def perform_destroy(self, instance: Photo) -> None:
        trash.purge_photo(actor=self.member, photo=instance)

    @operation(route=POST_TO_ONE)
    def restore(self) -> None:
        """Put a photo back as it was."""
        trash.restore_photo(actor=self.member, photo=self.get_object())

    @operation(route=POST_TO_ALL)
    def empty(self) -> None:
        """Remove all your own deleted photos for good."""
        trash.empty_trash(actor=self.member)
