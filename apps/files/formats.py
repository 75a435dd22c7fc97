"""Telling a file's kind from its first bytes. Names are often wrong."""

import re
from enum import Enum, StrEnum

from apps.core.errors import RefusedError

Size = tuple[int, int]

HEAD_BYTES = 400
RAW_TYPE = "image/x-dcraw"
# A file so named is meant to be a photo, so it is a failure when it cannot be read.
MEDIA_SUFFIXES = {
    ".jpg", ".jpeg", ".jpe", ".jfif", ".mpo", ".png", ".webp", ".gif", ".tif", ".tiff", ".avif",
    ".heic", ".heif", ".hif", ".mp4", ".m4v", ".mov", ".webm", ".dng", ".cr2", ".cr3", ".crw",
    ".nef", ".nrw", ".arw", ".orf", ".rw2", ".raf", ".pef", ".srw", ".jxl", ".bmp", ".psd",
    ".mts", ".m2ts", ".avi", ".mpg", ".mpeg", ".wmv", ".3gp", ".mkv",
}  # fmt: skip


class NotAPictureError(RefusedError):
    """The bytes are of no format that the site reads."""


class DamagedError(RefusedError):
    """The file opens as a picture or video, but its pixels do not decode."""


class Kind(Enum):
    """Each with the pattern that its files start with. The first match counts."""

    RAW = rb"IIR[OS]|MMOR|IIU\0|FUJIFILM|\0MRM|.{6}HEAPCCDR|.{4}ftypcrx |II\*\0.{4}CR"
    TIFF = rb"II[*+]\0|MM\0[*+]"  # a picture, or the RAW of most makers
    PICTURE = (
        rb"\xff\xd8\xff|\x89PNG|GIF8|RIFF.{4}WEBP|.{4}ftyp(avi[fs]|he[iv][cxms]|m[is]f[12])"
        rb"|\xff\x0a|\0\0\0\x0cJXL |BM.{12}[\x0c-\x7c]\0\0\0|8BPS\0\x01"
    )
    MP4 = rb".{4}ftyp(?!M4[ABP])|[\0-\x1f].{3}(moov|mdat|wide|free|skip)"
    WEBM = rb"\x1a\x45\xdf\xa3"
    AVI = rb"RIFF.{4}AVI "
    WMV = rb"\x30\x26\xb2\x75\x8e\x66\xcf\x11"
    MPG = rb"\0\0\x01\xba"
    # Packets of 188 bytes that start with a G, each after four more bytes on camcorders.
    MTS = rb"G[\0\x40\x41\x1f\x5f\x60].{186}G.{187}G|.{4}G[\0\x40\x1f\x60].{190}G.{191}G"

    @property
    def is_video(self) -> bool:
        return self not in (Kind.RAW, Kind.TIFF, Kind.PICTURE)


class Playback(StrEnum):
    """How a video, or the clip inside a picture, gets to a browser without its location data."""

    NONE = ""  # nothing moves
    COPY = "copy"  # its picture and sound are copied as they are
    INTERIM = "interim"  # likewise for the browsers that can play it, until it is converted
    WAITING = "waiting"  # to be converted
    CONVERTED = "converted"
    FAILED = "failed"


def kind_of(head: bytes) -> Kind | None:
    return next((kind for kind in Kind if re.match(kind.value, head, re.DOTALL)), None)
