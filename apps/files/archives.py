"""Listing the files in folders and zips. No name from an archive is ever used to write a file."""

import os
import re
import shutil
import stat
import tempfile
import threading
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path, PurePosixPath
from typing import IO

from django.conf import settings
from django.utils.translation import gettext as _

from apps.core.errors import RefusedError, TooLargeError
from apps.files.text import text_of

MAX_ZIP_DEPTH = 3
MAX_ZIP_FILES = 1_000_000
# Photos hardly compress, so a zip that unpacks to this many times its size holds something else.
MAX_ZIP_RATIO = 100
ALWAYS_UNPACKED_BYTES = 2**30
_SYSTEM_FILE = re.compile(
    r"(?i)__MACOSX|\._.*|\.DS_Store|(eh)?Thumbs\.db|desktop\.ini|@eaDir|\$RECYCLE\.BIN|#recycle"
    r"|System Volume Information|\.(thumbnails|dtrash|git|Trash.*|picasa.*|Spotlight.*|@__thumb)"
)
_READ_ERRORS = (OSError, EOFError, zipfile.BadZipFile, zlib.error, NotImplementedError)
_IS_ENCRYPTED, _IS_UTF8 = 0x1, 0x800


@dataclass(frozen=True, slots=True)
class Entry:
    """A file. A zip counts as a folder: `/home/a.zip/b.jpg`."""

    location: str  # from the root of the disk, in NFC
    name: str  # the end of `location`, from the path that the user gave
    size: int = 0
    stamp: str = ""  # changes when the content does
    path: Path | None = None  # if it is not inside a zip
    opener: Callable[[], IO[bytes]] | None = None
    problem: str = ""  # why it cannot be opened

    @property
    def folder(self) -> str:
        return self.location.rpartition("/")[0]

    @property
    def filename(self) -> str:
        return self.location.rpartition("/")[2]

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.filename).suffix.lower()

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """Errors in the block are taken for errors of reading and become refusals."""
        if self.problem:
            raise RefusedError(self.problem)
        try:
            with self.opener() if self.opener else Path(self.path or "").open("rb") as file:
                yield file
        except _READ_ERRORS as error:
            raise RefusedError(_unreadable(error)) from error

    def read(self, most: int) -> bytes:
        if self.size > most:
            raise TooLargeError(
                _("The file is over the limit of %(most)d MB.") % {"most": most >> 20}
            )
        with self.open() as file:
            return file.read(most)

    @contextmanager
    def on_disk(self) -> Iterator[Path]:
        if self.path is not None:
            yield self.path
            return
        with tempfile.NamedTemporaryFile(prefix="tagsite-") as copy:
            with self.open() as file:
                shutil.copyfileobj(file, copy, 2**20)
            copy.flush()
            yield Path(copy.name)


