"""Taking a file into the collection."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from pathlib import Path
from typing import IO, Any

from django.conf import settings
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext as _

from apps.accounts.models import Member
from apps.core.errors import RefusedError
from apps.files.limits import check_bytes
from apps.files.local import hash_file, on_disk
from apps.files.media import Media
from apps.files.metadata import Metadata
from apps.files.xmp import MAX_XMP_BYTES, read_sidecar
from apps.photos import linked_twins, playback, renditions, writing
from apps.photos.access import Visibility, narrower
from apps.photos.details import Details, details_of, joined_paths
from apps.photos.fields import DETAILS, clean_details
from apps.photos.models import Event, Photo, PhotoFile
from apps.photos.services import shots
from apps.photos.tags import clean_tags
from apps.photos.writing import Cause, Values, changing_photos

# Files with no date are paired by their names only if they are uploaded together.
SAME_UPLOAD_WITHIN = timedelta(hours=1)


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

    def file_named(self, filename: str) -> PhotoFile:
        size, described = self.path.stat().st_size, PhotoFile.described(filename, self.media)
        return PhotoFile(role=PhotoFile.Role.MAIN, sha256=self.sha256, byte_size=size, **described)

    def secure(self) -> None:
        """Call it in the `changing_photos` that adopts the file. A purge may have removed it."""
        renditions.check_not_being_removed(self.sha256)
        renditions.store_original(self.sha256, self.path)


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

    A file of the same shot as one of the owner's photos becomes a file of that photo.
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
        linked_twins.hash_twins(owner, [path])
        with changing_photos():
            photo = Photo.objects.filter(owner=owner).with_file(sha256).first()
            if photo is not None:
                # The file's keywords were taken the first time, and may have been removed since.
                _add_details(cause, photo, details_of(stated, beside), visibility)
                linked_twins.keep_copy(photo, sha256, path)
                shots.delete_previews_later(sha256)
                return Added(Photo.objects.get(pk=photo.pk), False)
            details = details_of(stated, beside, original.media.metadata, filename=filename)
            new = original.file_named(filename)
            lately = Q(added__gt=timezone.now() - SAME_UPLOAD_WITHIN)
            photo = shots.partner_of(owner, new, lately)
            if photo is None:
                return Added(create_photo(cause, original, new, details, visibility), True)
            values = _filled_in(photo, details)
            main = photo.main_file
            if shots.rank_of(new) < shots.rank_of(main) and photo.taken == main.taken:
                values["taken"] = details.fields["taken"] or photo.taken  # A clip starts earlier.
            values["visibility"] = narrower(photo.visibility, visibility)
            add_to_shot(cause, photo, original, new, values)
            # A RAW and a clip that came before their picture had nothing to join until now.
            if new.role == new.Role.MAIN and (third := shots.partner_of(owner, new, lately)):
                shots.join_photos(actor=owner, photos=[photo.pk, third.pk], cause=cause.kind)
            return Added(Photo.objects.get(pk=photo.pk), True)


def check_size(size: int) -> None:
    if size == 0:
        raise RefusedError(_("The file is empty."))
    check_bytes(size, settings.MAX_FILE_BYTES)


def store_files(path: Path, sha256: str, turn: int) -> Original:
    """Store a file and its renditions, or refuse it. Threads may call this."""
    media = renditions.make_renditions(sha256, path, turn)
    media = replace(media, playback=playback.store_copy(sha256, path, media.playback))
    renditions.store_original(sha256, path)
    return Original(path, sha256, media)


def create_photo(
    cause: Cause, original: Original, file: PhotoFile, details: Details, visibility: str
) -> Photo:
    """Make the rows of the actor's new photo, inside `changing_photos`."""
    note = " ".join(filter(None, [original.media.note, details.note]))
    photo = Photo(
        owner=cause.actor,
        visibility=visibility,
        keyword_paths=details.paths,
        **details.fields,
        **shots.columns_of(file, original.media) | {"note": note},
    )
    photo.tag_names = details.tags
    writing.create(cause, [photo])
    original.secure()
    file.photo = photo
    file.save()
    return photo


def add_to_shot(
    cause: Cause, photo: Photo, original: Original, file: PhotoFile, values: Values
) -> Event:
    """Give a photo one more file and the new `values` that it brings, inside `changing_photos`."""
    columns = shots.columns_of(file, original.media)
    before = writing.read(Photo.objects.filter(pk=photo.pk), [*values, *columns, "files"])
    original.secure()
    values = values | {"files": [*before[photo.pk]["files"], file.filename]}
    values |= columns if shots.place(photo, file) else {}
    return writing.write(cause, before, {photo.pk: values})[photo.pk]


def _add_details(cause: Cause, photo: Photo, details: Details, visibility: str) -> None:
    """Fill in what a photo lacks, and bring it back from the trash."""
    wanted = _filled_in(photo, details)
    # Asking for privacy is never ignored, and a second upload never widens.
    if visibility == Visibility.PRIVATE or photo.trashed:
        wanted["visibility"] = narrower(photo.visibility, visibility)
    writing.write_one(cause, photo.pk, **wanted, trashed=None)


def _filled_in(photo: Photo, details: Details) -> Values:
    values = {n: DETAILS[n].joined(getattr(photo, n), new) for n, new in details.fields.items()}
    values["keyword_paths"] = joined_paths(photo.keyword_paths, details.paths)
    return values | {"tags": clean_tags([*photo.tag_names, *details.tags])}
