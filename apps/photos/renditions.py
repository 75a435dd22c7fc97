"""A photo's files: the original, stored under its hash, and what is made from it."""

import tempfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from datetime import timedelta
from enum import Enum
from pathlib import Path
from typing import IO

from django.core.files import File
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.utils import timezone
from django.utils.translation import gettext as _

from apps.core.batches import batched
from apps.core.errors import ConflictError
from apps.files import isolation
from apps.files.local import on_disk
from apps.files.media import Media, read_media
from apps.photos.changes import changing_photos
from apps.photos.models import Photo, Removal


class Rendition(Enum):
    """The box that each must fit, largest first. All are sRGB JPEGs with no camera data."""

    # Under half of a 12-megapixel photo's side, so that its JPEG need only be decoded at half size.
    PREVIEW = (1920, 1920)
    THUMBNAIL = (960, 480)

    def path(self, sha256: str) -> str:
        return f"renditions/{sha256[:2]}/{sha256}-{self.name.lower()}.jpg"


BOXES = [rendition.value for rendition in Rendition]
REMOVED_AT_ONCE = 20
REMOVAL_TAKES_AT_MOST = timedelta(minutes=10)


def original_path(sha256: str) -> str:
    return f"originals/{sha256[:2]}/{sha256}"


def hash_named_by(name: str) -> str:
    """Return the SHA-256 that a stored file must have if it is an original, or else nothing."""
    sha256 = name.rpartition("/")[2]
    return sha256 if name == original_path(sha256) else ""


def playback_path(sha256: str) -> str:
    return f"renditions/{sha256[:2]}/{sha256}-playback"


def derived_paths(sha256: str, *, has_playback: bool) -> list[str]:
    return [each.path(sha256) for each in Rendition] + [playback_path(sha256)] * has_playback


def store_original(sha256: str, path: Path) -> None:
    if not default_storage.exists(original_path(sha256)):
        with path.open("rb") as file:
            default_storage.save(original_path(sha256), File(file))


def make_renditions(sha256: str, path: Path, turn: int) -> Media:
    """Decode a file and store all that is made from it. Threads may call this."""
    with tempfile.TemporaryDirectory(prefix="tagsite-") as folder:
        playback = Path(folder, "playback")
        media = isolation.run(
            read_media, path.absolute(), BOXES, turn, playback, size=path.stat().st_size
        )
        if media.has_playback:
            with playback.open("rb") as file:
                default_storage.save(playback_path(sha256), File(file))
    for rendition, jpeg in zip(Rendition, media.jpegs, strict=True):
        default_storage.save(rendition.path(sha256), ContentFile(jpeg))
    return media


def turn_of(sha256: str, wanted: int = 0) -> int:
    """Copies of one file share their renditions, so the first copy's turn holds for all."""
    turn = Photo.objects.filter(sha256=sha256).values_list("turn", flat=True).first()
    return wanted if turn is None else turn


def store_renditions(sha256: str, file: IO[bytes]) -> Media:
    with on_disk(file) as path:
        return make_renditions(sha256, path, turn_of(sha256))


def open_rendition(sha256: str, rendition: Rendition) -> File:
    return _open_derived(sha256, rendition.path(sha256))


def open_playback(sha256: str) -> File:
    """Open a video's copy without camera or location data, if its photo `has_playback`."""
    return _open_derived(sha256, playback_path(sha256))


def _open_derived(sha256: str, name: str) -> File:
    """Make the file again from the original if it has gone missing."""
    if not default_storage.exists(name):
        with default_storage.open(original_path(sha256)) as original:
            store_renditions(sha256, original)
    return default_storage.open(name)


def delete_unused(hashes: Collection[str]) -> None:
    """Delete the files that no photo has any more.

    Call it once the rows are committed, so that a crash leaves a spare file and never a photo
    without one.
    """
    for batch in batched(set(hashes), REMOVED_AT_ONCE):
        with removing(batch) as unused:
            for sha256 in unused:
                for name in [original_path(sha256), *derived_paths(sha256, has_playback=True)]:
                    default_storage.delete(name)


@contextmanager
def removing(hashes: Collection[str]) -> Iterator[set[str]]:
    """Yield those hashes that no photo has, and keep it so until the block ends.

    The block runs outside the writers' lock, so that a slow storage holds up nobody's edit.
    """
    with changing_photos():
        Removal.objects.filter(until__lt=timezone.now()).delete()
        in_use = Photo.objects.filter(sha256__in=hashes).values_list("sha256", flat=True)
        unused, until = set(hashes) - set(in_use), timezone.now() + REMOVAL_TAKES_AT_MOST
        rows = Removal.objects.bulk_create(Removal(sha256=each, until=until) for each in unused)
    try:
        yield unused
    finally:
        Removal.objects.filter(pk__in=[row.pk for row in rows]).delete()


def check_not_being_removed(sha256: str) -> None:
    if Removal.objects.filter(sha256=sha256, until__gte=timezone.now()).exists():
        raise ConflictError(_("A copy of this photo is being deleted just now. Try again shortly."))
