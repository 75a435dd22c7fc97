"""Reading a picture or RAW file with its metadata, and saving what can be saved of a bad one."""

from pathlib import Path
from typing import NamedTuple

from django.utils.translation import gettext as _
from PIL import ImageFile

from apps.files import pictures
from apps.files.embedded import Embedded, find_xmp
from apps.files.formats import DamagedError, Kind, NotAPictureError, Size
from apps.files.metadata import Metadata
from apps.files.pictures import Picture


class Still(NamedTuple):
    picture: Picture
    metadata: Metadata
    note: str
    turn: int


def decode_still(path: Path, kind: Kind, box: Size, turn: int) -> Still:
    """Not for threads: Pillow's tolerance of damage is one switch for the whole process."""
    if kind in (Kind.RAW, Kind.TIFF):
        from apps.files import raw  # LibRaw is loaded only for the files that may need it.

        if kind is Kind.RAW or raw.is_raw(path):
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
        if image.format == "PNG":
            image.load()  # Its metadata may follow its pixels.
        embedded.add_picture(image)
        if image.format == "GIF":
            embedded.attempt(embedded.add_xmp, lambda: find_xmp(path))
        orientation = pictures.orientation_of(image)
        # Pillow has by now turned a TIFF, HEIF or AVIF, so a second turn cannot be ruled out.
        if orientation != 1 or image.format in ("TIFF", "HEIF", "AVIF"):
            turn = 0
        picture = pictures.render(image, box, pictures.CLOCKWISE[turn] if turn else orientation)
    return Still(picture, embedded.metadata(), embedded.note, turn)
