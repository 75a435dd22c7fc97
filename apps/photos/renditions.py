"""A photo's stored files: its originals, and the renditions that are made from the main one.

Renditions are stored under a key, which photos share if their main files have the same bytes.
"""

import hashlib
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from datetime import timedelta
from enum import Enum
from pathlib import Path

from django.apps import apps
from django.core.files import File
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.utils import timezone
from django.utils.translation import gettext as _

from apps.core.batches import batched
from apps.core.errors import ConflictError, RefusedError
from apps.files import isolation
from apps.files.local import on_disk
from apps.files.media import Media, read_media
from apps.photos import playback, writing
from apps.photos.models import Event, Photo, PhotoFile, Removal
from apps.photos.writing import changing_photos


class Rendition(Enum):
    """The box that each must fit, largest first. All are sRGB JPEGs with no camera data."""

    # Under half of a 12-megapixel photo's side, so that its JPEG need only be decoded at half size.
    PREVIEW = (1920, 1920)
    THUMBNAIL = (960, 480)

    def path(self, key: str) -> str:
        return f"renditions/{key[:2]}/{key}-{self.name.lower()}.jpg"


BOXES = [rendition.value for rendition in Rendition]
REMOVED_AT_ONCE = 20
REMOVAL_TAKES_AT_MOST = timedelta(minutes=10)


def original_path(sha256: str) -> str:
    return PhotoFile(sha256=sha256).stored_name


def hash_named_by(name: str) -> str:
    """Return the SHA-256 that a stored file must have if it is an original, or else nothing."""
    sha256 = name.rpartition("/")[2]
    return sha256 if name == original_path(sha256) else ""


def derived_paths(key: str) -> list[str]:
    return [each.path(key) for each in Rendition]


def store_original(sha256: str, path: Path) -> None:
    if not default_storage.exists(original_path(sha256)):
        with path.open("rb") as file:
            default_storage.save(original_path(sha256), File(file))


def make_renditions(key: str, path: Path, turn: int) -> Media:
    """Decode a file and store its renditions. Threads may call this."""
    return _stored(key, _decoded(path, turn))


def make_linked_renditions(path: Path) -> tuple[str, Media]:
    """Return their key too. It comes from the pixels, which outlast a change of keywords."""
    media = _decoded(path, 0)
    key = hashlib.sha256(media.jpegs[0]).hexdigest()
    return key, _stored(key, media)


def adopt(pk: int, key: str, media: Media) -> None:
    """Give a linked photo the renditions just made, inside `changing_photos`.

    A model of a higher app that is computed from a photo's pixels has `forget_picture`.
    """
    photo = Photo.objects.filter(pk=pk).select_related("owner").first()
    if photo is None or photo.rendition_key == key:
        return
    if photo.rendition_key:
        writing.write_one(writing.Cause(Event.Cause.SCAN, photo.owner), pk, rendition_key=key)
        for model in apps.get_models():
            if hasattr(model, "forget_picture"):
                model.forget_picture(pk)
    note = media.note or ("" if photo.rendition_key else photo.note)
    width, height = media.size
    shown = {"media_type": media.media_type, "duration": media.duration, "note": note}
    writing.note_decoded(pk, rendition_key=key, width=width, height=height, turn=0, **shown)


def key_of(photo: Photo) -> str:
    """Return the key. A linked photo that is asked for before its turn is decoded now."""
    if not photo.rendition_key:
        file = photo.main_file
        if file.link.problem and not file.link.needs_reading:
            raise RefusedError(file.link.problem)
        path = file.link.on_disk()
        photo.rendition_key, media = make_linked_renditions(path)
        if not photo.is_video:  # With its hash known, it is not decoded a second time.
            playback.hashed(file, path)
        with changing_photos():
            adopt(photo.pk, photo.rendition_key, media)
    return photo.rendition_key


def _decoded(path: Path, turn: int) -> Media:
    return isolation.run(read_media, path.absolute(), BOXES, turn, size=path.stat().st_size)


def _stored(key: str, media: Media) -> Media:
    for rendition, jpeg in zip(Rendition, media.jpegs, strict=True):
        default_storage.save(rendition.path(key), ContentFile(jpeg))
    return media


def turn_of(key: str, wanted: int = 0) -> int:
    """Copies of one file share their renditions, so the first copy's turn holds for all."""
    turn = Photo.objects.filter(rendition_key=key).values_list("turn", flat=True).first()
    return wanted if turn is None else turn


def remake_renditions(photo: Photo) -> None:
    with photo.main_file.open() as file, on_disk(file) as path:
        make_renditions(photo.rendition_key, path, photo.turn)


def open_rendition(photo: Photo, rendition: Rendition) -> File:
    name = rendition.path(key_of(photo))
    if not default_storage.exists(name):
        remake_renditions(photo)
    return default_storage.open(name)


def delete_unused(hashes: Collection[str]) -> None:
    """Delete the files that no photo has any more.

    Call it once the rows are committed, so that a crash leaves a spare file and never a photo
    without one.
    """
    for batch in batched(set(hashes) - {""}, REMOVED_AT_ONCE):
        with removing(batch) as unused:
            for sha256 in unused:
                copies = playback.copy_path(sha256), playback.converted_path(sha256)
                for name in [original_path(sha256), *derived_paths(sha256), *copies]:
                    default_storage.delete(name)


@contextmanager
def removing(hashes: Collection[str]) -> Iterator[set[str]]:
    """Yield those hashes that no photo has, and keep it so until the block ends.

    The block runs outside the writers' lock, so that a slow storage holds up nobody's edit.
    """
    with changing_photos():
        Removal.objects.filter(until__lt=timezone.now()).delete()
        files = PhotoFile.objects.filter(sha256__in=hashes).values_list("sha256", flat=True)
        photos = Photo.objects.filter(rendition_key__in=hashes)
        keys = photos.values_list("rendition_key", flat=True)
        unused, until = set(hashes) - {*files, *keys}, timezone.now() + REMOVAL_TAKES_AT_MOST
        rows = Removal.objects.bulk_create(Removal(sha256=each, until=until) for each in unused)
    try:
        yield unused
    finally:
        Removal.objects.filter(pk__in=[row.pk for row in rows]).delete()


def check_not_being_removed(sha256: str) -> None:
    if Removal.objects.filter(sha256=sha256, until__gte=timezone.now()).exists():
        raise ConflictError(_("A copy of this photo is being deleted just now. Try again shortly."))
