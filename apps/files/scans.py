"""Reading a medical image, DICOM or not, at its full depth."""

import io
from typing import IO

import numpy as np
from PIL import ImageOps

from apps.files import dicom, isolation, pictures
from apps.files.dicom import WHITE, Scan, stretched
from apps.files.limits import check_bytes, check_pixels

# It passes through the web process whole. The most pixels, in colour and unpacked, take 240 MB.
MAX_SCAN_BYTES = 2**28


def read_scan(file: IO[bytes]) -> Scan:
    """The decoder gets bytes, not a path, since a header may name a patient."""
    check_bytes(file.seek(0, io.SEEK_END), MAX_SCAN_BYTES)
    file.seek(0)
    return isolation.run(_decode, file.read())


def _decode(data: bytes) -> Scan:
    """Decode by the bytes. DICOM is asked first, as its preamble may be a TIFF header."""
    file = io.BytesIO(data)
    if dicom.has_preamble(file):
        return dicom.read_dicom(file)
    try:
        return _read_picture(file)
    except pictures.NotAPictureError:
        return dicom.read_dicom(file)


def _read_picture(file: IO[bytes]) -> Scan:
    with pictures.open_picture(file) as image:
        check_pixels(image.size, dicom.MOST_PIXELS)
        side = max(image.size)
        if image.mode.startswith(("I", "F")):
            values = np.nan_to_num(np.asarray(ImageOps.exif_transpose(image)), posinf=0, neginf=0)
            return Scan(stretched(values, float(values.min()), float(values.max())))
    colours = np.asarray(pictures.decode(file, (side, side)).pixels)
    is_grey = (colours == colours[..., :1]).all()
    return Scan((colours[..., 0] if is_grey else colours).astype(np.uint16) * (WHITE // 255))
