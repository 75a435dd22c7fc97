"""Changing a photo's details and tags."""

from collections.abc import Callable, Sequence
from datetime import datetime
from typing import Any

from django.utils.translation import gettext as _

from apps.accounts.models import Member
from apps.core.errors import ConflictError, NotAllowedError, RefusedError
from apps.core.text import clean_line, clean_text
from apps.files.metadata import BEST_RATING
from apps.photos.changes import changing_photos
from apps.photos.models import (
    MAX_CREDIT_LENGTH,
    MAX_DESCRIPTION_LENGTH,
    MAX_TITLE_LENGTH,
    Photo,
    Visibility,
)
from apps.photos.rules import without_tag
from apps.photos.taggings import store_tags


def edit_photo(
    *,
    actor: Member,
    photo: Photo,
    version: int | None = None,
    tags: Sequence[str] | None = None,
    **fields: Any,
) -> Photo:
    """Change the given fields and return the photo as it then is.

    `version` is the one that the actor read. If the photo has moved on, nothing is changed.
    """
    fields = clean_fields(**fields)
    with changing_photos() as changed:
        photo = editable(actor, photo)
        if version is not None and version != photo.version:
            raise ConflictError(_("Someone changed this photo after you opened it."))
        _check_not_widened(actor, photo, fields.get("visibility", photo.visibility))
        fields = {name: value for name, value in fields.items() if getattr(photo, name) != value}
        if (tags is not None and store_tags(photo, tags)) or fields:
            Photo.objects.filter(pk=photo.pk).update(**fields, version=photo.version + 1)
            changed.add(photo.pk)
        return Photo.objects.with_details().get(pk=photo.pk)


def add_tag(*, actor: Member, photo: Photo, name: str, position: int | None = None) -> Photo:
    """Add one tag, by default last. This cannot undo anyone's edit, so it needs no version."""
    if not clean_line(name):
        raise RefusedError(_("A tag cannot be blank."))
    with changing_photos():
        names = list(editable(actor, photo).tag_names)
        names.insert(len(names) if position is None else position, name)
        return edit_photo(actor=actor, photo=photo, tags=names)


def remove_tag(*, actor: Member, photo: Photo, name: str) -> Photo:
    with changing_photos():
        kept = without_tag(editable(actor, photo).tag_names, name)
        return edit_photo(actor=actor, photo=photo, tags=kept)


def editable(actor: Member, photo: Photo) -> Photo:
    """Read a photo afresh inside `changing_photos`, refusing an actor who may not edit it."""
    fresh = Photo.objects.editable_by(actor).with_details().filter(pk=photo.pk).first()
    if fresh is None:
        raise NotAllowedError(_("Only its owner or an editor can change this photo."))
    return fresh


def clean_fields(**fields: Any) -> dict[str, Any]:
    """Return a photo's editable fields as they are stored, or refuse them."""
    cleaners: dict[str, Callable[[Any], object]] = {
        "title": lambda text: _within(clean_line(text), MAX_TITLE_LENGTH, _("title")),
        "description": lambda text: _within(
            clean_text(text.replace("\r\n", "\n")), MAX_DESCRIPTION_LENGTH, _("description")
        ),
        "taken": _clock_text,
        "creator": lambda text: _within(clean_line(text), MAX_CREDIT_LENGTH, _("creator")),
        "copyright": lambda text: _within(clean_line(text), MAX_CREDIT_LENGTH, _("copyright")),
        "rating": _stars,
        "visibility": lambda value: Visibility(value).value,
    }
    return {name: cleaners[name](value) for name, value in fields.items()}


def _within(text: str, most: int, field: str) -> str:
    if len(text) > most:
        raise RefusedError(
            _("The %(field)s is longer than %(most)d characters.") % {"field": field, "most": most}
        )
    return text


def _stars(rating: int | None) -> int:
    if not 0 <= (rating or 0) <= BEST_RATING:
        raise RefusedError(_("A rating is from 0 to %(most)d stars.") % {"most": BEST_RATING})
    return rating or 0


def _clock_text(moment: datetime | None) -> str:
    return moment.replace(tzinfo=None).isoformat(timespec="seconds") if moment else ""


def _check_not_widened(actor: Member, photo: Photo, visibility: str) -> None:
    if actor != photo.owner and Visibility.width(visibility) > Visibility.width(photo.visibility):
        raise NotAllowedError(_("Only its owner can show a photo to more people."))
