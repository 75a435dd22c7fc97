import io
import json

import numpy as np
import pytest
from PIL import ExifTags, Image, ImageOps

from apps.files.pictures import decode
from tests.support.files import encoded, picture, shared


def decoded(data, box=(512, 512)):
    return decode(io.BytesIO(data), box)


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "GIF", "TIFF", "AVIF", "HEIF"])
def test_each_format_decodes_to_its_colours(format):
    result = decoded(encoded(Image.new("RGB", (80, 64), (200, 40, 90)), format))
    assert result.size == (80, 64)
    np.testing.assert_allclose(result.pixels.getpixel((9, 9)), (200, 40, 90), atol=4)


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "TIFF", "AVIF", "HEIF"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_orientation_is_applied_once(format, orientation):
    stored = Image.open(io.BytesIO(picture((96, 64), "PNG")))
    stored.getexif()[ExifTags.Base.Orientation] = orientation
    upright = np.asarray(ImageOps.exif_transpose(stored), dtype=float)
    result = decoded(encoded(stored, format, exif=stored.getexif().tobytes()))
    assert result.size == upright.shape[1::-1]
    assert np.abs(np.asarray(result.pixels) - upright).mean() < 8


def test_sixteen_bit_grey_is_scaled_not_clipped():
    grey = Image.fromarray(np.full((8, 8), 0x4000, np.uint16))
    assert decoded(encoded(grey, "PNG")).pixels.getpixel((0, 0)) == (64, 64, 64)


def test_transparency_gets_a_light_ground():
    clear = Image.new("RGBA", (8, 8), (0, 0, 0, 0))
    assert decoded(encoded(clear, "PNG")).pixels.getpixel((0, 0)) == (255, 255, 255)


def test_a_wide_gamut_profile_is_converted():
    pixels = decoded(shared("samples/display-p3.jpg").read_bytes()).pixels
    np.testing.assert_allclose(np.asarray(pixels).mean(axis=(0, 1)), (31, 191, 58), atol=4)


def test_real_files_have_their_displayed_size():
    for sample in json.loads(shared("samples/expected.json").read_text()):
        result = decoded(shared(f"samples/{sample['file']}").read_bytes())
        assert result.size == (sample["width"], sample["height"]), sample["file"]
        assert max(result.pixels.size) <= 512
