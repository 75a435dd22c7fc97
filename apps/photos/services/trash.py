"""Deleting photos: first into the trash, then for good."""

from django.apps import apps
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from apps.accounts.models import Member
from apps.core.errors import NotAllowedError
from apps.photos import history, renditions, taggings, writing
from apps.photos.models import Event, Photo, PhotoFile
from apps.photos.models.photos import TRASH_KEEPS
from apps.photos.services.editing import read_editable
from apps.photos.writing import Cause, changing_photos

PURGE_AT_ONCE = 200


def trash_photo(*, actor: Member, photo: Photo) -> None:
    with changing_photos():
        before = read_editable(actor, [photo.pk], [])
        wanted = {photo.pk: {"trashed": writing.now()}}
        writing.write(Cause(Event.Cause.EDIT, actor), before, wanted)


def restore_photo(*, actor: Member, photo: Photo) -> None:
    with changing_photos():
        if Photo.objects.in_trash_of(actor).contains(photo):
            writing.write_one(Cause(Event.Cause.EDIT, actor), photo.pk, trashed=None)


def purge_photo(*, actor: Member, photo: Photo) -> None:
    if photo.owner_id != actor.pk:
        raise NotAllowedError(_("Only its owner can delete a photo for good."))
    _purge(Photo.objects.in_trash_of(actor).filter(pk=photo.pk))


def empty_trash(*, actor: Member) -> None:
    """Purge the actor's own photos. Those of others stay for their owners to restore."""
    _purge(Photo.objects.in_trash_of(actor).filter(owner=actor))


def purge_expired() -> None:
    _purge(Photo.objects.filter(trashed__lt=timezone.now() - TRASH_KEEPS))


def delete_rows(ids: list[int]) -> list[str]:
    """Return the hashes to give to `delete_unused`, once this `changing_photos` has ended.

    A model of a higher app that keeps text about photos has `forget_photos`, to clear it.
    """
    photos = Photo.objects.filter(pk__in=ids)
    hashes = [
        *photos.values_list("rendition_key", flat=True),
        *PhotoFile.objects.filter(photo__in=ids).values_list("sha256", flat=True),
    ]
    for model in apps.get_models():
        if hasattr(model, "forget_photos"):
            model.forget_photos(ids)
    history.purge(ids)
    photos.delete()
    writing.note_change("purged")
    return list(filter(None, hashes))


def _purge(photos: QuerySet[Photo]) -> None:
    while photos.exists():
        with changing_photos():
            hashes = delete_rows(list(photos.values_list("pk", flat=True)[:PURGE_AT_ONCE]))
            if not photos.exists():
                taggings.delete_unused_tags()
        renditions.delete_unused(hashes)
