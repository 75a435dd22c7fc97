"""Listing the files in folders and archives. No name from an archive is used to write a file."""

import errno
import gzip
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
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO

from django.conf import settings
from django.utils.translation import gettext as _

from apps.core.errors import RefusedError, TooLargeError
from apps.files import members
from apps.files.entries import ZIP_LISTING_ERRORS, Entry, is_archive, unreadable
from apps.files.limits import check_bytes
from apps.files.members import Member
from apps.files.names import SYSTEM_FILE, readable

MAX_ZIP_DEPTH = 3
MAX_ZIP_FILES = 1_000_000
# Photos hardly compress, so a zip that unpacks to this many times its size holds something else.
MAX_ZIP_RATIO = 100
ALWAYS_UNPACKED_BYTES = 2**30
GZIP_START = b"\x1f\x8b"


class Lister(ExitStack):
    """Its entries can be opened until it is closed."""

    def __init__(self, code_page: str = "") -> None:
        super().__init__()
        self._code_page = code_page  # of the names in archives that do not state theirs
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
        if not is_archive(entry.filename) or entry.problem:
            yield entry
            return
        try:
            found = self._members(entry, depth)
        except RefusedError as error:
            yield Entry(entry.location, entry.name, problem=str(error))
            return
        ends = map(_path_below, members.names_of(found, self._code_page))
        for end, member in sorted(zip(ends, found, strict=True), key=lambda pair: pair[0]):
            if end and member.opener:
                place = entry.location + end, entry.name + end
                inner = Entry(
                    *place, member.size, member.stamp, None, member.opener, member.problem
                )
                yield from self._unpacked(inner, depth + 1)

    def _members(self, entry: Entry, depth: int) -> list[Member]:
        if depth > MAX_ZIP_DEPTH:
            message = _("Zips are nested more than %(most)d deep.")
            raise TooLargeError(message % {"most": MAX_ZIP_DEPTH})
        check_bytes(entry.size, settings.MAX_ARCHIVE_BYTES)
        path, is_zip = self.enter_context(entry.on_disk()), entry.suffix == ".zip"
        try:
            if is_zip:
                listed = members.in_zip(self._zip_at(path), partial(self._open_in_zip, path))
            else:
                path = self._decompressed(path)
                listed = members.in_tar(path, entry.stamp)
            found = list(islice(listed, MAX_ZIP_FILES + 1))
        except ZIP_LISTING_ERRORS as error:
            if getattr(error, "errno", None) == errno.ENOSPC:
                raise RefusedError(unreadable(error)) from error
            cut_short = _("This is not a whole zip file."), _("This is not a whole tar archive.")
            raise RefusedError(cut_short[not is_zip]) from error
        if len(found) > MAX_ZIP_FILES:
            raise TooLargeError(_("The archive has over %(most)d files.") % {"most": MAX_ZIP_FILES})
        # A block for each file, so that nested zips of empty files also run out.
        listed_bytes = sum(member.size + 4096 for member in found)
        # An unpacked tar stays on the disk, with whatever it holds besides files.
        self._bytes_left -= listed_bytes if is_zip else max(listed_bytes, path.stat().st_size)
        _check_ratio(self._bytes_left)
        return found

    def _decompressed(self, path: Path) -> Path:
        """A gzip can be read only from its start, so it is unpacked once, into one plain tar."""
        with path.open("rb") as file:
            if file.read(len(GZIP_START)) != GZIP_START:
                return path
        with ExitStack() as unfinished, gzip.open(path) as packed:
            folder = unfinished.enter_context(TemporaryDirectory(prefix="tagsite-"))
            with Path(folder, "plain").open("wb") as plain:
                while chunk := packed.read(2**20):
                    plain.write(chunk)
                    _check_ratio(self._bytes_left - plain.tell())
            self.push(unfinished.pop_all())
        return Path(folder, "plain")

    def _open_in_zip(self, path: Path, member: zipfile.ZipInfo) -> IO[bytes]:
        with self._opening:
            return self._zip_at(path).open(member)


def _check_ratio(bytes_left: int) -> None:
    if bytes_left < 0:
        message = _("The archive unpacks to more than %(most)d times its size.")
        raise TooLargeError(message % {"most": MAX_ZIP_RATIO})


def _path_below(name: str) -> str:
    """Return nothing for a folder's own entry, or for a file of the system."""
    parts = [part for part in re.split(r"[/\\]", readable(name)) if part not in ("", ".", "..")]
    is_wanted = parts and not name.endswith("\\") and not any(map(SYSTEM_FILE.fullmatch, parts))
    return "/" + "/".join(parts) if is_wanted else ""
