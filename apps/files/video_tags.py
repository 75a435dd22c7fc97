"""What a video's container says about it."""

import re
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from apps.files.cameras import camera_of
from apps.files.dates import first_time
from apps.files.embedded import Embedded
from apps.files.metadata import Metadata
from apps.files.places import position_of

PREFIXES = ("com.apple.quicktime.", "", "com.android.")
MOST_BOXES, MOST_XTRA_BYTES = 10_000, 2**20
XTRA_TEXT, XTRA_NUMBER = 8, 19
# ISO 6709: degrees, or degrees run together with minutes and perhaps seconds.
_LOCATION = re.compile(
    r"([-+])(\d\d?)(\d\d)?(\d\d)?(\.\d+)?([-+])(\d{1,3})(\d\d)?(\d\d)?(\.\d+)?", re.ASCII
)


def metadata_of(tags: dict[str, str], path: Path) -> Metadata:
    def first(*names: str) -> str:
        found = (tags.get(prefix + name) for name in names for prefix in PREFIXES)
        return next(filter(None, found), "").strip()

    embedded = Embedded()
    embedded.attempt(embedded.add_xmp, lambda: tags.get("xmp"))
    keywords = map(
        str.strip, [*re.split("[,;]", first("keywords")), *first("wm/category").split(";")]
    )
    own = Metadata(
        title=first("title", "displayname"),
        description=first("description", "comment"),
        # Only the first is surely the camera's clock. The last is UTC on most phones.
        taken=first_time(first("creationdate"), first("date"), first("creation_time")),
        creator=first("author", "artist"),
        copyright=first("copyright"),
        rating=_stars(first("wm/shareduserrating")),
        coordinates=_position(first("location.iso6709", "location")),
        camera=camera_of(first("make", "manufacturer"), first("model")),
        keywords=list(filter(None, keywords)),
    )
    return Metadata.merged(embedded.metadata(), own, from_windows(path))


def from_windows(path: Path) -> Metadata:
    """Read what Explorer writes into an MP4 or MOV file: the box `Xtra`, which FFmpeg skips."""
    with path.open("rb") as file:
        end = path.stat().st_size
        for name in (b"moov", b"udta", b"Xtra"):
            end = _enter(file, name, end)
        values = dict(_xtra_values(file.read(max(min(end - file.tell(), MOST_XTRA_BYTES), 0))))
    return Metadata(
        headline=" ".join(values.get(b"WM/SubTitle", [])),
        rating=_stars("".join(values.get(b"WM/SharedUserRating", []))),
        keywords=list(filter(None, values.get(b"WM/Category", []))),
    )


def _enter(file: IO[bytes], name: bytes, end: int) -> int:
    """Move into the next box of this name before `end`, and return where it ends, or else 0."""
    for _box in range(MOST_BOXES):
        start, head = file.tell(), file.read(8)
        size = int.from_bytes(head[:4]) or end - start
        size = int.from_bytes(file.read(8)) if size == 1 else size
        if size < 8 or start + size > end:
            break
        if head[4:] == name:
            return start + size
        file.seek(start + size)
    return 0


def _xtra_values(box: bytes) -> Iterator[tuple[bytes, list[str]]]:
    """Each entry has a name, a count, and that many values, each after its type."""
    for entry in _sized_parts(box):
        name_end = 4 + int.from_bytes(entry[:4])
        texts = []
        for value in _sized_parts(entry[name_end + 4 :]):
            if (kind := int.from_bytes(value[:2])) == XTRA_TEXT:
                texts.append(value[2:].decode("utf-16-le", "ignore").partition("\0")[0].strip())
            elif kind == XTRA_NUMBER:
                texts.append(str(int.from_bytes(value[2:10], "little")))
        yield entry[4:name_end], texts


def _sized_parts(data: bytes) -> Iterator[bytes]:
    at = 0
    while at + 4 < len(data) and (size := struct.unpack_from(">I", data, at)[0]) > 4:
        yield data[at + 4 : at + size]
        at += size


def _stars(percent: str) -> int:
    """Windows writes 1, 25, 50, 75 and 99."""
    return (int(percent) + 12) // 25 + 1 if re.fullmatch("[1-9][0-9]?|100", percent) else 0


def _position(text: str) -> str:
    if not (found := _LOCATION.match(text)):
        return ""
    angles = []
    for sign, *units, fraction in (found.groups("")[:5], found.groups("")[5:]):
        *whole, last = filter(None, units)
        size = sum(float(unit) / 60**at for at, unit in enumerate([*whole, last + fraction]))
        angles.append(-size if sign == "-" else size)
    return position_of(*angles)
