"""Listing a linked folder, one directory at a time. Paths are relative to the folder."""

import os
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from django.conf import settings
from django.utils.translation import gettext as _

from apps.core.errors import ConflictError
from apps.files.entries import Entry
from apps.files.headers import short_hash
from apps.files.names import SYSTEM_FILE, readable
from apps.files.sidecars import Sidecars, is_sidecar
from apps.photos.models import LinkedFolder

# A sidecar is written under such a name, and then renamed.
UNFINISHED_SUFFIX = ".tagsite-part"
# ExifTool leaves the old bytes of each file that it changes under such a name.
BACKUP_NAME = re.compile(r".+\.\w{2,4}_original")


class UnavailableError(ConflictError):
    def __init__(self) -> None:
        super().__init__(
            _(
                "The folder is absent or empty, so its photos were left as they are. "
                "Mount it, or link it again if it has moved."
            )
        )


class File(NamedTuple):
    path: str
    size: int
    inode: int
    own_stamp: int
    stamp: int  # 0 for a sidecar
    sidecars: list[str]

    @property
    def key(self) -> int:
        return key_of(self.path)

    @property
    def directory(self) -> str:
        return self.path.rpartition("/")[0]


def key_of(path: str | bytes) -> int:
    return short_hash(os.fsencode(path))


def is_available(root: str) -> bool:
    """An unmounted disk leaves an empty directory, or none."""
    try:
        with os.scandir(root) as children:
            is_filled = any(not _is_ignored(child.name) for child in children)
    except OSError:
        return False
    return is_filled and os.path.realpath(root) == root


def is_gone(path: Path) -> bool:
    """A file that cannot be reached for another reason, such as a failing disk, is not gone."""
    try:
        return path.resolve() != path or not path.is_file()
    except (OSError, RuntimeError):
        return False


@dataclass
class Listing:
    folder: LinkedFolder
    mounts: set[str] = field(default_factory=set)
    unreadable: dict[str, str] = field(default_factory=dict)  # directories, each with the cause
    symbolic_links: set[str] = field(default_factory=set)

    def check_available(self) -> None:
        if not is_available(self.folder.path):
            raise UnavailableError

    def full_path(self, path: str) -> str:
        return f"{self.folder.path}/{path}"

    def walk(self) -> Iterator[tuple[str, list[File]]]:
        pending = [""]
        while pending:
            directory = pending.pop()
            files, subdirectories = self._list(directory)
            pending += reversed(subdirectories)
            yield directory, files

    def files_in(self, directory: str) -> list[File]:
        return self._list(directory)[0]

    def entries_of(self, files: list[File]) -> dict[str, Entry]:
        """Return the files by path, as the readers of an import take them."""
        above, _slash, name = readable(self.folder.path).rpartition("/")
        entries, seen = {}, Counter[str]()
        for file in files:
            shown, path = f"{name}/{readable(file.path)}", Path(self.full_path(file.path))
            location = f"{above}/{shown}"
            entries[file.path] = Entry(location, shown, file.size, "", path, namesakes=seen[shown])
            seen[shown] += 1
        return entries

    @cached_property
    def _foreign(self) -> set[str]:
        """A linked folder that was absent when this one was linked can turn up within it."""
        linked = LinkedFolder.objects.filter(unlinked=None).values_list("path", flat=True)
        return {str(settings.HOME), *linked}

    def _list(self, directory: str) -> tuple[list[File], list[str]]:
        start, full = directory and f"{directory}/", self.full_path(directory)
        facts, subdirectories = {}, []
        try:
            with os.scandir(full) as children:
                for child in (each for each in children if not _is_ignored(each.name)):
                    if child.is_symlink():
                        # What it leads to is either outside the folder, or found by its own name.
                        self.symbolic_links.add(start + child.name)
                    elif child.is_dir() and os.path.normpath(child.path) not in self._foreign:
                        subdirectories.append(start + child.name)
                    elif child.is_file() and (stamped := _facts_of(child)):
                        facts[start + child.name] = stamped
        except OSError as error:
            self.unreadable[directory] = error.strerror or ""
            return [], []
        if directory and os.path.ismount(full):
            self.mounts.add(directory)
        return _with_sidecars(facts), sorted(subdirectories)


def _is_ignored(name: str) -> bool:
    is_leftover = name.endswith(UNFINISHED_SUFFIX) or BACKUP_NAME.fullmatch(name)
    return bool(is_leftover or SYSTEM_FILE.fullmatch(name))


def _facts_of(child: os.DirEntry[str]) -> tuple[int, int, int] | None:
    try:
        facts = child.stat()
    except FileNotFoundError:
        return None
    return facts.st_size, facts.st_ino % 2**63, stamp_of(facts)


def stamp_of(facts: os.stat_result) -> int:
    """Photo programs can rewrite keywords and keep the size and the time of modification."""
    return short_hash(b"%d %d %d" % (facts.st_size, facts.st_mtime_ns, facts.st_ctime_ns))


def _with_sidecars(facts: dict[str, tuple[int, int, int]]) -> list[File]:
    sidecars, files = Sidecars(facts), []
    for path, (size, inode, own_stamp) in sorted(facts.items()):
        if is_sidecar(path):
            files.append(File(path, size, inode, own_stamp, 0, []))
            continue
        own = list(dict.fromkeys(sidecars.of(path)))
        stamps = [own_stamp, *(facts[each][-1] for each in own)]
        stamp = short_hash(repr(stamps).encode()) if own else own_stamp
        files.append(File(path, size, inode, own_stamp, stamp, own))
    return files
