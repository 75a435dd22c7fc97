"""The first step of a scan: comparing the names, sizes and times on the disk with the last scan."""

from dataclasses import dataclass, field

import numpy as np
import xxhash

from apps.files.tables import TABLE_SUFFIXES
from apps.folders.listing import File, Listing
from apps.imports.sources.manifests import may_be_manifest
from apps.photos.selectors import integer_columns

COMPANION_SUFFIXES = (".json", ".txt", *TABLE_SUFFIXES)


@dataclass
class Survey:
    directories: list[str] = field(default_factory=list)  # those with new or changed files
    changed: int = 0
    unseen: list[int] = field(default_factory=list)  # the ids of files that were not in their place
    companions: str = ""  # a digest of the manifests and JSON files, if there are any


def survey(listing: Listing) -> Survey:
    """Each known file costs three numbers of memory, and no query."""
    known = listing.folder.files.order_by("key")
    keys, stamps, ids = integer_columns(known, "key", "stamp", "pk")
    # A last key that no path has, so that every search lands on one.
    keys, stamps = np.append(keys, np.iinfo(np.int64).max), np.append(stamps, 0)
    found, is_seen, companions = Survey(), np.zeros(len(keys), bool), []
    for directory, listed in listing.walk():
        files = [file for file in listed if file.stamp]
        own = np.array([(file.key, file.stamp) for file in files], np.int64).reshape(-1, 2)
        places = np.searchsorted(keys, own[:, 0])
        is_known = keys[places] == own[:, 0]
        is_seen[places[is_known]] = True
        changed = [files[at] for at in np.flatnonzero(~is_known | (stamps[places] != own[:, 1]))]
        speaking = [file for file in changed if _is_companion(listing, file)]
        companions += [xxhash.xxh3_64_intdigest(b"%d %d" % (f.key, f.stamp)) for f in speaking]
        if len(changed) > len(speaking):
            found.directories.append(directory)
            found.changed += len(changed) - len(speaking)
    found.unseen = ids[~is_seen[:-1]].tolist()
    found.companions = f"{sum(companions):x}" if companions else ""
    return found


def _is_companion(listing: Listing, file: File) -> bool:
    if not file.path.lower().endswith(COMPANION_SUFFIXES):
        return False
    entry = listing.entries_of([file])[file.path]
    return entry.suffix == ".json" or may_be_manifest(entry)
