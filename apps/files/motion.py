"""What ties a still to its clip: Apple's content identifier, or the clip inside the file."""

import mmap
import re
import struct
from pathlib import Path

APPLE_NOTE = b"Apple iOS\0"
# In Apple's maker note: the entry of tag 17, which is text, with its length and offset.
_IDENTIFIER_ENTRY = re.compile(rb"\0\x11\0\x02(.{8})", re.DOTALL)
_ANNOUNCED = re.compile(rb"MicroVideo|MotionPhoto")
_MP4_START = re.compile(rb"ftyp(mp4|iso|avc|qt  )")
SAMSUNG_TRAILER = b"SEFT"


def content_id_in(maker_note: object) -> str:
    if not (isinstance(maker_note, bytes) and maker_note.startswith(APPLE_NOTE)):
        return ""
    count = int.from_bytes(maker_note[14:16], "big")
    for at in range(16, min(16 + 12 * count, len(maker_note)), 12):
        if entry := _IDENTIFIER_ENTRY.match(maker_note, at):
            length, start = struct.unpack(">II", entry[1])
            return maker_note[start : start + length].strip(b"\0").decode("ascii", "ignore")
    return ""


def clip_start(path: Path, xmp: bytes | None = None) -> int:
    """Return where the clip begins inside a motion photo, or 0.

    With the picture's `xmp`, a file that announces no clip is not searched. The offsets that
    phones write there are not used, since editors change the file's length and leave them.
    """
    with path.open("rb") as file:
        file.seek(-len(SAMSUNG_TRAILER), 2)
        if xmp is not None and not _ANNOUNCED.search(xmp) and file.read() != SAMSUNG_TRAILER:
            return 0
        with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
            found = _MP4_START.search(data, 16)
            start = found.start() - 4 if found else 0
            del found  # It would keep the map from closing.
    return start
