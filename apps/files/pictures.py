"""Decoding a picture into upright sRGB pixels, whatever its format, profile or depth."""

import io
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import IO

import numpy as np
from django.conf import settings
from django.utils.translation import gettext as _
from PIL import ExifTags, Image, ImageCms, ImageFile, UnidentifiedImageError
from pillow_heif import register_heif_opener

from apps.core.errors import RefusedError, TooLargeError

register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)
# The site's own limit is checked in `open_picture`, before any pixel is decoded.
Image.MAX_IMAGE_PIXELS = None
ImageFile.LOAD_TRUNCATED_IMAGES = True

FORMATS = ["JPEG", "PNG", "WEBP", "GIF", "TIFF", "AVIF", "HEIF"]
SRGB = ImageCms.createProfile("sRGB")
UPRIGHTING = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
Size = tuple[int, int]


class NotAPictureError(RefusedError):
    """The bytes are of no picture format that the site reads."""


@dataclass(frozen=True)
class Picture:
    pixels: Image.Image  # upright 8-bit sRGB without metadata, reduced to the size asked for
    size: Size  # of the full picture, as displayed
    media_type: str


@contextmanager
def open_picture(file: IO[bytes]) -> Iterator[Image.Image]:
    """Open a picture by its bytes, not its name. Decoding errors in the block become refusals."""
    file.seek(0)
    try:
        image = Image.open(file, formats=FORMATS)
        if image.width * image.height > settings.MAX_PIXELS:
            raise TooLargeError(
                _("The picture has %(found)d megapixels; the limit is %(most)d.")
                % {"found": image.width * image.height / 1e6, "most": settings.MAX_PIXELS / 1e6}
            )
        yield image
    except UnidentifiedImageError as error:
        raise NotAPictureError(
            _("This is not a readable JPEG, PNG, WebP, GIF, TIFF, AVIF or HEIC picture.")
        ) from error
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError) as error:
        raise RefusedError(_("The picture is damaged: %(cause)s") % {"cause": error}) from error


def decode(file: IO[bytes], box: Size) -> Picture:
    """Decode the first frame, no larger than it takes to fill `box`."""
    with open_picture(file) as image:
        media_type = "image/jpeg" if image.format == "MPO" else image.get_format_mimetype()  # type: ignore[attr-defined]
        if image.format == "TIFF":
            # Pillow turns a TIFF as it loads and only then drops the flag.
            image.load()
        orientation = image.getexif().get(ExifTags.Base.Orientation, 1)
        step = -1 if orientation in (5, 6, 7, 8) else 1
        width, height = image.size[::step]
        target = fitted(image.size, box[::step])
        profile = image.info.get("icc_profile")
        image.draft(None, target)
        pixels = _to_srgb(shrink(_to_eight_bits(image), target), profile)
    if orientation in UPRIGHTING:
        pixels = pixels.transpose(UPRIGHTING[orientation])
    pixels.info = {}
    return Picture(pixels, (width, height), media_type)


def fitted(size: Size, box: tuple[int, ...]) -> Size:
    scale = min(box[0] / size[0], box[1] / size[1], 1)
    return max(round(size[0] * scale), 1), max(round(size[1] * scale), 1)


def shrink(image: Image.Image, size: Size) -> Image.Image:
    return image.resize(size, Image.Resampling.BICUBIC, reducing_gap=2)


def to_jpeg(pixels: Image.Image, box: Size) -> bytes:
    encoded = io.BytesIO()
    shrink(pixels, fitted(pixels.size, box)).save(encoded, "JPEG", quality=85)
    return encoded.getvalue()


def _to_eight_bits(image: Image.Image) -> Image.Image:
    """Return the picture in a mode that resamples well, on a white ground."""
    if image.mode.startswith("I;16"):
        return Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    if image.mode in ("I", "F"):
        levels = np.nan_to_num(np.asarray(image, dtype=np.float32), posinf=0).clip(0)
        return Image.fromarray((levels * (255 / max(levels.max(), 1))).astype(np.uint8))
    if image.has_transparency_data:
        layer = image.convert("RGBA")
        ground = Image.new("RGB", image.size, "white")
        ground.paste(layer, mask=layer)
        return ground
    return image if image.mode in ("RGB", "L", "CMYK") else image.convert("RGB")


def _to_srgb(image: Image.Image, profile: bytes | None) -> Image.Image:
    if profile:
        # Cameras and editors attach profiles that do not fit the pixels.
        with suppress(ImageCms.PyCMSError):
            converted = ImageCms.profileToProfile(
                image, io.BytesIO(profile), SRGB, outputMode="RGB"
            )
            return converted or image
    return image if image.mode == "RGB" else image.convert("RGB")