class Lister(ExitStack):
    """Its entries can be opened until it is closed."""

    def __init__(self) -> None:
        super().__init__()
        # A folder can hold more zips than a process may have open.
        self._zip_at = lru_cache(maxsize=16)(zipfile.ZipFile)
        self._opening = threading.Lock()
        self._bytes_left = 0
        self.callback(self._zip_at.cache_clear)

    def entries(self, path: Path, location: str | None = None) -> Iterator[Entry]:
        """List a file, folder or zip, in order of name, under another `location` if given."""
        location = _readable(location or str(path.parent.resolve() / path.name))
        return self._on_disk(path, location, location.rpartition("/")[2])

    def _on_disk(self, path: Path, location: str, name: str, above: tuple = ()) -> Iterator[Entry]:
        try:
            facts = path.stat()
            children = sorted(path.iterdir()) if stat.S_ISDIR(facts.st_mode) else None
        except OSError as error:
            yield Entry(location, name, problem=_unreadable(error))
            return
        if stat.S_ISREG(facts.st_mode):
            entry = Entry(location, name, facts.st_size, str(facts.st_mtime_ns), path)
            self._bytes_left = max(entry.size * MAX_ZIP_RATIO, ALWAYS_UNPACKED_BYTES)
            yield from self._unpacked(entry, depth=1)
        # A link can lead back to a folder above, and a home folder can hold the site's own files.
        elif children and (facts.st_dev, facts.st_ino) not in above:
            if above and path.resolve() == settings.HOME:
                return
            above = (*above, (facts.st_dev, facts.st_ino))
            for child in children:
                if not _SYSTEM_FILE.fullmatch(child.name):
                    end = "/" + _readable(child.name)
                    yield from self._on_disk(child, location + end, name + end, above)

    def _unpacked(self, entry: Entry, depth: int) -> Iterator[Entry]:
        if entry.suffix != ".zip" or entry.problem:
            yield entry
            return
        try:
            path, members = self._members(entry, depth)
        except RefusedError as error:
            yield Entry(entry.location, entry.name, problem=str(error))
            return
        for end, member in sorted(members, key=lambda pair: pair[0]):
            inner = Entry(
                entry.location + end,
                entry.name + end,
                member.file_size,
                f"{member.CRC:x}",
                opener=partial(self._open_member, path, member),
                problem=_problem_of(member),
            )
            yield from self._unpacked(inner, depth + 1)

    def _members(self, entry: Entry, depth: int) -> tuple[Path, list[tuple[str, zipfile.ZipInfo]]]:
        if depth > MAX_ZIP_DEPTH:
            raise TooLargeError(
                _("Zips are nested more than %(most)d deep.") % {"most": MAX_ZIP_DEPTH}
            )
        check_archive_size(entry.size)
        path = self.enter_context(entry.on_disk())
        try:
            members = self._zip_at(path).infolist()
        except (*_READ_ERRORS, ValueError) as error:
            raise RefusedError(_("This is not a whole zip file.")) from error
        if len(members) > MAX_ZIP_FILES:
            raise TooLargeError(_("The zip has over %(most)d files.") % {"most": MAX_ZIP_FILES})
        # A block for each file, so that nested zips of empty files also run out.
        self._bytes_left -= sum(member.file_size + 4096 for member in members)
        if self._bytes_left < 0:
            raise TooLargeError(
                _("The zip unpacks to more than %(most)d times its size.") % {"most": MAX_ZIP_RATIO}
            )
        named = [(_parts_of(member), member) for member in members if _is_file(member)]
        return path, [
            ("/" + "/".join(parts), member)
            for parts, member in named
            if parts and not any(map(_SYSTEM_FILE.fullmatch, parts))
        ]

    def _open_member(self, path: Path, member: zipfile.ZipInfo) -> IO[bytes]:
        with self._opening:
            return self._zip_at(path).open(member)


def check_archive_size(size: int) -> None:
    if size > settings.MAX_ARCHIVE_BYTES:
        raise TooLargeError(
            _("The zip is over the limit of %(most)d MB.")
            % {"most": settings.MAX_ARCHIVE_BYTES >> 20}
        )


def _is_file(member: zipfile.ZipInfo) -> bool:
    is_link = stat.S_ISLNK(member.external_attr >> 16)
    return not is_link and not member.filename.endswith(("/", "\\"))


def _parts_of(member: zipfile.ZipInfo) -> list[str]:
    name = member.filename
    if not member.flag_bits & _IS_UTF8 and not name.isascii():
        # macOS writes UTF-8 without saying so, and Windows its console's code page.
        name = text_of(name.encode("cp437", "replace"), "cp850")
    return [part for part in re.split(r"[/\\]", _readable(name)) if part not in ("", ".", "..")]


def _problem_of(member: zipfile.ZipInfo) -> str:
    if member.flag_bits & _IS_ENCRYPTED:
        return _("The zip has a password. Unpack it first.")
    # Python unpacks the other methods without a bound on memory, or not at all.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        return _("The zip uses a compression other than Deflate. Unpack it first.")
    return ""


def _readable(name: str) -> str:
    if not name.isascii():
        name = text_of(os.fsencode(name))
    return unicodedata.normalize("NFC", name)


def _unreadable(error: Exception) -> str:
    cause = getattr(error, "strerror", None) or error
    return _("It cannot be read: %(cause)s") % {"cause": cause}
