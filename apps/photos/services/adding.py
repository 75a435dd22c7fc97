"""Taking a file into the collection."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PureWindowsPath
from typing import IO, Any

from django.conf import settings
from django.utils.translation import gettext as _

from apps.accounts.models import Member
from apps.core.errors import RefusedError
from apps.core.text import clean_line
from apps.files.limits import check_bytes
from apps.files.local import on_disk
from apps.files.media import Media
from apps.files.metadata import Metadata
from apps.files.xmp import MAX_XMP_BYTES, read_sidecar
from apps.photos import playback, renditions, writing
from apps.photos.access import Visibility, narrower
from apps.photos.details import Details, details_of, joined_paths
from apps.photos.fields import clean_details
from apps.photos.models import Event, Photo, PhotoFile
from apps.photos.tags import clean_tags
from apps.photos.writing import Cause, changing_photos


@dataclass(frozen=True)
class Added:
    photo: Photo
    is_new: bool


@dataclass(frozen=True)
class Original:
    """A file that has been decoded, and is still on the disk at `path`."""

    path: Path
    sha256: str
    media: Media

    def attach_to(self, photo: Photo) -> None:
        """Make it the main file, inside `changing_photos`. A purge may just have removed it."""
        renditions.check_not_being_removed(self.sha256)
        renditions.store_original(self.sha256, self.path)
        size = self.path.stat().st_size
        described = PhotoFile.described(photo.filename, self.media)
        photo.files.create(
            role=PhotoFile.Role.MAIN, sha256=self.sha256, byte_size=size, **described
        )

    def fields(self) -> dict[str, Any]:
        return {
            "rendition_key": self.sha256,
            "media_type": self.media.media_type,
            "width": self.media.size[0],
            "height": self.media.size[1],
            "turn": self.media.turn,
            "duration": self.media.duration,
            "note": self.media.note,
        }


def add_photo(
    *,
    owner: Member,
    file: IO[bytes],
    filename: str,
    sidecar: IO[bytes] | None = None,
    tags: Sequence[str] = (),
    visibility: str = Visibility.SHARED,
    **fields: Any,
) -> Added:
    """Store a photo durably. If the owner has these bytes already, add the new details to it.

    `tags` and `fields` come before what the sidecar says, and that before what the file says.
    """
    stated = Metadata.of(clean_details(fields), keywords=clean_tags(tags))
    visibility = Visibility(visibility).value
    beside = Metadata()
    if sidecar is not None:
        sidecar.seek(0)  # A RAW and its JPEG share one.
        beside = read_sidecar(sidecar.read(MAX_XMP_BYTES + 1))
    if beside.is_private:
        visibility = Visibility.PRIVATE.value
    with on_disk(file) as path:
        check_size(path.stat().st_size)
        sha256 = hash_file(path)
        # Decoding is slow, so it comes before the transaction.
        original = store_files(path, sha256, renditions.turn_of(sha256))
        cause = Cause(Event.Cause.UPLOAD, owner)
        with changing_photos():
            photo = Photo.objects.filter(owner=owner).with_file(sha256).first()
            if photo is None:
                details = details_of(stated, beside, original.media.metadata, filename=filename)
                return Added(create_photo(cause, original, filename, details, visibility), True)
            # The file's own keywords were taken the first time, and may have been removed since.
            _add_details(cause, photo, details_of(stated, beside), visibility)
            return Added(Photo.objects.get(pk=photo.pk), False)


def check_size(size: int) -> None:
    if size == 0:
        raise RefusedError(_("The file is empty."))
    check_bytes(size, settings.MAX_FILE_BYTES)


def hash_file(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def store_files(path: Path, sha256: str, turn: int) -> Original:
    """Store a file and its renditions, or refuse it. Threads may call this."""
    media = renditions.make_renditions(sha256, path, turn)
    media = replace(media, playback=playback.store_copy(sha256, path, media.playback))
    renditions.store_original(sha256, path)
    return Original(path, sha256, media)


def create_photo(
    cause: Cause, original: Original, filename: str, details: Details, visibility: str
) -> Photo:
    """Make the rows of the actor's new photo, inside `changing_photos`."""
    note = " ".join(filter(None, [original.media.note, details.note]))
    photo = Photo(
        owner=cause.actor,
        visibility=visibility,
        filename=clean_line(PureWindowsPath(filename).name)[-255:],
        keyword_paths=details.paths,
        **details.fields,
        **original.fields() | {"note": note},
    )
    photo.tag_names = details.tags
    writing.create(cause, [photo])
    original.attach_to(photo)
    return photo


def _add_details(cause: Cause, photo: Photo, details: Details, visibility: str) -> None:
    """Fill in what a photo lacks, and bring it back from the trash."""
    wanted = {name: getattr(photo, name) or value for name, value in details.fields.items()}
    wanted["keyword_paths"] = joined_paths(photo.keyword_paths, details.paths)
    # Asking for privacy is never ignored, and a second upload never widens.
    if visibility == Visibility.PRIVATE or photo.trashed:
        wanted["visibility"] = narrower(photo.visibility, visibility)
    tags = clean_tags([*photo.tag_names, *details.tags])
    writing.write_one(cause, photo.pk, **wanted, tags=tags, trashed=None)
