import io
from fractions import Fraction

import av
import numpy as np
import pytest
from django.core.files.storage import default_storage
from PIL import Image

from apps.files.converting import convert
from apps.files.media import read_header, read_media
from apps.photos import playback
from apps.photos.models import PhotoFile
from apps.photos.tasks import convert_videos
from tests.support.media import LOCATION, red_over_blue, video


def filmed(path, format, codec, sound=None, frame=None, pixels="yuv420p", options=None, **context):
    """One second at 25 frames."""
    frame = red_over_blue(96, 64) if frame is None else frame
    with av.open(str(path), "w", format=format) as container:
        shape = {"width": frame.shape[1], "height": frame.shape[0], "pix_fmt": pixels}
        stream = container.add_stream(codec, 25, options, **shape, **context)
        audio = sound and container.add_stream(sound, 44100, layout="stereo", bit_rate=128000)
        for _number in range(25):
            container.mux(stream.encode(av.VideoFrame.from_ndarray(frame, format="rgb24")))
        container.mux(stream.encode())
        if audio:
            silence = av.AudioFrame.from_ndarray(np.zeros((1, 88200), np.int16), "s16", "stereo")
            silence.sample_rate, silence.pts, silence.time_base = 44100, 0, Fraction(1, 44100)
            container.mux([*audio.encode(silence), *audio.encode()])
    return path


def converted(path):
    convert(path, target := path.with_name("converted"))
    with av.open(str(target)) as container:
        codecs = {stream.codec.canonical_name for stream in container.streams}
        frames = [frame.to_ndarray(format="rgb24") for frame in container.decode(video=0)]
        return codecs, np.array(frames, int), container.duration / av.time_base


@pytest.mark.parametrize(
    ("format", "codec", "sound", "media_type"),
    [
        ("avi", "mpeg4", "pcm_s16le", "video/x-msvideo"),
        ("avi", "libx264", None, "video/x-msvideo"),
        ("asf", "wmv2", "wmav2", "video/x-ms-wmv"),
        ("mpeg", "mpeg1video", "mp2", "video/mpeg"),
        ("vob", "mpeg2video", "ac3", "video/mpeg"),
        ("mpegts", "libx264", "ac3", "video/mp2t"),
        ("matroska", "libx264", "ac3", "video/webm"),
        ("3gp", "mpeg4", "aac", "video/mp4"),
    ],
)
def test_older_videos_are_read_and_converted(tmp_path, format, codec, sound, media_type):
    path = filmed(tmp_path / "video", format, codec, sound)
    header = read_header(path)
    assert (header.size, header.media_type) == ((96, 64), media_type)
    assert header.playback in ("waiting", "interim")
    assert read_media(path, [(50, 50)]).size == (96, 64)
    codecs, frames, seconds = converted(path)
    assert (codecs, frames.shape) == ({"vp9", "opus"} if sound else {"vp9"}, (25, 64, 96, 3))
    assert seconds == pytest.approx(1, abs=0.15)
    assert np.abs(frames[-1, [8, -8], 48] - [(220, 0, 0), (0, 0, 220)]).max() < 12


def test_odd_sizes_wide_pixels_and_deep_colour_become_plain(tmp_path):
    wide = {"sample_aspect_ratio": Fraction(2), "pixels": "yuv444p10le"}
    path = filmed(tmp_path / "video", "mp4", "libx264", frame=red_over_blue(51, 35), **wide)
    assert read_header(path).playback == "interim"
    assert converted(path)[1].shape == (25, 36, 102, 3)


def test_interlaced_lines_are_not_left_as_a_comb(tmp_path):
    with av.open(str(path := tmp_path / "video"), "w", format="mpegts") as container:
        options = {"x264-params": "tff=1:qp=5"}
        stream = container.add_stream("libx264", 25, options, width=96, height=64)
        for number in range(8):
            frame = np.zeros((64, 96, 3), np.uint8)
            frame[::2, : 10 * number + 5] = frame[1::2, : 10 * number + 10] = 250
            container.mux(stream.encode(av.VideoFrame.from_ndarray(frame, format="rgb24")))
        container.mux(stream.encode())
    assert np.abs(np.diff(converted(path)[1][4, 8:-8], axis=0)).max() < 100


def test_an_hdr_video_has_the_colours_of_its_poster(tmp_path):
    frame = np.full((64, 96, 3), (150, 120, 90), np.uint8)
    colours = {"color_trc": 16, "color_primaries": 9, "pixels": "yuv420p10le"}
    path = filmed(tmp_path / "video", "mp4", "libx264", frame=frame, **colours)
    poster = np.asarray(Image.open(io.BytesIO(read_media(path, [(96, 96)]).jpegs[0])), int)
    assert np.abs(poster[32, 48] - frame[32, 48]).max() > 40
    assert np.abs(converted(path)[1][-1, 32, 48] - poster[32, 48]).max() < 12


def test_a_video_is_converted_in_the_background_upright_and_without_its_location(owner, other):
    pk = owner.upload(name="a.mov", data=video("mov", "mjpeg", counterclockwise=-90))
    assert b"being prepared" in other.pages.get(f"/photos/{pk}/").content
    assert other.get(f"photos/{pk}/").json()["is_being_converted"]
    assert convert_videos.is_due()
    convert_videos.run()
    assert not convert_videos.is_due()
    answer = other.api.get(other.get(f"photos/{pk}/").json()["playback"])
    assert answer["Content-Type"] == "video/webm"
    copy = answer.getvalue()
    assert LOCATION.encode() not in copy
    frame = list(av.open(io.BytesIO(copy)).decode(video=0))[-1].to_ndarray(format="rgb24")
    assert (frame.shape, frame[40, -10].argmax(), frame[40, 10].argmax()) == ((96, 64, 3), 0, 2)
    default_storage.delete(playback.path_of(PhotoFile.objects.get()))
    assert other.get(f"photos/{pk}/playback/").status_code == 404
    assert convert_videos.is_due()


def test_a_video_that_cannot_be_converted_says_so_and_is_not_tried_for_ever(owner):
    pk = owner.upload(name="a.mov", data=video("mov", "mjpeg"))
    default_storage.delete(PhotoFile.objects.get().stored_name)
    convert_videos.run()
    assert not convert_videos.is_due()
    assert b"could be made" in owner.pages.get(f"/photos/{pk}/").content
