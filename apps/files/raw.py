"""Camera RAW files, shown by the preview that the camera put in them."""

import io
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

import rawpy
from django.utils.translation import gettext as _
from PIL import ExifTags, Image

from apps.files import pictures
from apps.files.embedded import Embedded, directory_in, find_xmp
from apps.files.formats import RAW_TYPE, DamagedError, Size
from apps.files.limits import check_pixels
from apps.files.pictures import Picture

EXIF_ORIENTATION_OF_FLIP = {1: 2, 2: 4, 3: 3, 4: 5, 5: 8, 6: 6, 7: 7}
# A preview smaller than this is an icon, and the sensor data is developed instead.
SMALLEST_PREVIEW = 400


def is_raw(path: Path) -> bool:
    """Whether a file with a TIFF header holds sensor data."""
    with rawpy.RawPy() as raw:
        try:
            raw.open_file(str(path))
        except rawpy.LibRawError:
            return False
        sensor = raw.sizes.raw_width, raw.sizes.raw_height
    # LibRaw also takes a plain TIFF that names a camera. There, the first picture is the full one.
    with suppress(OSError, SyntaxError, ValueError), Image.open(path, formats=["TIFF"]) as image:
        return ExifTags.Base.DNGVersion in image.getexif() or sorted(image.size) != sorted(sensor)
    return True


def read_size(path: Path, embedded: Embedded) -> Size:
    """Return the size as displayed, and collect the metadata."""
    with _opened(path, embedded) as raw:
        _thumbnail(raw, embedded)
        return _displayed_size(raw)


def decode_raw(path: Path, box: Size, embedded: Embedded) -> Picture:
    with _opened(path, embedded) as raw:
        # Developing changes what LibRaw says of these two.
        size, orientation = _displayed_size(raw), _orientation(raw)
        picture = pictures.render(_preview(raw, embedded), box, orientation)
    return replace(picture, size=size, media_type=RAW_TYPE)


@contextmanager
def _opened(path: Path, embedded: Embedded) -> Iterator[rawpy.RawPy]:
    embedded.attempt(partial(_add_tags, embedded), lambda: _head_of(path))
    if not embedded.xmp.properties:
        embedded.attempt(embedded.add_xmp, lambda: find_xmp(path))
    try:
        with rawpy.RawPy() as raw:
            raw.open_file(str(path))
            check_pixels(_displayed_size(raw))
            yield raw
    except (rawpy.LibRawError, OSError) as error:
        message = _("The RAW file is damaged, or from a camera too new to be known.")
        raise DamagedError(message) from error


def _orientation(raw: rawpy.RawPy) -> int:
    return EXIF_ORIENTATION_OF_FLIP.get(raw.sizes.flip, 1)


def _displayed_size(raw: rawpy.RawPy) -> Size:
    return pictures.turned((raw.sizes.width, raw.sizes.height), _orientation(raw))


def _thumbnail(raw: rawpy.RawPy, embedded: Embedded) -> Image.Image | None:
    """Some makers keep the metadata only in the camera's JPEG."""
    with suppress(rawpy.LibRawError, OSError):
        thumbnail = raw.extract_thumb()
        if not isinstance(thumbnail.data, bytes):
            return Image.fromarray(thumbnail.data)
        image = Image.open(io.BytesIO(thumbnail.data), formats=["JPEG"])
        embedded.add_picture(image)
        return image
    return None


def _preview(raw: rawpy.RawPy, embedded: Embedded) -> Image.Image:
    """Return the picture as the sensor lay, not yet turned."""
    small = _thumbnail(raw, embedded)
    if small is not None and max(small.size) >= SMALLEST_PREVIEW:
        return small
    try:
        return Image.fromarray(raw.postprocess(half_size=True, use_camera_wb=True, user_flip=0))
    except rawpy.LibRawError:
        if small is None:
            raise
        return small


def _head_of(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(4 * 2**20)


def _add_tags(embedded: Embedded, head: bytes) -> None:
    exif = Image.Exif()
    # Olympus and Panasonic change only the number after the byte order.
    start = {b"II": b"II*\0", b"MM": b"MM\0*"}.get(head[:2])
    if head[4:12] == b"ftypcrx ":
        # A CR3 keeps the main, EXIF and GPS tags in three boxes, each a TIFF of its own.
        for box in re.finditer(rb"CMT([124])(?=II\*\0)", head):
            part = Image.Exif()
            part.load(head[box.end() :])
            (embedded.gps if box[1] == b"4" else embedded.exif).update(part)
    elif start and b"HEAPCCDR" not in head[:16]:
        exif.load(start + head[4:])
        embedded.add_tiff(directory_in(start + head[4:]))
    embedded.add_exif(exif)
