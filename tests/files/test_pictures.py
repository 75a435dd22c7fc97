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


def pq_signal(nits):
    """The curve of ITU-R BT.2100, written forwards, where the product undoes it."""
    light = (np.asarray(nits) / 10_000) ** 0.1593017578125
    return ((0.8359375 + 18.8515625 * light) / (1 + 18.6875 * light)) ** 78.84375


def test_hdr_colours_are_shown_as_they_would_be_in_srgb():
    colour = np.array([160, 40, 40])
    linear = ((colour / 255 + 0.055) / 1.055) ** 2.4
    to_bt2020 = [[0.6274, 0.3293, 0.0433], [0.0691, 0.9195, 0.0114], [0.0164, 0.088, 0.8956]]
    signal = tuple(np.rint(255 * pq_signal(203 * (to_bt2020 @ linear))).astype(int))
    named = {"color_primaries": 9, "transfer_characteristics": 16, "matrix_coefficients": 9}
    data = encoded(Image.new("RGB", (64, 64), signal), "HEIF", quality=-1, **named)
    np.testing.assert_allclose(decoded(data).pixels.getpixel((9, 9)), colour, atol=6)


def test_a_heic_that_has_its_turn_only_in_exif_is_turned():
    flag = Image.Exif()
    flag[ExifTags.Base.Orientation] = 6
    data = picture((96, 64), "HEIF", exif=flag.tobytes())
    # A decoder passes over a box that it does not know, unless its link is marked as essential.
    start = data.index(b"irot")
    data = data[:start] + b"free" + data[start + 4 :]
    links = data.index(b"ipma")
    end = links - 4 + int.from_bytes(data[links - 4 : links])
    data = data[: end - 1] + bytes([data[end - 1] & 0x7F]) + data[end:]
    assert decoded(data).size == (64, 96)
