"""Telling a file's kind from its first bytes. Names are often wrong."""

import re
from enum import Enum

from apps.core.errors import RefusedError

Size = tuple[int, int]

HEAD_BYTES = 64
# A file so named is meant to be a photo, so it is a failure when it cannot be read.
MEDIA_SUFFIXES = {
    ".jpg", ".jpeg", ".jpe", ".jfif", ".mpo", ".png", ".webp", ".gif", ".tif", ".tiff", ".avif",
    ".heic", ".heif", ".hif", ".mp4", ".m4v", ".mov", ".webm", ".dng", ".cr2", ".cr3", ".crw",
    ".nef", ".nrw", ".arw", ".orf", ".rw2", ".raf", ".pef", ".srw",
}  # fmt: skip


class NotAPictureError(RefusedError):
    """The bytes are of no format that the site reads."""


class DamagedError(RefusedError):
    """The file opens as a picture or video, but its pixels do not decode."""


class Kind(Enum):
    """Each with the pattern that its files start with. The first match counts."""

    RAW = rb"IIR[OS]|MMOR|IIU\0|FUJIFILM|\0MRM|.{6}HEAPCCDR|.{4}ftypcrx |II\*\0.{4}CR"
    TIFF = rb"II[*+]\0|MM\0[*+]"  # a picture, or the RAW of most makers
    PICTURE = rb"\xff\xd8\xff|\x89PNG|GIF8|RIFF.{4}WEBP|.{4}ftyp(avi[fs]|he[iv][cxms]|m[is]f[12])"
    MP4 = rb".{4}ftyp(?!M4[ABP])|[\0-\x1f].{3}(moov|mdat|wide|free|skip)"
    WEBM = rb"\x1a\x45\xdf\xa3"


def kind_of(head: bytes) -> Kind | None:
    return next((kind for kind in Kind if re.match(kind.value, head, re.DOTALL)), None)
