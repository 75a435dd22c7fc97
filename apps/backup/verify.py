"""Comparing the stored files with what the database says of them."""

import hashlib
import os
import time
from collections import Counter
from dataclasses import dataclass

import xxhash
from django.core.files.storage import default_storage
from django.db import connection

from apps.backup.inventory import referenced_files
from apps.core.batches import batched
from apps.core.commands import with_progress
from apps.files.storage import StoredFile, site_storage
from apps.photos import renditions

# A file is stored before its row, so a young orphan may be an upload that is under way.
ORPHAN_SETTLES_SECONDS = 3600
JPEG_START, JPEG_END = b"\xff\xd8", b"\xff\xd9"


@dataclass(frozen=True)
class Findings:
    checked: int
    faults: dict[StoredFile, str]  # "missing" or "damaged"
    orphans: list[str]
    database_faults: list[str]


def verify() -> Findings:
    present = [file.name for file in site_storage().walk()]
    needed = referenced_files()
    checked = with_progress(needed.values(), "Checking files", len(needed))
    faults = {file: fault for file in checked if (fault := fault_of(file))}
    # The site may be running, and what was deleted or added meanwhile is no fault.
    still_needed = referenced_files()
    faults = {file: fault for file, fault in faults.items() if file.name in still_needed}
    orphans = sorted(set(present) - needed.keys() - still_needed.keys())
    return Findings(len(needed), faults, orphans, _database_faults())


def fault_of(file: StoredFile) -> str | None:
    try:
        with default_storage.open(file.name) as content:
            if expected := file.sha256 or file.xxh3:
                method = hashlib.sha256 if file.sha256 else xxhash.xxh3_64
                is_whole = hashlib.file_digest(content.file, method).hexdigest() == expected  # type: ignore[call-overload]
            elif file.name.endswith(".jpg"):
                start = content.read(2)
                content.seek(max(content.size - 2, 0), os.SEEK_SET)
                is_whole = (start, content.read(2)) == (JPEG_START, JPEG_END)
            else:
                is_whole = content.size > 0
    except FileNotFoundError:
        return "missing"
    except OSError:
        return "unreadable"
    return None if is_whole else "damaged"


def remove_orphans(orphans: list[str]) -> list[str]:
    """Delete settled orphans, and return their names.

    A folder with more of them than files in use is left alone: the site may have been pointed at
    the wrong database, or at a shared bucket.
    """
    cutoff = time.time() - ORPHAN_SETTLES_SECONDS
    settled = {file.name for file in site_storage().walk() if file.modified < cutoff}
    needed = referenced_files()
    spare = [name for name in orphans if name in settled and name not in needed]
    suspect = Counter(map(_top_folder, spare)) - Counter(map(_top_folder, needed))
    removed = []
    doomed = (name for name in spare if _top_folder(name) not in suspect)
    for names in batched(doomed, renditions.REMOVED_AT_ONCE):
        # A photo's files are named by its hash, so a new upload of its bytes would adopt them.
        hashes = {name: name.rpartition("/")[2][:64] for name in names}
        with renditions.removing(hashes.values()) as unused:
            for name in names:
                if hashes[name] in unused:
                    default_storage.delete(name)
                    removed.append(name)
    return removed


def _top_folder(name: str) -> str:
    return name.partition("/")[0]


def _database_faults() -> list[str]:
    if connection.vendor != "sqlite":
        return []
    with connection.cursor() as cursor:
        cursor.execute("PRAGMA quick_check")
        return [line for (line,) in cursor.fetchall() if line != "ok"]
