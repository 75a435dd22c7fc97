"""Everything that the site needs from one picture, RAW or video file, in one reading."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from django.utils.translation import gettext as _

from apps.files.formats import HEAD_BYTES, Kind, NotAPictureError, Size, kind_of
from apps.files.metadata import Metadata


@dataclass(frozen=True)
class Media:
    size: Size  # as displayed
    media_type: str
    metadata: Metadata
    jpegs: list[bytes]  # one for each box asked for
    note: str = ""  # what is amiss with a file that could still be read
    turn: int = 0  # degrees clockwise that were applied on request
    duration: float | None = None  # seconds, for a video
    has_playback: bool = False


def read_media(
    path: Path, boxes: Sequence[Size], turn: int = 0, playback: Path | None = None
) -> Media:
    """Read a file, or refuse it. Call this through `isolation.run`.

    `boxes` come largest first. `turn` applies only to a picture with no turn of its own. A
    video's clean copy is written to `playback`.
    """
    # Imported here, so that only the decoding processes pay for the codecs that they use.
    from apps.files.pictures import to_jpeg

    kind = _kind_of_file(path)
    if kind in (Kind.MP4, Kind.WEBM):
        from apps.files.videos import decode_video, write_playback

        picture, metadata, duration = decode_video(path, kind, boxes[0])
        has_playback = playback is not None and write_playback(path, kind, playback)
        note = "" if has_playback or not playback else _("This video cannot be played on the site.")
        turn = 0
    else:
        from apps.files.stills import decode_still

        picture, metadata, note, turn = decode_still(path, kind, boxes[0], turn)
        duration, has_playback = None, False
    jpegs = [to_jpeg(picture.pixels, box) for box in boxes]
    size, media_type = picture.size, picture.media_type
    return Media(size, media_type, metadata, jpegs, note, turn, duration, has_playback)


def read_header(path: Path) -> Media:
    """Read a file's size and metadata but no pixels, or refuse it. Call it as `read_media`."""
    kind = _kind_of_file(path)
    if kind in (Kind.MP4, Kind.WEBM):
        from apps.files import videos

        return videos.read_header(path, kind)
    from apps.files import stills

    return stills.read_header(path, kind)


def _kind_of_file(path: Path) -> Kind:
    with path.open("rb") as file:
        kind = kind_of(file.read(HEAD_BYTES))
    if kind is None:
        pictures = "JPEG, PNG, WebP, GIF, TIFF, AVIF, HEIC, camera RAW"
        message = _("This is not a readable picture (%s) or video (MP4, MOV, WebM).")
        raise NotAPictureError(message % pictures)
    return kind
