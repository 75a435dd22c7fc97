from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, status, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from apps.accounts.access import member_of
from apps.photos.models import Photo
from apps.photos.serializers import TrashedPhotoSerializer
from apps.photos.services import trash


class TrashViewSet(mixins.ListModelMixin, mixins.DestroyModelMixin, viewsets.GenericViewSet):
    """Deleted photos, kept for 30 days. Deleting one here removes it for good."""

    queryset = Photo.objects.none()
    serializer_class = TrashedPhotoSerializer
    lookup_value_regex = r"\d+"

    def get_queryset(self) -> QuerySet[Photo]:
        return (
            Photo.objects.in_trash_of(member_of(self.request))
            .with_details()
            .order_by("-trashed", "id")
        )

    def perform_destroy(self, instance: Photo) -> None:
        trash.purge_photo(actor=member_of(self.request), photo=instance)

    @extend_schema(request=None, responses={204: None})
    @action(detail=True, methods=["post"])
    def restore(self, request: Request, pk: str) -> Response:
        """Put a photo back as it was."""
        trash.restore_photo(actor=member_of(request), photo=self.get_object())
        return Response(status=status.HTTP_204_NO_CONTENT)

    @extend_schema(request=None, responses={204: None})
    @action(detail=False, methods=["post"])
    def empty(self, request: Request) -> Response:
        """Remove all your own deleted photos for good."""
        trash.empty_trash(actor=member_of(request))
        return Response(status=status.HTTP_204_NO_CONTENT)
