"""Everything that the site needs from one picture, RAW or video file, in one reading."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from django.utils.translation import gettext as _

from apps.files.formats import HEAD_BYTES, Kind, NotAPictureError, Playback, Size, kind_of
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
    playback: Playback = Playback.NONE
    camera: str = ""  # the model, as the file spells it
    content_id: str = ""  # what Apple writes into both files of a Live Photo


def read_media(path: Path, boxes: Sequence[Size], turn: int = 0) -> Media:
    """Read a file, or refuse it. Call this through `isolation.run`.

    `boxes` come largest first. `turn` applies only to a picture with no turn of its own.
    """
    # Imported here, so that only the decoding processes pay for the codecs that they use.
    from apps.files.pictures import to_jpeg

    kind = kind_of_file(path)
    if kind.is_video:
        from apps.files.videos import decode_video

        picture, media = decode_video(path, kind, boxes[0])
    else:
        from apps.files.stills import decode_still

        picture, media = decode_still(path, kind, boxes[0], turn)
    return replace(media, size=picture.size, jpegs=[to_jpeg(picture.pixels, box) for box in boxes])


def read_header(path: Path) -> Media:
    """Read a file's size and metadata but no pixels, or refuse it. Call it as `read_media`."""
    kind = kind_of_file(path)
    if kind.is_video:
        from apps.files import videos

        return videos.read_header(path, kind)
    from apps.files import stills

    return stills.read_header(path, kind)


def write_playback(path: Path, target: Path) -> bool:
    """Copy a video's or clip's picture and sound, and nothing else. Return whether it worked."""
    from apps.files import videos

    return videos.write_copy(path, target)


def convert_video(path: Path, target: Path) -> None:
    from apps.files import converting

    converting.convert(path, target)


def kind_of_file(path: Path) -> Kind:
    with path.open("rb") as file:
        kind = kind_of(file.read(HEAD_BYTES))
    if kind is None:
        pictures = "JPEG, PNG, WebP, GIF, TIFF, AVIF, HEIC, JPEG XL, BMP, PSD, camera RAW"
        videos = "MP4, MOV, WebM, MKV, MTS, AVI, MPG, WMV"
        message = _("This is not a readable picture (%(pictures)s) or video (%(videos)s).")
        raise NotAPictureError(message % {"pictures": pictures, "videos": videos})
    return kind
