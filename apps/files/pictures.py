"""Decoding a picture into upright sRGB pixels, whatever its format, profile or depth."""

import io
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from typing import IO

import numpy as np
import pic_scale
from django.utils.translation import gettext as _
from PIL import ExifTags, Image, ImageCms, ImageFile, UnidentifiedImageError
from pillow_heif import register_heif_opener

from apps.files import hdr, heif, jpeg_xl, psd
from apps.files.formats import DamagedError, NotAPictureError, Size
from apps.files.limits import check_pixels

register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)
# The site's own limit is checked in `open_picture`, before any pixel is decoded.
Image.MAX_IMAGE_PIXELS = None
ImageFile.LOAD_TRUNCATED_IMAGES = True

FORMATS = ["JPEG", "PNG", "WEBP", "GIF", "TIFF", "AVIF", "HEIF", "BMP", jpeg_xl.FORMAT, psd.FORMAT]
JPEG_QUALITY = 85
STRIP_ROWS = 64
# The EXIF orientation that turns a picture clockwise by so many degrees.
CLOCKWISE = {0: 1, 90: 6, 180: 3, 270: 8}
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
        check_pixels(image.size)
        if image.format in heif.FORMATS:
            heif.describe(image, file)
        yield image
    except UnidentifiedImageError as error:
        message = _("This is not a readable picture. Its header is damaged, or of a rare kind.")
        raise NotAPictureError(message) from error
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError) as error:
        raise DamagedError(_("The picture is damaged: %(cause)s") % {"cause": error}) from error


def decode(file: IO[bytes], box: Size) -> Picture:
    """Decode the first frame, no larger than it takes to fill `box`.

    This runs in the caller's process. For a user's file, call it through `isolation.run`.
    """
    with open_picture(file) as image:
        return render(image, box, orientation_of(image))


def orientation_of(image: Image.Image) -> int:
    if image.format == jpeg_xl.FORMAT:
        return 1  # Its own header says how it is turned, and its EXIF only repeats that.
    if image.format == "TIFF":
        # Pillow turns a TIFF as it loads and only then drops the flag.
        image.load()
    try:
        flag = image.info.get("unapplied_orientation")
        flag = flag or image.getexif().get(ExifTags.Base.Orientation)
    except (SyntaxError, ValueError, struct.error):  # Broken EXIF is no reason to lose a picture.
        return 1
    return int(flag) if flag is not None and flag in UPRIGHTING else 1


def render(image: Image.Image, box: Size, orientation: int) -> Picture:
    """Reduce an opened picture and bring it to sRGB. `orientation` is numbered as in EXIF."""
    media_type, size = media_type_of(image), turned(image.size, orientation)
    target = fitted(image.size, turned(box, orientation))
    image.draft(None, target)
    image.load()  # Some formats tell their mode and profile only now.
    profile, colours = image.info.get("icc_profile"), image.info.get("colours", hdr.Colours())
    pixels = shrink(_averaged_down(image, target), target)
    is_coded = colours.is_hdr or not (profile or colours.is_srgb)
    pixels = hdr.to_srgb(pixels, colours) if is_coded else _to_srgb(pixels, profile)
    if orientation in UPRIGHTING:
        pixels = pixels.transpose(UPRIGHTING[orientation])
    pixels.info = {}
    return Picture(pixels, size, media_type)


def media_type_of(image: Image.Image) -> str:
    return Image.MIME.get("JPEG" if image.format == "MPO" else image.format or "", "")


def turned(size: Size, orientation: int) -> Size:
    return (size[1], size[0]) if orientation in (5, 6, 7, 8) else size


def fitted(size: Size, box: tuple[int, ...]) -> Size:
    scale = min(box[0] / size[0], box[1] / size[1], 1)
    return max(round(size[0] * scale), 1), max(round(size[1] * scale), 1)


def shrink(image: Image.Image, size: Size) -> Image.Image:
    if image.size == size:
        return image.copy()
    if image.mode not in ("RGB", "L"):
        return image.resize(size, Image.Resampling.BICUBIC, reducing_gap=2)
    return pic_scale.resize(image, size, pic_scale.Resampling.LANCZOS)


def to_jpeg(pixels: Image.Image, box: Size) -> bytes:
    encoded = io.BytesIO()
    size = fitted(pixels.size, box)
    small = pixels if size == pixels.size else shrink(pixels, size)
    small.save(encoded, "JPEG", quality=JPEG_QUALITY)
    return encoded.getvalue()


def _averaged_down(image: Image.Image, target: Size) -> Image.Image:
    """Bring a picture to eight bits and a few times `target`, without a second full-size copy."""
    factor = max(image.width // target[0], image.height // target[1]) // 2
    # Levels of these two modes are scaled by the brightest, which a strip does not know.
    if factor < 2 or image.mode in ("I", "F"):
        return _to_eight_bits(image)
    tops = range(0, image.height, STRIP_ROWS * factor)
    boxes = [(0, top, image.width, min(top + tops.step, image.height)) for top in tops]
    strips = [_to_eight_bits(image.crop(box)).reduce(factor) for box in boxes]
    small = Image.new(strips[0].mode, (strips[0].width, sum(strip.height for strip in strips)))
    for number, strip in enumerate(strips):
        small.paste(strip, (0, number * STRIP_ROWS))
    return small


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
    transform = _transform_to_srgb(profile, image.mode) if profile else None
    if transform is not None:
        return transform.apply(image)
    return image if image.mode == "RGB" else image.convert("RGB")


@lru_cache(maxsize=8)
def _transform_to_srgb(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    """Return None for a profile that does not fit the pixels, or that would change nothing."""
    try:
        transform = ImageCms.buildTransform(io.BytesIO(profile), SRGB, mode, "RGB")
    except ImageCms.PyCMSError:
        return None
    if mode == "RGB":
        colours = np.indices((16, 16, 16), dtype=np.uint8).T.reshape(64, 64, 3) * 17
        moved = np.asarray(transform.apply(Image.fromarray(colours)), dtype=int)
        if np.abs(moved - colours).max() <= 2:
            return None
    return transform
