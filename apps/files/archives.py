"""Listing the files in folders and zips. No name from an archive is ever used to write a file."""

import os
import re
import stat
import threading
import zipfile
from collections import Counter, deque
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path
from typing import IO

from django.conf import settings
from django.utils.translation import gettext as _

from apps.core.errors import RefusedError, TooLargeError
from apps.files.entries import ZIP_LISTING_ERRORS, Entry, unreadable
from apps.files.limits import check_bytes
from apps.files.names import SYSTEM_FILE, readable
from apps.files.text import text_of

MAX_ZIP_DEPTH = 3
MAX_ZIP_FILES = 1_000_000
# Photos hardly compress, so a zip that unpacks to this many times its size holds something else.
MAX_ZIP_RATIO = 100
ALWAYS_UNPACKED_BYTES = 2**30
_IS_ENCRYPTED, _IS_UTF8 = 0x1, 0x800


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
        location = readable(location or str(path.parent.resolve() / path.name))
        seen: Counter[str] = Counter()
        for entry in self._walk(path, location):
            yield replace(entry, namesakes=seen[entry.location]) if seen[entry.location] else entry
            seen[entry.location] += 1

    def _walk(self, top: Path, location: str) -> Iterator[Entry]:
        """List each folder once. Links wait until last, so that a folder keeps its own name."""
        pending = deque([(top, location, location.rpartition("/")[2])])
        links: deque[tuple[Path, str, str]] = deque()
        visited = set()
        while pending or links:
            path, location, name = (pending or links).popleft()
            try:
                facts = path.stat()
                children = sorted(path.iterdir()) if stat.S_ISDIR(facts.st_mode) else []
            except OSError as error:
                yield Entry(location, name, problem=unreadable(error))
                continue
            if stat.S_ISREG(facts.st_mode):
                entry = Entry(location, name, facts.st_size, str(facts.st_mtime_ns), path)
                self._bytes_left = max(entry.size * MAX_ZIP_RATIO, ALWAYS_UNPACKED_BYTES)
                yield from self._unpacked(entry, depth=1)
            elif (facts.st_dev, facts.st_ino) not in visited:
                visited.add((facts.st_dev, facts.st_ino))
                # A home folder can hold the site's own files.
                if path != top and path.resolve() == settings.HOME:
                    continue
                plain: deque[tuple[Path, str, str]] = deque()
                for child in children:
                    if not SYSTEM_FILE.fullmatch(child.name):
                        end = "/" + readable(child.name)
                        is_link = os.path.islink(child) and os.path.isdir(child)  # noqa: PTH112, PTH114 (These never raise.)
                        (links if is_link else plain).append((child, location + end, name + end))
                pending.extendleft(reversed(plain))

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
            message = _("Zips are nested more than %(most)d deep.")
            raise TooLargeError(message % {"most": MAX_ZIP_DEPTH})
        check_bytes(entry.size, settings.MAX_ARCHIVE_BYTES)
        path = self.enter_context(entry.on_disk())
        try:
            members = self._zip_at(path).infolist()
        except ZIP_LISTING_ERRORS as error:
            raise RefusedError(_("This is not a whole zip file.")) from error
        if len(members) > MAX_ZIP_FILES:
            raise TooLargeError(_("The zip has over %(most)d files.") % {"most": MAX_ZIP_FILES})
        # A block for each file, so that nested zips of empty files also run out.
        self._bytes_left -= sum(member.file_size + 4096 for member in members)
        if self._bytes_left < 0:
            message = _("The zip unpacks to more than %(most)d times its size.")
            raise TooLargeError(message % {"most": MAX_ZIP_RATIO})
        named = [(_parts_of(member), member) for member in members if _is_file(member)]
        wanted = (
            pair for pair in named if pair[0] and not any(map(SYSTEM_FILE.fullmatch, pair[0]))
        )
        return path, [("/" + "/".join(parts), member) for parts, member in wanted]

    def _open_member(self, path: Path, member: zipfile.ZipInfo) -> IO[bytes]:
        with self._opening:
            return self._zip_at(path).open(member)


def _is_file(member: zipfile.ZipInfo) -> bool:
    is_link = stat.S_ISLNK(member.external_attr >> 16)
    return not is_link and not member.filename.endswith(("/", "\\"))


def _parts_of(member: zipfile.ZipInfo) -> list[str]:
    name = member.filename
    if not member.flag_bits & _IS_UTF8 and not name.isascii():
        # macOS writes UTF-8 without saying so, and Windows its console's code page.
        name = text_of(name.encode("cp437", "replace"), "cp850")
    return [part for part in re.split(r"[/\\]", readable(name)) if part not in ("", ".", "..")]


def _problem_of(member: zipfile.ZipInfo) -> str:
    if member.flag_bits & _IS_ENCRYPTED:
        return _("The zip has a password. Unpack it first.")
    # Python unpacks the other methods without a bound on memory, or not at all.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        return _("The zip uses a compression other than Deflate. Unpack it first.")
    return ""
