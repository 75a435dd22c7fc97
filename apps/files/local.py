"""Files on the local disk: a path for any open file, as decoders need, and its checksum."""

import hashlib
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from io import FileIO
from pathlib import Path
from typing import Any


@contextmanager
def on_disk(file: Any) -> Iterator[Path]:
    """Yield the file's own path if it has one, or else that of a temporary copy."""
    inner = getattr(file, "file", file)  # Django wraps uploads and stored files.
    if hasattr(file, "temporary_file_path"):
        yield Path(file.temporary_file_path())
    # A file inside a tar has a name too, but that is no path of ours.
    elif (
        isinstance(getattr(inner, "raw", None), FileIO)
        and inner.mode == "rb"
        and isinstance(inner.name, str)
    ):
        yield Path(inner.name)
    else:
        with tempfile.NamedTemporaryFile(prefix="tagsite-") as copy:
            file.seek(0)
            shutil.copyfileobj(file, copy, 2**20)
            copy.flush()
            yield Path(copy.name)


def hash_file(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
