"""Unusual pictures, RAW files and videos, through an upload."""

import io
import struct

import av
import numpy as np
import pytest
from django.core.files.storage import default_storage
from PIL import Image, ImageCms

from apps.photos import playback
from apps.photos.models import Photo
from tests.support.files import encoded, picture
from tests.support.media import LOCATION, dng, exif, red_over_blue, video, xmp

RED, BLUE = (220, 0, 0), (0, 0, 220)


@pytest.fixture
def shown(owner):
    """Upload a file, and return the photo with the pixels of its preview."""

    def shown(data, name="photo.jpg"):
        response = owner.send_file(data, name)
        assert response.status_code == 201, response.content
        preview = owner.api.get(response.json()["preview"]).getvalue()
        return response.json(), np.asarray(Image.open(io.BytesIO(preview)), dtype=int)

    return shown


def assert_near(colour, expected, within=20):
    np.testing.assert_allclose(colour, expected, atol=within)


def test_the_bytes_decide_and_not_the_extension(shown):
    assert shown(picture(format="PNG"), "a.HEIC")[0]["media_type"] == "image/png"


def test_orientation_zero_is_upright(shown):
    photo, _pixels = shown(picture((60, 40), exif=exif(Orientation=0)))
    assert (photo["width"], photo["height"]) == (60, 40)


def profile_with_primaries(*colourants):
    profile = bytearray(ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes())
    for name, xyz in zip((b"rXYZ", b"gXYZ", b"bXYZ"), colourants, strict=True):
        [offset] = struct.unpack_from(">I", profile, profile.index(name) + 4)
        struct.pack_into(">3i", profile, offset + 8, *(round(value * 65536) for value in xyz))
    return bytes(profile)


@pytest.mark.parametrize(
    "primaries",
    [
        [(0.5151, 0.2412, -0.0011), (0.2920, 0.6922, 0.0419), (0.1571, 0.0666, 0.7841)],
        [(0.6097, 0.3111, 0.0195), (0.2053, 0.6257, 0.0609), (0.1492, 0.0632, 0.7446)],
    ],
    ids=["Display P3", "Adobe RGB"],
)
def test_a_wide_gamut_is_converted_to_srgb(shown, primaries):
    srgb = [(0.4361, 0.2225, 0.0139), (0.3851, 0.7169, 0.0971), (0.1431, 0.0606, 0.7141)]
    colour = np.array([150, 190, 90])
    light = ((colour / 255 + 0.055) / 1.055) ** 2.4
    expected = 255 * (1.055 * (light @ primaries @ np.linalg.inv(srgb)) ** (1 / 2.4) - 0.055)
    image = Image.new("RGB", (16, 16), tuple(colour))
    _photo, pixels = shown(encoded(image, icc_profile=profile_with_primaries(*primaries)))
    assert np.abs(expected - colour).max() > 10
    assert_near(pixels[8, 8], expected, within=4)


@pytest.mark.parametrize("profile", [None, b"junk", profile_with_primaries(*np.eye(3))])
def test_cmyk_is_converted_plainly_without_a_fitting_profile(shown, profile):
    cyan = Image.new("CMYK", (16, 16), (255, 0, 0, 0))
    assert_near(shown(encoded(cyan, icc_profile=profile))[1][8, 8], (0, 255, 255))


