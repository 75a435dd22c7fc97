"""JPEG XL, Photoshop and BMP files, and reading a header alone."""

import io
import struct

import imagecodecs
import numpy as np
import pytest
from PIL import Image, PngImagePlugin

from apps.core.errors import TooLargeError
from apps.files.jpeg_xl import CONTAINER
from apps.files.media import read_header, read_media
from tests.support.files import encoded, picture
from tests.support.media import exif, red_over_blue, xmp

PIXELS = red_over_blue(100, 60)
PACKET, TAKEN = xmp(dc_subject=["cat"]), exif(DateTimeOriginal="2020:05:01 12:00:00")


@pytest.fixture
def read(tmp_path):
    def read(data):
        (path := tmp_path / "file").write_bytes(data)
        header, media = read_header(path), read_media(path, [(200, 200)])
        assert (header.size, header.metadata) == (media.size, media.metadata)
        return media, np.asarray(Image.open(io.BytesIO(media.jpegs[0])), int)

    return read


def assert_red_over_blue(pixels):
    assert np.abs(pixels[[5, -5], 50] - PIXELS[[5, -5], 50]).max() < 12


def box(name, content):
    return struct.pack(">I4s", len(content) + 8, name) + content


def photoshop(planes, mode, is_packed):
    """`planes` is (channels, height, width)."""
    resources = b"".join(
        struct.pack(">4sHHI", b"8BIM", key, 0, len(data)) + data + b"\0" * (len(data) % 2)
        for key, data in [(1060, PACKET), (1058, TAKEN[6:])]
    )
    rows = [row.tobytes() for plane in planes for row in plane]
    rows = list(map(imagecodecs.packbits_encode, rows)) if is_packed else rows
    lengths = np.array(list(map(len, rows)), ">u2").tobytes() * is_packed
    head = struct.pack(">4sH6xHIIHH", b"8BPS", 1, *planes.shape, planes.itemsize * 8, mode)
    sections = struct.pack(">II", 0, len(resources)) + resources + struct.pack(">IH", 0, is_packed)
    return head + sections + lengths + b"".join(rows)


@pytest.mark.parametrize(
    ("levels", "options"),
    [
        (PIXELS, {}),
        (PIXELS.astype(np.uint16) * 257, {}),
        (PIXELS.astype(np.uint16) * 4, {"bitspersample": 10}),
        (PIXELS.astype(np.float32) / 255, {}),
        (np.dstack([PIXELS, np.full((60, 100), 255, np.uint8)]), {}),
    ],
)
def test_jpeg_xl_of_any_depth_is_shown(read, levels, options):
    media, pixels = read(imagecodecs.jpegxl_encode(levels, **options))
    assert (media.size, media.media_type) == ((100, 60), "image/jxl")
    assert_red_over_blue(pixels)


@pytest.mark.parametrize("size", [(64, 64), (96, 72), (33, 700), (9000, 3), (160, 90)])
def test_the_size_of_a_jpeg_xl_is_read_from_its_header(read, size):
    assert read(imagecodecs.jpegxl_encode(np.zeros(size[::-1], np.uint8)))[0].size == size


def test_a_jpeg_xl_is_turned_once(read):
    jpeg = encoded(Image.fromarray(np.rot90(PIXELS)), exif=exif(Orientation=6))
    media, pixels = read(imagecodecs.jpegxl_encode_jpeg(jpeg))
    assert media.size == (100, 60)
    assert_red_over_blue(pixels)


def test_a_jpeg_xl_gives_its_exif_and_compressed_xmp(read):
    boxes = [
        box(b"ftyp", b"jxl \0\0\0\0jxl "),
        box(b"jxlc", imagecodecs.jpegxl_encode(PIXELS, usecontainer=False)),
        box(b"Exif", struct.pack(">I", 6) + TAKEN),
        box(b"brob", b"xml " + imagecodecs.brotli_encode(PACKET)),
    ]
    metadata = read(CONTAINER + b"".join(boxes))[0].metadata
    assert (metadata.taken, metadata.keywords) == ("2020-05-01T12:00:00", ["cat"])


def test_the_pixel_limit_is_checked_before_a_jpeg_xl_is_decoded(tmp_path, settings):
    settings.MAX_PIXELS = 5000
    (path := tmp_path / "file").write_bytes(imagecodecs.jpegxl_encode(PIXELS)[:20])
    with pytest.raises(TooLargeError):
        read_media(path, [(50, 50)])


@pytest.mark.parametrize("is_packed", [False, True])
@pytest.mark.parametrize("depth", ["u1", ">u2"])
@pytest.mark.parametrize(("mode", "last_channel"), [(3, 0), (4, 255)])
def test_a_photoshop_file_is_shown_with_its_metadata(read, mode, last_channel, depth, is_packed):
    """The last channel is a saved selection in RGB, and no black ink in CMYK."""
    planes = np.dstack([PIXELS, np.full((60, 100), last_channel)]).transpose(2, 0, 1)
    planes = (planes * (1 if depth == "u1" else 257)).astype(depth)
    media, pixels = read(photoshop(planes, mode, is_packed))
    assert (media.metadata.taken, media.metadata.keywords) == ("2020-05-01T12:00:00", ["cat"])
    assert_red_over_blue(pixels)


def test_a_bmp_is_shown(read):
    assert_red_over_blue(read(encoded(Image.fromarray(PIXELS), "BMP"))[1])


def test_a_png_is_decoded_for_its_header_only_if_metadata_follows_its_pixels(tmp_path, monkeypatch):
    text = PngImagePlugin.PngInfo()
    text.add(b"iTXt", b"XML:com.adobe.xmp\0\0\0\0\0" + PACKET)
    plain, early = picture(format="PNG"), picture(format="PNG", pnginfo=text)
    chunk = early[33 : early.index(b"IDAT") - 4]
    (path := tmp_path / "file").write_bytes(plain[:-12] + chunk + plain[-12:])
    assert read_header(path).metadata.keywords == ["cat"]
    monkeypatch.setattr(PngImagePlugin.PngImageFile, "load", None)
    path.write_bytes(early)
    assert (read_header(path).metadata.keywords, read_header(path).note) == (["cat"], "")
