"""What a picture file says about itself."""

from dataclasses import dataclass
from datetime import datetime
from typing import IO

from PIL import ExifTags

from apps.files.pictures import open_picture


@dataclass(frozen=True)
class Metadata:
    taken: datetime | None = None  # the camera's clock, with no time zone


def read_metadata(file: IO[bytes]) -> Metadata:
    with open_picture(file) as image:
        exif = image.getexif().get_ifd(ExifTags.IFD.Exif)
    dates = (ExifTags.Base.DateTimeOriginal, ExifTags.Base.DateTimeDigitized)
    return Metadata(taken=next(filter(None, (_clock_time(exif.get(tag)) for tag in dates)), None))


def _clock_time(text: object) -> datetime | None:
    try:
        return datetime.strptime(str(text)[:19], "%Y:%m:%d %H:%M:%S")
    except ValueError:
        return None
