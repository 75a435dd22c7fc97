"""Reading a picture or RAW file with its metadata, and saving what can be saved of a bad one."""

from dataclasses import replace
from pathlib import Path

from django.utils.translation import gettext as _
from PIL import ExifTags, Image, ImageFile

from apps.core.text import clean_line
from apps.files import motion, pictures
from apps.files.embedded import Embedded, find_xmp
from apps.files.formats import RAW_TYPE, DamagedError, Kind, NotAPictureError, Playback, Size
from apps.files.media import Media
from apps.files.pictures import Picture


def read_header(path: Path, kind: Kind) -> Media:
    embedded = Embedded()
    if _is_raw(path, kind):
        from apps.files import raw

        return _media(raw.read_size(path, embedded), RAW_TYPE, embedded)
    with path.open("rb") as file, pictures.open_picture(file) as image:
        _collect_metadata(image, path, embedded)
        # Pillow gives a TIFF's size as displayed, and would decode it to tell its orientation.
        orientation = 1 if image.format == "TIFF" else pictures.orientation_of(image)
        size = pictures.turned(image.size, orientation)
        return _media(size, pictures.media_type_of(image), embedded, _playback(image, path))


def decode_still(path: Path, kind: Kind, box: Size, turn: int) -> tuple[Picture, Media]:
    """Not for threads: Pillow's tolerance of damage is one switch for the whole process."""
    if _is_raw(path, kind):
        from apps.files import raw

        embedded = Embedded()
        picture = raw.decode_raw(path, box, embedded)
        return picture, _media(picture.size, RAW_TYPE, embedded)
    try:
        ImageFile.LOAD_TRUNCATED_IMAGES = False
        return _decode(path, box, turn)
    except (DamagedError, NotAPictureError):
        ImageFile.LOAD_TRUNCATED_IMAGES = True
        picture, media = _decode(path, box, turn)
        if picture.pixels.getcolors(1):
            raise
        note = _("The file is damaged or ends early. This is what decodes.")
        return picture, replace(media, note=note)
    finally:
        ImageFile.LOAD_TRUNCATED_IMAGES = True


def _decode(path: Path, box: Size, turn: int) -> tuple[Picture, Media]:
    embedded = Embedded()
    with path.open("rb") as file, pictures.open_picture(file) as image:
        _collect_metadata(image, path, embedded)
        playback, orientation = _playback(image, path), pictures.orientation_of(image)
        # Pillow has by now turned a TIFF, HEIF or AVIF, so a second turn cannot be ruled out.
        if orientation != 1 or image.format in ("TIFF", "HEIF", "AVIF", "JXL"):
            turn = 0
        picture = pictures.render(image, box, pictures.CLOCKWISE[turn] if turn else orientation)
    return picture, replace(_media(picture.size, picture.media_type, embedded, playback), turn=turn)


def _media(
    size: Size, media_type: str, embedded: Embedded, playback: Playback = Playback.NONE
) -> Media:
    return Media(
        size,
        media_type,
        embedded.metadata(),
        [],
        embedded.note,
        playback=playback,
        camera=clean_line(str(embedded.exif.get(ExifTags.Base.Model) or "")),
        content_id=clean_line(motion.content_id_in(embedded.exif.get(ExifTags.Base.MakerNote))),
    )


def _playback(image: Image.Image, path: Path) -> Playback:
    can_hold_clip = image.format in ("JPEG", "MPO", "HEIF", "AVIF")
    if not (can_hold_clip and motion.clip_start(path, image.info.get("xmp") or b"")):
        return Playback.NONE
    from apps.files import videos

    return videos.playback_of_clip(path)


def _collect_metadata(image: Image.Image, path: Path, embedded: Embedded) -> None:
    if image.format == "PNG" and _has_text_after_pixels(path):
        image.load()
    elif image.format == "PNG" and "Raw profile type exif" not in image.info:
        image.info.setdefault("exif", b"")  # Pillow would decode it to look for one.
    embedded.add_picture(image)
    if image.format == "GIF":
        embedded.attempt(embedded.add_xmp, lambda: find_xmp(path))


def _has_text_after_pixels(png: Path) -> bool:
    with png.open("rb") as file:
        file.seek(8)
        is_past_pixels = False
        while len(start := file.read(8)) == 8:
            is_past_pixels |= start[4:] == b"IDAT"
            if is_past_pixels and start[4:] in (b"eXIf", b"iTXt", b"tEXt", b"zTXt"):
                return True
            file.seek(int.from_bytes(start[:4], "big") + 4, 1)
    return False


def _is_raw(path: Path, kind: Kind) -> bool:
    if kind is not Kind.TIFF:
        return kind is Kind.RAW
    from apps.files import raw  # LibRaw is loaded only for the files that may need it.

    return raw.is_raw(path)
