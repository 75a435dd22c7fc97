"""The default storage: a folder in which a file is either absent or whole and on the disk."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple, Protocol, cast

from django.core.files import File
from django.core.files.storage import FileSystemStorage, default_storage


class StoredFile(NamedTuple):
    """A file that a row refers to. A model lists these in a classmethod `stored_files`."""

    name: str
    sha256: str = ""
    is_derived: bool = False  # the site makes it again if it is lost
    xxh3: str = ""


class FoundFile(NamedTuple):
    name: str
    modified: float  # seconds since the epoch


class SiteStorage(Protocol):
    """What both of the site's storages add to Django's."""

    def walk(self) -> Iterator[FoundFile]: ...

    def part_of(self, file: File, start: int, end: int) -> Any:
        """Return a reader of these bytes of an opened file, without fetching the others."""

    def ping(self) -> None:
        """Raise if the storage cannot be reached."""


def site_storage() -> SiteStorage:
    return cast(SiteStorage, default_storage)


class DurableFolderStorage(FileSystemStorage):
    def get_available_name(self, name: str, max_length: int | None = None) -> str:
        # Names come from content, so saving to a taken name replaces like with like.
        return name

    def _save(self, name: str, content: File) -> str:
        target = Path(self.path(name))
        _make_folder(target.parent)
        handle, aside = tempfile.mkstemp(dir=target.parent, suffix=".part")
        try:
            with os.fdopen(handle, "wb") as file:
                file.writelines(content.chunks(2**20))
                file.flush()
                os.fsync(file.fileno())
            Path(aside).replace(target)
        finally:
            Path(aside).unlink(missing_ok=True)
        flush_folder(target.parent)
        return name

    def walk(self) -> Iterator[FoundFile]:
        for folder, _subfolders, names in os.walk(self.location, followlinks=True):
            for path in (Path(folder, name) for name in names):
                with suppress(FileNotFoundError):
                    stored_as = path.relative_to(self.location).as_posix()
                    yield FoundFile(stored_as, path.stat().st_mtime)

    def part_of(self, file: File, start: int, end: int) -> Any:
        return part_of_local(file, start, end)

    def ping(self) -> None:
        _make_folder(Path(self.location))


def part_of_local(file: File, start: int, end: int) -> Any:
    file.seek(start)
    # The web server can hand a real file straight to the system.
    return file if end == file.size else _Part(file, end - start)


class _Part:
    def __init__(self, file: File, length: int) -> None:
        self.file, self.left, self.close = file, length, file.close

    def read(self, size: int) -> bytes:
        data = self.file.read(min(size, self.left))
        self.left -= len(data)
        return data


def _make_folder(folder: Path) -> None:
    if not folder.is_dir():
        _make_folder(folder.parent)
        folder.mkdir(mode=0o700, exist_ok=True)
        flush_folder(folder.parent)


def flush_folder(folder: Path) -> None:
    """A new name survives a power cut only once its folder is flushed too."""
    handle = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(handle)
    finally:
        os.close(handle)
