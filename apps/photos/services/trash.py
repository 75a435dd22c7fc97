"""Deleting photos: first into the trash, then for good."""

from django.db.models import F, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from apps.accounts.models import Member
from apps.core.errors import NotAllowedError
from apps.photos import renditions
from apps.photos.changes import changing_photos
from apps.photos.models import TRASH_KEEPS, Photo
from apps.photos.services.editing import editable

PURGE_AT_ONCE = 200


def trash_photo(*, actor: Member, photo: Photo) -> None:
    with changing_photos() as changed:
        Photo.objects.filter(pk=editable(actor, photo).pk).update(
            trashed=timezone.now(), trashed_by=actor, version=F("version") + 1
        )
        changed.add(photo.pk)


def restore_photo(*, actor: Member, photo: Photo) -> None:
    with changing_photos() as changed:
        in_trash = Photo.objects.in_trash_of(actor).filter(pk=photo.pk)
        if in_trash.update(trashed=None, trashed_by=None, version=F("version") + 1):
            changed.add(photo.pk)


def purge_photo(*, actor: Member, photo: Photo) -> None:
    if photo.owner_id != actor.pk:
        raise NotAllowedError(_("Only its owner can delete a photo for good."))
    _purge(Photo.objects.in_trash_of(actor).filter(pk=photo.pk))


def empty_trash(*, actor: Member) -> None:
    """Purge the actor's own photos. Those of others stay for their owners to restore."""
    _purge(Photo.objects.in_trash_of(actor).filter(owner=actor))


def purge_expired() -> None:
    _purge(Photo.objects.filter(trashed__lt=timezone.now() - TRASH_KEEPS))


def _purge(photos: QuerySet[Photo]) -> None:
    while photos.exists():
        with changing_photos() as changed:
            batch = dict(photos.values_list("pk", "sha256")[:PURGE_AT_ONCE])
            Photo.objects.filter(pk__in=batch).delete()
            changed.update(batch)
        renditions.delete_unused(batch.values())
