"""Work on stored files that nobody waits for: describing older ones, and converting videos."""

import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage
from django.db.models import Q, QuerySet

from apps.core.errors import RefusedError
from apps.files import isolation
from apps.files.formats import Playback
from apps.files.local import on_disk
from apps.files.media import convert_video, read_header
from apps.files.shots import stem_of
from apps.photos import playback, renditions
from apps.photos.access import Visibility
from apps.photos.models import LinkedFile, PhotoFile
from apps.photos.models.files import TO_CONVERT

# The time limit for each second of a video. A small server that is busy needs that long for 4K.
SECONDS_TO_CONVERT_A_SECOND = 120


def undescribed() -> QuerySet[PhotoFile]:
    return PhotoFile.objects.filter(is_described=False)


def describe(file: PhotoFile) -> None:
    """Read what an earlier release did not keep of a file."""
    values: dict[str, Any] = {"stem": stem_of(file.filename)}
    with suppress(RefusedError), file.reading() as opened, on_disk(opened) as path:
        values = PhotoFile.described(file.filename, isolation.run(read_header, path))
        if file.playback not in (Playback.NONE, Playback.COPY):
            del values["playback"]  # No plain copy could be made of it.
        elif not file.playback and file.photo.visibility == Visibility.PUBLIC:
            values["playback"] = ""  # Its owner made a still public, and not the clip inside it.
        elif not file.playback:
            state = Playback(values["playback"])
            values["playback"] = playback.store_copy(file.sha256, path, state)
    undescribed().filter(pk=file.pk).update(**values, is_described=True)


def to_convert() -> QuerySet[PhotoFile]:
    """A linked file that is away waits until a scan finds it again."""
    is_there = Q(link__is_missing=False, link__folder__problem="", link__folder__unlinked=None)
    is_there &= ~Q(link__own_stamp=0)
    files = PhotoFile.objects.filter(playback__gt="", playback__in=TO_CONVERT, photo__trashed=None)
    files = files.filter(Q(is_linked=False) | is_there, is_described=True)
    return files.exclude(role=PhotoFile.Role.COPY)


def convert(file: PhotoFile) -> None:
    state = Playback.CONVERTED
    try:
        with file.open() as opened, on_disk(opened) as path:
            _store_converted(file, path)
    except (OSError, RefusedError) as error:
        if file.is_linked and not _can_be_opened(file):
            LinkedFile.objects.filter(file=file).update(stamp=0, own_stamp=0)
            return
        if not isinstance(error, FileNotFoundError | RefusedError):
            raise
        state = Playback.COPY if file.playback == Playback.INTERIM else Playback.FAILED
    # A scan may have found other bytes in a linked file meanwhile.
    same = PhotoFile.objects.filter(sha256=file.sha256) if file.sha256 else to_convert()
    if not same.filter(pk=file.pk).update(playback=state):
        renditions.delete_unused([file.sha256] if file.sha256 else [])
    elif state == Playback.CONVERTED:
        same.filter(playback__gt="").update(playback=state)
        default_storage.delete(playback.copy_path(file.sha256))


def _can_be_opened(file: PhotoFile) -> bool:
    with suppress(OSError), file.open():
        return True
    return False


def _store_converted(file: PhotoFile, path: Path) -> None:
    name = playback.converted_path(playback.hashed(file, path))
    # Some containers do not tell their length, and few videos are under a megabit a second.
    length = max(file.duration or 0, file.byte_size / 2**17 * (not file.duration))
    seconds = settings.DECODE_SECONDS + min(round(length * SECONDS_TO_CONVERT_A_SECOND), 10**6)
    with tempfile.TemporaryDirectory(prefix="tagsite-") as folder:
        target = Path(folder, "converted")
        isolation.run(convert_video, path.absolute(), target, seconds=seconds)
        with target.open("rb") as converted:
            default_storage.save(name, File(converted))
