"""A video's poster frame and details, and a copy for playback that holds no location."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import av
import numpy as np
from av.bitstream import BitStreamFilterContext
from django.utils.translation import gettext as _

from apps.files import pictures
from apps.files.formats import DamagedError, Kind, NotAPictureError, Size
from apps.files.hdr import Colours
from apps.files.limits import check_pixels
from apps.files.media import Media
from apps.files.metadata import Metadata
from apps.files.pictures import Picture
from apps.files.text import text_of
from apps.files.video_tags import metadata_of

# Naming the demuxer keeps FFmpeg from taking a file for a playlist and opening what it lists.
DEMUXERS = {Kind.MP4: "mov", Kind.WEBM: "matroska"}
MUXERS = {Kind.MP4: ["mp4", "mov"], Kind.WEBM: ["webm", "matroska"]}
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
        return _header(container, kind)


def decode_video(path: Path, kind: Kind, box: Size) -> tuple[Picture, Metadata, float]:
    """Return the poster, what the file says about itself, and its length in seconds."""
    with _reading(path, kind) as container:
        header = _header(container, kind)
        duration = header.duration or 0
        poster = _poster(container, _picture_stream(container), duration, box)
    return replace(poster, media_type=header.media_type), header.metadata, duration


def write_playback(path: Path, kind: Kind, target: Path) -> bool:
    """Copy the picture and sound, and nothing else, without encoding. Return whether it worked."""
    for muxer in MUXERS[kind]:
        options = {"movflags": "+faststart"} if kind is Kind.MP4 else {}
        try:
            with _open(path, kind) as source:
                if _picture_stream(source).codec.canonical_name not in PRIVATE_UNITS:
                    return False
                with av.open(str(target), "w", format=muxer, options=options) as copy:
                    _copy_streams(source, copy)
        except (av.FFmpegError, ValueError):
            continue  # The stricter container, which browsers prefer, does not take every codec.
        return True
    return False


def _header(container: Any, kind: Kind) -> Media:
    stream = _picture_stream(container)
    check_pixels(size := (stream.width, stream.height))
    tags = {
        name.lower(): text_of(value.encode(errors="surrogateescape"))
        for name, value in container.metadata.items()
    }
    media_type = "video/quicktime" if tags.get("major_brand", "qt").strip() == "qt" else "video/mp4"
    media_type = "video/webm" if kind is Kind.WEBM else media_type
    duration = (container.duration or 0) / av.time_base
    is_copied = stream.codec.canonical_name in PRIVATE_UNITS
    return Media(size, media_type, metadata_of(tags), [], duration=duration, has_playback=is_copied)


@contextmanager
def _reading(path: Path, kind: Kind) -> Iterator[Any]:
    try:
        with _open(path, kind) as container:
            yield container
    except av.FFmpegError as error:
        message = _("The video is damaged or cut short: %(cause)s")
        raise DamagedError(message % {"cause": error.strerror}) from error


def _open(path: Path, kind: Kind) -> Any:
    options = {"export_xmp": "1"}
    return av.open(str(path.absolute()), format=DEMUXERS[kind], options=options, **UNDECODED_TAGS)


def _picture_stream(container: Any) -> Any:
    for stream in container.streams.video:
        if stream.codec_context and not stream.disposition & av.stream.Disposition.attached_pic:
            return stream
    raise NotAPictureError(_("The file holds no picture track that can be read."))


def _poster(container: Any, stream: Any, duration: float, box: Size) -> Picture:
    frame = None
    try:
        for number, frame in enumerate(container.decode(stream)):
            is_far_enough = (frame.time or 0) >= min(POSTER_SECONDS, (duration or 9) / 2)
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
    picture = _picture_stream(source)
    sounds = [stream for stream in source.streams.audio if stream.codec_context][:1]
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
