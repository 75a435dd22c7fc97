"""A file to be read, on the disk or inside an archive."""

import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass
from os.path import splitext
from pathlib import Path
from typing import IO

from django.utils.translation import gettext as _

from apps.core.errors import RefusedError
from apps.files.limits import check_bytes
from apps.files.local import on_disk

READ_ERRORS = (
    OSError,
    EOFError,
    zipfile.BadZipFile,
    tarfile.TarError,
    zlib.error,
    NotImplementedError,
)
# A name that does not decode gives a ValueError.
ZIP_LISTING_ERRORS = (*READ_ERRORS, ValueError)
ARCHIVE_SUFFIXES = (".zip", ".tar", ".tgz", ".tar.gz")


def is_archive(name: str) -> bool:
    return name.lower().endswith(ARCHIVE_SUFFIXES)


@dataclass(frozen=True, slots=True)
class Entry:
    """A file. An archive counts as a folder: `/home/a.zip/b.jpg`."""

    location: str  # from the root of the disk, in NFC
    name: str  # the end of `location`, from the path that the user gave
    size: int = 0
    stamp: str = ""  # changes when the content does
    path: Path | None = None  # if it is not inside a zip
    opener: Callable[[], AbstractContextManager[IO[bytes]]] | None = None
    problem: str = ""  # why it cannot be opened
    # How many files before it have its location. A zip can repeat a name, and a folder can spell
    # one in two Unicode forms.
    namesakes: int = 0

    @property
    def place(self) -> str:
        """Names this file and no other."""
        return f"{self.location}\0{self.namesakes}" if self.namesakes else self.location

    @property
    def folder(self) -> str:
        return self.location.rpartition("/")[0]

    @property
    def folder_key(self) -> tuple[str, ...]:
        """Its folder and the one above, which have the same names in every part of an export."""
        return tuple("" if is_archive(name) else name for name in self.folder.split("/")[-2:])

    @property
    def filename(self) -> str:
        return self.location.rpartition("/")[2]

    @property
    def suffix(self) -> str:
        return splitext(self.filename)[1].lower()  # noqa: PTH122 (It is several times quicker.)

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """Errors in the block are taken for errors of reading and become refusals."""
        if self.problem:
            raise RefusedError(self.problem)
        try:
            with self.opener() if self.opener else Path(self.path or "").open("rb") as file:
                yield file
        except READ_ERRORS as error:
            raise RefusedError(unreadable(error)) from error

    def read(self, most: int) -> bytes:
        check_bytes(self.size, most)
        with self.open() as file:
            return file.read(most)

    @contextmanager
    def on_disk(self) -> Iterator[Path]:
        if self.path is not None:
            yield self.path
            return
        with ExitStack() as copy:
            with self.open() as file:
                path = copy.enter_context(on_disk(file))
            yield path


def unreadable(error: Exception) -> str:
    cause = getattr(error, "strerror", None) or error
    return _("It cannot be read: %(cause)s") % {"cause": cause}
