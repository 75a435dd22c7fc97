"""Taking a file into the collection."""

import hashlib
import io
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PureWindowsPath
from typing import IO

from django.conf import settings
from django.utils.translation import gettext as _

from apps.accounts.models import Member
from apps.core.errors import RefusedError, TooLargeError
from apps.files.metadata import read_metadata
from apps.photos import renditions
from apps.photos.changes import changing_photos
from apps.photos.models import Photo, Visibility
from apps.photos.services.editing import clean_fields
from apps.photos.tags import clean_line, clean_tags, store_tags


@dataclass(frozen=True)
class Added:
    photo: Photo
    is_new: bool


def add_photo(
    *,
    owner: Member,
    file: IO[bytes],
    filename: str,
    tags: Sequence[str] = (),
    title: str = "",
    description: str = "",
    visibility: str = Visibility.SHARED,
) -> Added:
    """Store a photo durably. If the owner has these bytes already, add the new details to it."""
    tags = clean_tags(tags)
    fields = clean_fields(title=title, description=description, visibility=visibility)
    byte_size = _checked_size(file)
    sha256 = hashlib.file_digest(file, "sha256").hexdigest()  # type: ignore[call-overload]
    # Decoding is slow, so it comes before the transaction.
    picture = renditions.store_renditions(sha256, file)
    metadata = read_metadata(file)
    renditions.store_original(sha256, file)
    with changing_photos() as changed:
        # Purging another copy may have removed the file since.
        renditions.store_original(sha256, file)
        photo, is_new = Photo.objects.get_or_create(
            owner=owner,
            sha256=sha256,
            defaults={
                **fields,
                **clean_fields(taken=metadata.taken),
                "filename": clean_line(PureWindowsPath(filename).name)[-255:],
                "media_type": picture.media_type,
                "byte_size": byte_size,
                "width": picture.size[0],
                "height": picture.size[1],
            },
        )
        if is_new:
            store_tags(photo, tags)
        if is_new or _add_details(photo, tags, fields):
            changed.add(photo.pk)
    return Added(Photo.objects.with_details().get(pk=photo.pk), is_new)


def _checked_size(file: IO[bytes]) -> int:
    size = file.seek(0, io.SEEK_END)
    file.seek(0)
    if size == 0:
        raise RefusedError(_("The file is empty."))
    if size > settings.MAX_FILE_BYTES:
        raise TooLargeError(
            _("The file is over the limit of %(most)d MB.")
            % {"most": settings.MAX_FILE_BYTES >> 20}
        )
    return size


def _add_details(photo: Photo, tags: list[str], fields: dict[str, str]) -> bool:
    """Fill in what a photo lacks and bring it back from the trash. Return whether it changed."""
    wanted: dict[str, object] = {
        "title": photo.title or fields["title"],
        "description": photo.description or fields["description"],
        "trashed": None,
        "trashed_by": None,
    }
    # Asking for privacy is never ignored, and a second upload never widens.
    if fields["visibility"] == Visibility.PRIVATE or photo.trashed:
        wanted["visibility"] = min(photo.visibility, fields["visibility"], key=Visibility.width)
    differs = any(getattr(photo, name) != value for name, value in wanted.items())
    if store_tags(photo, [*photo.tag_names, *tags]) or differs:
        Photo.objects.filter(pk=photo.pk).update(**wanted, version=photo.version + 1)
        return True
    return False
