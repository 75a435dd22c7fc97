"""What the boxes of a HEIF or AVIF file say, where its decoder does not pass it on."""

import re
import struct
from typing import IO

from PIL import Image

from apps.files.hdr import Colours

FORMATS = ("HEIF", "AVIF")
# The boxes that describe the pictures come before their data.
DESCRIBED_WITHIN_BYTES = 2**20
_TURN_OR_MIRROR = re.compile(rb"\0\0\0\x09(irot|imir)")
_COLOURS = re.compile(rb"colrnclx(.{4})", re.DOTALL)


def describe(image: Image.Image, file: IO[bytes]) -> None:
    """Add `colours` to the picture's `info`, and any `unapplied_orientation`."""
    position = file.tell()
    file.seek(0)
    boxes = file.read(DESCRIBED_WITHIN_BYTES)
    file.seek(position)
    if profile := image.info.get("nclx_profile"):
        primaries, transfer = profile["color_primaries"], profile["transfer_characteristics"]
        image.info["colours"] = Colours(primaries, transfer)
    elif (
        image.format == "AVIF"
        and "icc_profile" not in image.info
        and (box := _COLOURS.search(boxes))
    ):
        image.info["colours"] = Colours(*struct.unpack(">HH", box[1]))
    # The decoder obeys the boxes and clears the EXIF flag, but some cameras write only the flag.
    if image.format == "HEIF" and b"ipma" in boxes and not _TURN_OR_MIRROR.search(boxes):
        image.info["unapplied_orientation"] = image.info.get("original_orientation")