@pytest.mark.parametrize("options", [{}, {"progressive": True}, {"format": "PNG"}])
def test_a_file_that_ends_early_shows_what_decodes_with_a_note(shown, owner, options):
    noise = np.random.default_rng(0).integers(0, 20, (400, 400, 3), dtype=np.uint8)
    data = encoded(Image.fromarray(red_over_blue(400, 400) + noise), **options)
    photo, pixels = shown(data[: len(data) * 2 // 3])
    assert_near(pixels[20, 20], RED, within=30)
    assert "ends early" in photo["note"]
    assert "ends early" in owner.pages.get(f"/photos/{photo['id']}/").text


def test_a_file_of_which_nothing_decodes_is_refused(owner):
    data = picture((400, 400), "PNG")
    assert "damaged" in owner.send_file(data[: data.index(b"IDAT") + 6]).text


def test_two_hundred_megapixels_are_decoded_small(shown, settings):
    settings.DECODE_BYTES = 400 * 2**20
    photo, pixels = shown(encoded(Image.new("L", (50_000, 4000), 90), quality=10))
    assert (photo["width"], photo["height"], pixels.shape) == (50_000, 4000, (154, 1920, 3))


def test_a_huge_transparent_picture_needs_memory_for_one_copy_only(shown, settings):
    image = Image.new("RGBA", (8000, 8000))
    image.paste((*BLUE, 255), (0, 4000, 8000, 8000))
    settings.DECODE_BYTES = 650 * 2**20
    _photo, pixels = shown(encoded(image, "PNG", compress_level=1))
    assert_near(pixels[[0, 950, 970, -1], -1], [(255, 255, 255)] * 2 + [BLUE] * 2)


def test_a_motion_photo_is_one_still_from_its_first_picture(shown):
    first, second = Image.new("RGB", (60, 40), RED), Image.new("RGB", (30, 20), BLUE)
    photo, pixels = shown(encoded(first, "MPO", save_all=True, append_images=[second]) + video())
    assert (photo["media_type"], photo["width"], photo["note"]) == ("image/jpeg", 60, "")
    assert_near(pixels[5, 5], RED)


def test_a_raw_file_is_shown_upright_by_its_preview(shown):
    photo, pixels = shown(dng(orientation=6, packet=xmp(dc_subject=["fern"])), "a.dng")
    assert (photo["width"], photo["height"], photo["tags"]) == (480, 640, ["fern"])
    assert pixels.shape == (512, 384, 3)
    assert_near(pixels[200, -20], RED)


def test_a_raw_file_with_only_an_icon_is_developed(shown):
    assert shown(dng(has_preview=False), "a.dng")[1].shape == (240, 320, 3)


def test_a_tiff_that_names_a_camera_is_not_taken_for_raw(shown):
    grey = Image.fromarray(np.full((600, 800), 0x4000, np.uint16))
    photo, pixels = shown(encoded(grey, "TIFF", tiffinfo={271: "NIKON", 272: "NIKON D90"}))
    assert photo["media_type"] == "image/tiff"
    assert_near(pixels[9, 9], (64, 64, 64), within=2)


@pytest.mark.parametrize(
    ("made", "media_type"),
    [
        (("mp4", "libx264", "aac"), "video/mp4"),
        (("mov", "libx265", "aac"), "video/quicktime"),
        (("mov", "libx264", "pcm_s16le"), "video/quicktime"),
        (("webm", "libvpx-vp9", "libopus"), "video/webm"),
    ],
)
def test_a_video_has_a_poster_and_plays_without_its_location(shown, owner, other, made, media_type):
    data = video(*made)
    photo, poster = shown(data, "clip")
    assert (photo["media_type"], photo["width"], photo["height"]) == (media_type, 96, 64)
    assert photo["duration"] == pytest.approx(3, abs=0.5)
    assert_near(poster[10, 10], RED)
    assert owner.finds("is:video") == [photo["id"]]

    assert other.get(f"photos/{photo['id']}/original/").status_code == 404
    copy = other.api.get(other.get(f"photos/{photo['id']}/").json()["original"]).getvalue()
    assert LOCATION.encode() in data
    # An encoder's signature sits in the same kind of unit as a drone's position.
    assert not any(mark in copy for mark in (b"48.858", b"loci", b"options: "))
    with av.open(io.BytesIO(copy)) as container:
        assert [stream.type for stream in container.streams] == ["video", "audio"]
        assert len(list(container.decode(video=0))) == 15


def test_an_upright_phone_video_stays_upright(shown, owner):
    apple = {"creationdate": "2024-01-31T23:30:00-0800", "keywords": "a, b", "title": "Clip"}
    metadata = {f"com.apple.quicktime.{name}": value for name, value in apple.items()}
    photo, poster = shown(video("mov", counterclockwise=-90, **metadata))
    assert (photo["width"], photo["height"], photo["taken"]) == (64, 96, "2024-01-31T23:30:00")
    assert (photo["title"], photo["tags"]) == ("Clip", ["a", "b"])
    assert_near(poster[40, -10], RED)
    with av.open(io.BytesIO(owner.api.get(photo["playback"]).getvalue())) as container:
        assert next(container.decode(video=0)).rotation == -90


def test_playback_answers_ranges_and_is_made_again_when_lost(shown, owner, other):
    url = shown(video())[0]["playback"]
    whole = owner.api.get(url).getvalue()
    default_storage.delete(playback.copy_path(Photo.objects.get().main_file.sha256))
    for asked, part in [("10-19", whole[10:20]), ("100-", whole[100:]), ("-7", whole[-7:])]:
        response = other.api.get(url, HTTP_RANGE=f"bytes={asked}")
        assert (response.status_code, response.getvalue()) == (206, part)
        assert response["Content-Range"].endswith(f"/{len(whole)}")
    assert other.api.get(url, HTTP_RANGE=f"bytes={len(whole)}-").status_code == 416
    owner.patch(f"photos/{Photo.objects.get().pk}/", visibility="private")
    assert other.api.get(url).status_code == 404


def test_a_video_whose_frames_can_hold_a_location_is_not_handed_out(shown, other):
    photo, _poster = shown(video("mov", "mjpeg"))
    assert photo["playback"] is None
    assert other.get(f"photos/{photo['id']}/").json()["original"] == photo["preview"]


@pytest.mark.parametrize("data", [video()[:900], b"#EXTM3U\n#EXTINF:1,\nclip.ts\n"])
def test_a_cut_video_or_a_playlist_is_refused(owner, data):
    assert owner.send_file(data, "clip.mp4").status_code == 400


def test_a_video_whose_details_are_not_utf8_is_read(shown):
    data = video(title="Caf?").replace(b"Caf?", "Café".encode("latin-1"))
    assert shown(data, "old.mp4")[0]["duration"] == pytest.approx(3, abs=0.1)
