"""The files that experiments read."""

import zipfile
from collections.abc import Callable, Iterator
from functools import partial
from importlib.util import find_spec
from pathlib import Path

from apps.core.commands import with_progress
from apps.core.errors import RefusedError
from apps.files.tables import read_table_file


def table_at(path: Path) -> Path:
    return path / "manifest.csv" if path.is_dir() else path


def rated_pairs(path: Path) -> Iterator[tuple[str, str, float]]:
    for row in read_table_file(path, ["word1", "word2", "score"]).rows:
        try:
            yield row["word1"], row["word2"], float(row["score"].replace(",", "."))
        except ValueError as error:
            raise RefusedError(f"{path}, row {row.line}: the score is not a number.") from error


def package_folder(name: str, if_absent: str) -> Path:
    """Find an installed package's data without importing it."""
    package = find_spec(name)
    if package is None or package.origin is None:
        raise RefusedError(if_absent)
    return Path(package.origin).parent


def picture_files(folder: Path, names: list[str], label: str) -> Iterator[bytes]:
    """Yield the pictures that a table names, from its folder or the zips there."""
    readers: dict[str, Callable[[], bytes]] = {}
    for archive in map(zipfile.ZipFile, sorted(folder.glob("*.zip"))):
        readers |= {name: partial(archive.read, name) for name in archive.namelist()}
    for name in with_progress(names, label):
        if name not in readers and not (folder / name).is_file():
            raise RefusedError(f"“{name}” is neither in {folder} nor in a zip there.")
        yield readers.get(name, (folder / name).read_bytes)()
