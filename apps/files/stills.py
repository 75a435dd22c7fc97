"""Reading a picture or RAW file with its metadata, and saving what can be saved of a bad one."""

from pathlib import Path
from typing import NamedTuple

from django.utils.translation import gettext as _
from PIL import Image, ImageFile

from apps.files import pictures
from apps.files.embedded import Embedded, find_xmp
from apps.files.formats import DamagedError, Kind, NotAPictureError, Size
from apps.files.media import Media
from apps.files.metadata import Metadata
from apps.files.pictures import Picture


class Still(NamedTuple):
    picture: Picture
    metadata: Metadata
    note: str
    turn: int


def read_header(path: Path, kind: Kind) -> Media:
    embedded = Embedded()
    if _is_raw(path, kind):
        from apps.files import raw

        size, media_type = raw.read_size(path, embedded), raw.MEDIA_TYPE
    else:
        with path.open("rb") as file, pictures.open_picture(file) as image:
            _collect_metadata(image, path, embedded)
            # Pillow gives a TIFF's size as displayed, and would decode it to tell its orientation.
            orientation = 1 if image.format == "TIFF" else pictures.orientation_of(image)
            size = pictures.turned(image.size, orientation)
            media_type = pictures.media_type_of(image)
    return Media(size, media_type, embedded.metadata(), [], embedded.note)


def decode_still(path: Path, kind: Kind, box: Size, turn: int) -> Still:
    """Not for threads: Pillow's tolerance of damage is one switch for the whole process."""
    if _is_raw(path, kind):
        from apps.files import raw

        embedded = Embedded()
        picture = raw.decode_raw(path, box, embedded)
        return Still(picture, embedded.metadata(), embedded.note, 0)
    try:
        ImageFile.LOAD_TRUNCATED_IMAGES = False
        return _decode(path, box, turn)
    except (DamagedError, NotAPictureError):
        ImageFile.LOAD_TRUNCATED_IMAGES = True
        still = _decode(path, box, turn)
        if still.picture.pixels.getcolors(1):
            raise
        return still._replace(note=_("The file is damaged or ends early. This is what decodes."))
    finally:
        ImageFile.LOAD_TRUNCATED_IMAGES = True


def _decode(path: Path, box: Size, turn: int) -> Still:
    embedded = Embedded()
    with path.open("rb") as file, pictures.open_picture(file) as image:
        _collect_metadata(image, path, embedded)
        orientation = pictures.orientation_of(image)
        # Pillow has by now turned a TIFF, HEIF or AVIF, so a second turn cannot be ruled out.
        if orientation != 1 or image.format in ("TIFF", "HEIF", "AVIF"):
            turn = 0
        picture = pictures.render(image, box, pictures.CLOCKWISE[turn] if turn else orientation)
    return Still(picture, embedded.metadata(), embedded.note, turn)


def _collect_metadata(image: Image.Image, path: Path, embedded: Embedded) -> None:
    if image.format == "PNG":
        image.load()  # Its metadata may follow its pixels.
    embedded.add_picture(image)
    if image.format == "GIF":
        embedded.attempt(embedded.add_xmp, lambda: find_xmp(path))


def _is_raw(path: Path, kind: Kind) -> bool:
    if kind is not Kind.TIFF:
        return kind is Kind.RAW
    from apps.files import raw  # LibRaw is loaded only for the files that may need it.

    return raw.is_raw(path)
