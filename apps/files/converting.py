"""Encoding a video again, as a WebM that common browsers play and that holds no location.

It has VP9 and Opus, whose encoders are under the BSD licence. That of H.264 is under the GPL.
"""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from pathlib import Path
from typing import Any

import av
import numpy as np
from django.utils.translation import gettext as _
from PIL import Image

from apps.files import hdr, videos
from apps.files.formats import DamagedError
from apps.files.limits import check_pixels

LONGEST_SIDE, SHORTEST_SIDE = 1920, 1080
PICTURE_OPTIONS = {"deadline": "realtime", "cpu-used": "7", "row-mt": "1", "crf": "30", "b": "8M"}
SOUND_RATE = 48_000
MILLISECOND = Fraction(1, 1000)
# Camcorders and DVDs start their clock afresh in the middle of a file.
LONGEST_STEP_BACK, LONGEST_STEP_ON = 1, 30
TURNS = {
    1: [("transpose", "clock")],
    2: [("hflip", ""), ("vflip", "")],
    3: [("transpose", "cclock")],
}
TABLE_SIZE = 52  # so that its steps are whole 8-bit levels
BT709 = 1  # in ITU-T H.273


def convert(path: Path, target: Path) -> None:
    """Write the copy, or refuse. Call this through `isolation.run`."""
    options = {"cues_to_front": "1"}
    try:
        with (
            videos.open_moving(path) as source,
            av.open(str(target), "w", format="webm", options=options) as copy,
        ):
            _encode(source, copy, target.with_suffix(".cube"))
    except av.FFmpegError as error:
        raise DamagedError(_("The video cannot be converted: %s") % error.strerror) from error


def _encode(source: Any, copy: Any, table: Path) -> None:
    stream, sounds = videos.picture_stream(source), videos.sound_streams(source)
    sounds = [sound for sound in sounds if sound.codec_context.sample_rate]
    stream.thread_type = "AUTO"
    start = (source.start_time or 0) / av.time_base
    sound = _Sound(copy) if sounds else None
    picture, early = None, []
    for frame in _frames(source, [stream, *sounds]):
        seconds = None if frame.time is None else frame.time - start
        if isinstance(frame, av.VideoFrame):
            picture = picture or _Picture(copy, stream, frame, table)
            early += picture.encode(frame, seconds)
        elif sound:
            early += sound.encode(frame, seconds)
        if picture:  # Nothing can be written until a frame has told the size.
            copy.mux(early)
            early = []
    if picture is None:
        raise DamagedError(_("The video has no frame that can be decoded."))
    copy.mux([*picture.encode(None, None), *(sound.stream.encode(None) if sound else [])])


def _frames(source: Any, streams: list[Any]) -> Iterator[Any]:
    for packet in source.demux(streams):
        with suppress(av.FFmpegError):  # A player passes over a damaged frame too.
            yield from packet.decode()


class _Sound:
    def __init__(self, copy: Any) -> None:
        self.stream = copy.add_stream("libopus", SOUND_RATE, layout="stereo", bit_rate=128_000)
        self.resamplers: dict[object, av.AudioResampler] = {}
        self.samples = -1

    def encode(self, frame: Any, seconds: float | None) -> list[Any]:
        if self.samples < 0:
            self.samples = max(round((seconds or 0) * SOUND_RATE), 0)
        # Recordings of television change between stereo and surround sound.
        kind = frame.format.name, frame.layout.name, frame.sample_rate
        if kind not in self.resamplers:
            self.resamplers[kind] = av.AudioResampler(self.stream.format, "stereo", SOUND_RATE)
        frame.pts, packets = None, []
        for part in self.resamplers[kind].resample(frame):
            part.pts, part.time_base = self.samples, Fraction(1, SOUND_RATE)
            self.samples += part.samples
            packets += self.stream.encode(part)
        return packets


class _Picture:
    def __init__(self, copy: Any, source: Any, first: Any, table: Path) -> None:
        check_pixels((first.width, first.height))
        self.shape = {"width": first.width, "height": first.height, "format": first.format.name}
        rate = source.guessed_rate or 25
        self.step, self.last, self.shift = float(1 / rate), -float(1 / rate), 0.0
        quarters = round(-first.rotation / 90) % 4
        width, height = _size(first.width * (source.sample_aspect_ratio or 1), first.height)
        steps = [("bwdif", "mode=send_frame:deint=interlaced")] * first.interlaced_frame
        colours = hdr.Colours(first.color_primaries, first.color_trc)
        if not colours.is_srgb:
            _write_table(table, colours)
            steps += [("scale", f"{width}:{height}"), ("format", "gbrp"), ("lut3d", f"'{table}'")]
        steps += [("scale", f"{width}:{height}:out_color_matrix=bt709:out_range=tv")]
        steps += [("format", "yuv420p"), ("setsar", "1"), *TURNS.get(quarters, [])]
        self.graph: Any = av.filter.Graph()
        entry = self.graph.add_buffer(**self.shape, time_base=MILLISECOND)
        filters = [self.graph.add(name, values or None) for name, values in steps]
        self.graph.link_nodes(entry, *filters, self.graph.add("buffersink")).configure()
        self.stream = copy.add_stream("libvpx-vp9", rate, options=PICTURE_OPTIONS)
        context = self.stream.codec_context
        context.width, context.height = (height, width) if quarters % 2 else (width, height)
        context.pix_fmt, context.time_base, context.gop_size = "yuv420p", MILLISECOND, 120
        context.colorspace = context.color_primaries = context.color_trc = BT709

    def encode(self, frame: Any, seconds: float | None) -> list[Any]:
        """With no frame, return the last packets."""
        if frame is not None:
            frame = frame.reformat(**self.shape)  # A size can change along the way.
            frame.pts, frame.time_base = round(self._time(seconds) * 1000), MILLISECOND
        self.graph.push(frame)
        packets = []
        with suppress(av.BlockingIOError, av.EOFError):
            while ready := self.graph.pull():
                ready.pict_type = av.video.frame.PictureType.NONE
                packets += self.stream.encode(ready)
        return packets + (self.stream.encode(None) if frame is None else [])

    def _time(self, seconds: float | None) -> float:
        """Keep the source's timing wherever it runs forward."""
        following = self.last + self.step
        if seconds is not None:
            if not -LONGEST_STEP_BACK < seconds + self.shift - following < LONGEST_STEP_ON:
                self.shift = following - seconds
            if seconds + self.shift > max(self.last, 0) + 2 * MILLISECOND:
                following = seconds + self.shift
        self.last = max(following, self.last + 2 * MILLISECOND)
        return self.last


def _size(width: float, height: float) -> tuple[int, int]:
    """Fit into full HD, with the even sides that 4:2:0 needs."""
    scale = min(LONGEST_SIDE / max(width, height), SHORTEST_SIDE / min(width, height), 1)
    return max(round(width * scale / 2), 1) * 2, max(round(height * scale / 2), 1) * 2


def _write_table(path: Path, colours: hdr.Colours) -> None:
    """Write a .cube file that maps colours as the poster's are mapped."""
    levels = np.indices([TABLE_SIZE] * 3, dtype=np.uint8)[::-1] * (255 // (TABLE_SIZE - 1))
    grid = Image.fromarray(
        np.ascontiguousarray(levels.reshape(3, TABLE_SIZE, -1).transpose(1, 2, 0))
    )
    mapped = np.asarray(hdr.to_srgb(grid, colours)).reshape(-1, 3) / 255
    np.savetxt(path, mapped, "%.4f", header=f"LUT_3D_SIZE {TABLE_SIZE}", comments="")
