"""The pictures that an experiment's table names."""

import zipfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from apps.core.commands import with_progress
from apps.core.errors import RefusedError


def picture_files(folder: Path, names: list[str], label: str) -> Iterator[bytes]:
    readers: dict[str, Callable[[], bytes]] = {}
    for archive in map(zipfile.ZipFile, sorted(folder.glob("*.zip"))):
        readers |= {name: partial(archive.read, name) for name in archive.namelist()}
    for name in with_progress(names, label):
        if name not in readers and not (folder / name).is_file():
            raise RefusedError(f"“{name}” is neither in {folder} nor in a zip there.")
        yield readers.get(name, (folder / name).read_bytes)()
