"""The copy of a video or clip that browsers get. It holds no camera or location data.

It is stored under the hash of the file that it is made from.
"""

import tempfile
from pathlib import Path

from django.core.files import File
from django.core.files.storage import default_storage

from apps.files import isolation
from apps.files.formats import HEAD_BYTES, Kind, Playback, kind_of
from apps.files.local import hash_file, on_disk
from apps.files.media import write_playback
from apps.photos.models import PhotoFile

COPIED = (Playback.COPY, Playback.INTERIM)


def copy_path(sha256: str) -> str:
    return f"renditions/{sha256[:2]}/{sha256}-playback"


def converted_path(sha256: str) -> str:
    return f"renditions/{sha256[:2]}/{sha256}-converted"


def path_of(file: PhotoFile) -> str:
    return (converted_path if file.playback == Playback.CONVERTED else copy_path)(file.sha256)


def store_copy(sha256: str, path: Path, playback: Playback) -> Playback:
    """Store the copy if it needs no encoding, and return the new state. Threads may call this."""
    if playback not in COPIED:
        return playback
    with tempfile.TemporaryDirectory(prefix="tagsite-") as folder:
        copy = Path(folder, "copy")
        if not isolation.run(write_playback, path.absolute(), copy, size=path.stat().st_size):
            return Playback.WAITING
        with copy.open("rb") as file:
            default_storage.save(copy_path(sha256), File(file))
    return playback


def open_playback(file: PhotoFile) -> tuple[File, str] | None:
    """Return the copy with its format, `mp4` or `webm`, unless it has to be converted first."""
    if file.plays and not (file.sha256 and default_storage.exists(path_of(file))):
        remake(file)
    if not file.plays:
        return None
    copy = default_storage.open(path_of(file))
    is_webm = kind_of(copy.read(HEAD_BYTES)) is Kind.WEBM
    copy.seek(0)
    return copy, "webm" if is_webm else "mp4"


def remake(file: PhotoFile) -> None:
    """Make a copy that was lost, or that a linked file has not needed yet."""
    state = Playback.WAITING
    if file.playback in COPIED:
        with file.reading() as opened, on_disk(opened) as path:
            state = store_copy(hashed(file, path), path, Playback(file.playback))
    PhotoFile.objects.filter(pk=file.pk, playback=file.playback).update(playback=state)
    file.playback = state


def hashed(file: PhotoFile, path: Path) -> str:
    """Return the file's hash, which a linked file may not have yet."""
    if not file.sha256:
        file.sha256 = hash_file(path)
        PhotoFile.objects.filter(pk=file.pk, sha256="").update(sha256=file.sha256)
    return file.sha256
