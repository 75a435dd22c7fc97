"""A case image's pixels: the two files that are kept of them, and their measures."""

import gzip
import hashlib
import zlib
from collections.abc import Sequence

import numpy as np
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.utils.translation import gettext as _
from PIL import Image

from apps.cases.models import CaseImage
from apps.core.errors import RefusedError
from apps.files import pictures
from apps.files.dicom import WHITE, Scan, stretched
from tagsite.methods.ontology import visual

PREVIEW_BOX = (1024, 1024)
SMALLEST_REGION = 8
# What `load` raises if the file is lost or damaged.
LOAD_ERRORS = (OSError, EOFError, ValueError, zlib.error)


def fingerprint(scan: Scan) -> str:
    return hashlib.sha256(np.ascontiguousarray(scan.pixels).data).hexdigest()


def packed(scan: Scan) -> bytes:
    """Return the pixels as a gzipped 16-bit PGM or PPM, which the viewer reads as it is."""
    height, width = scan.pixels.shape[:2]
    header = f"P{5 if scan.pixels.ndim == 2 else 6}\n{width} {height}\n{WHITE}\n".encode()
    return gzip.compress(header + scan.pixels.astype(">u2").tobytes(), 1, mtime=0)


def store(image: CaseImage, scan: Scan) -> None:
    default_storage.save(image.pixels_path, ContentFile(packed(scan)))
    shown = Image.fromarray((stretched(scan.pixels, *scan.window) >> 8).astype(np.uint8))
    default_storage.save(image.preview_path, ContentFile(pictures.to_jpeg(shown, PREVIEW_BOX)))


def load(image: CaseImage) -> Scan:
    with default_storage.open(image.pixels_path) as file:
        kind, _size, _white, data = gzip.decompress(file.read()).split(b"\n", 3)
    shape = (image.height, image.width) if kind == b"P5" else (image.height, image.width, 3)
    pixels = np.frombuffer(data, ">u2").reshape(shape).astype(np.uint16)
    return Scan(pixels, tuple(image.window), image.fields)


def remove_files(image: CaseImage) -> None:
    default_storage.delete(image.pixels_path)
    default_storage.delete(image.preview_path)


def area_within(area: Sequence[int], width: int, height: int, smallest: int = 1) -> list[int]:
    """Return [x, y, width, height], cut to the image."""
    x, y = max(area[0], 0), max(area[1], 0)
    cut = [x, y, min(area[0] + area[2], width) - x, min(area[1] + area[3], height) - y]
    if min(cut[2:]) < smallest:
        message = _("The area must cover at least %(side)d by %(side)d pixels of the image.")
        raise RefusedError(message % {"side": smallest})
    return cut


def measure(scan: Scan, region: Sequence[int] | None) -> list[float]:
    """Measure the region's greys as they are first shown."""
    height, width = scan.pixels.shape[:2]
    x = y = 0
    if region:
        x, y, width, height = area_within(region, width, height, SMALLEST_REGION)
    grey = stretched(scan.pixels[y : y + height, x : x + width], *scan.window) / np.float32(WHITE)
    return visual.measure(grey if grey.ndim == 2 else grey.mean(axis=2)).tolist()
