"""A video's poster frame and details, and a copy for playback that holds no location."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import av
import numpy as np
from av.bitstream import BitStreamFilterContext
from django.utils.translation import gettext as _

from apps.core.text import clean_line
from apps.files import motion, pictures
from apps.files.formats import DamagedError, Kind, NotAPictureError, Playback, Size
from apps.files.hdr import Colours
from apps.files.limits import check_pixels
from apps.files.media import Media, kind_of_file
from apps.files.pictures import Picture
from apps.files.text import text_of
from apps.files.video_tags import metadata_of

# Naming the demuxer keeps FFmpeg from taking a file for a playlist and opening what it lists.
DEMUXERS = {
    Kind.MP4: "mov", Kind.WEBM: "matroska", Kind.AVI: "avi", Kind.WMV: "asf", Kind.MPG: "mpeg",
    Kind.MTS: "mpegts",
}  # fmt: skip
MEDIA_TYPES = {
    Kind.MP4: "video/mp4", Kind.WEBM: "video/webm", Kind.AVI: "video/x-msvideo",
    Kind.WMV: "video/x-ms-wmv", Kind.MPG: "video/mpeg", Kind.MTS: "video/mp2t",
}  # fmt: skip
# The stricter container, which browsers prefer, comes first. It does not take every codec.
MUXERS = {Kind.MP4: ["mp4", "mov"], Kind.WEBM: ["webm", "mp4", "matroska"]}
# The sounds with which Chrome, Firefox and Safari all play each codec, if it has 8-bit 4:2:0.
PLAYABLE = {
    "h264": {"aac", "mp3"}, "vp8": {"opus", "vorbis"}, "vp9": {"opus", "vorbis", "aac"},
    "av1": {"opus", "vorbis", "aac"},
}  # fmt: skip
PLAYABLE_PIXELS = ("yuv420p", "yuvj420p")
INTERLACED_ORDERS = (2, 3, 4, 5)  # of FFmpeg's AVFieldOrder
# The codecs that may be copied, each with its units that can carry a camera's position.
# Motion JPEG is absent: every frame of it can hold EXIF.
PRIVATE_UNITS = {
    "h264": "6", "hevc": "39|40|62|63", "av1": "5", "vp8": "", "vp9": "", "mpeg4": "", "h263": "",
    "prores": "",
}  # fmt: skip
# A video's tags can be in any encoding. PyAV 19 keeps their bytes, and 18 has to be asked to.
UNDECODED_TAGS: dict[str, Any] = (
    {"metadata_errors": "surrogateescape"} if av.__version__.startswith("18.") else {}
)
START_CODE = b"\0\0\1"
HEVC_PARAMETER_SETS = (32, 33, 34)
POSTER_SECONDS = 1.0  # The very first frame is often black.
MOST_FRAMES_TO_POSTER = 120


def read_header(path: Path, kind: Kind) -> Media:
    """Read what the container says. Only a frame tells whether the size is to be turned."""
    with _reading(path, kind) as container:
        return _header(container, path, kind)


def decode_video(path: Path, kind: Kind, box: Size) -> tuple[Picture, Media]:
    """Return the poster, and what the file says about itself."""
    with _reading(path, kind) as container:
        header = _header(container, path, kind)
        return _poster(container, picture_stream(container), header.duration or 0, box), header


def playback_of_clip(path: Path) -> Playback:
    try:
        with open_moving(path) as clip:
            return _playback(clip, Kind.MP4)
    except (av.FFmpegError, NotAPictureError):
        return Playback.NONE  # The still is worth having without it.


def write_copy(path: Path, target: Path) -> bool:
    for muxer in MUXERS.get(kind_of_file(path), MUXERS[Kind.MP4]):
        options = {"movflags": "+faststart"} if muxer in MUXERS[Kind.MP4] else {}
        try:
            with open_moving(path) as source:
                if picture_stream(source).codec.canonical_name not in PRIVATE_UNITS:
                    return False
                with av.open(str(target), "w", format=muxer, options=options) as copy:
                    _copy_streams(source, copy)
        except (av.FFmpegError, ValueError):
            continue
        return True
    return False


def open_moving(path: Path) -> Any:
    """Open a video, or the clip inside a picture."""
    kind = kind_of_file(path)
    return _open(path, kind) if kind.is_video else _open(path, Kind.MP4, motion.clip_start(path))


def sound_streams(container: Any) -> list[Any]:
    """Return the one that is played, or none."""
    return [stream for stream in container.streams.audio if stream.codec_context][:1]


def _header(container: Any, path: Path, kind: Kind) -> Media:
    stream = picture_stream(container)
    size = round(stream.width * (stream.sample_aspect_ratio or 1)), stream.height
    check_pixels(size)
    tags = {
        name.lower(): text_of(value.encode(errors="surrogateescape"))
        for name, value in container.metadata.items()
    }
    is_quicktime = kind is Kind.MP4 and tags.get("major_brand", "qt").strip() == "qt"
    return Media(
        size,
        "video/quicktime" if is_quicktime else MEDIA_TYPES[kind],
        metadata_of(tags, path),
        [],
        duration=(container.duration or 0) / av.time_base,
        playback=_playback(container, kind),
        camera=clean_line(tags.get("com.apple.quicktime.model", "")),
        content_id=clean_line(tags.get("com.apple.quicktime.content.identifier", "")),
    )


def _playback(container: Any, kind: Kind) -> Playback:
    stream = picture_stream(container)
    codec, context = stream.codec.canonical_name, stream.codec_context
    if kind not in MUXERS or codec not in PRIVATE_UNITS:
        return Playback.WAITING
    sounds = {sound.codec.canonical_name for sound in sound_streams(container)}
    is_plain = context.pix_fmt in PLAYABLE_PIXELS and context.field_order not in INTERLACED_ORDERS
    is_playable = is_plain and codec in PLAYABLE and sounds <= PLAYABLE[codec]
    return Playback.COPY if is_playable else Playback.INTERIM


@contextmanager
def _reading(path: Path, kind: Kind) -> Iterator[Any]:
    try:
        with _open(path, kind) as container:
            yield container
    except av.FFmpegError as error:
        message = _("The video is damaged or cut short: %(cause)s")
        raise DamagedError(message % {"cause": error.strerror}) from error


def _open(path: Path, kind: Kind, start: int = 0) -> Any:
    name = f"subfile,,start,{start},end,0,,:{path.absolute()}" if start else str(path.absolute())
    return av.open(name, format=DEMUXERS[kind], options={"export_xmp": "1"}, **UNDECODED_TAGS)


def picture_stream(container: Any) -> Any:
    for stream in container.streams.video:
        if stream.codec_context and not stream.disposition & av.stream.Disposition.attached_pic:
            return stream
    raise NotAPictureError(_("The file holds no picture track that can be read."))


def _poster(container: Any, stream: Any, duration: float, box: Size) -> Picture:
    frame = None
    try:
        for number, frame in enumerate(container.decode(stream)):
            seconds = (frame.time or 0) - (container.start_time or 0) / av.time_base
            is_far_enough = seconds >= min(POSTER_SECONDS, (duration or 9) / 2)
            if is_far_enough or number == MOST_FRAMES_TO_POSTER:
                break
    except av.FFmpegError:
        if frame is None:
            raise
    if frame is None:
        raise DamagedError(_("The video has no frame that can be decoded."))
    width = max(round(frame.width * (stream.sample_aspect_ratio or 1)), 1)
    check_pixels((width, frame.height))
    image = frame.to_image(width=width, height=frame.height)
    image.info["colours"] = Colours(frame.color_primaries, frame.color_trc)
    clockwise = int(np.round(-frame.rotation / 90)) % 4 * 90
    return pictures.render(image, box, pictures.CLOCKWISE[clockwise])


def _copy_streams(source: Any, copy: Any) -> None:
    picture = picture_stream(source)
    sounds = sound_streams(source)
    streams = [picture, *sounds]
    copies = {each.index: copy.add_stream_from_template(each, opaque=True) for each in streams}
    codec = picture.codec.canonical_name
    units = PRIVATE_UNITS[codec]
    removing = f"filter_units=remove_types={units}" if units else "null"
    cleaner = BitStreamFilterContext(removing, picture, copies[picture.index])
    if codec == "hevc":
        copies[picture.index].codec_tag = "hvc1"  # Safari plays it under no other name.
        context = copies[picture.index].codec_context
        context.extradata = _only_parameter_sets(context.extradata)
    for packet in source.demux(picture, *sounds):
        if packet.size:
            index = packet.stream.index
            time_base = packet.time_base
            for clean in cleaner.filter(packet) if index == picture.index else [packet]:
                clean.time_base = time_base
                clean.stream = copies[index]
                copy.mux(clean)


def _only_parameter_sets(header: bytes) -> bytes:
    """HEVC also keeps messages in the stream's header, from which the filter removes nothing."""
    units = header.split(START_CODE)[1:]
    return b"".join(START_CODE + unit for unit in units if unit[0] >> 1 in HEVC_PARAMETER_SETS)
