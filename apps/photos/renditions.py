"""A photo's files: the original, stored under its hash, and the smaller pictures made from it."""

from enum import Enum
from typing import IO

from django.core.files import File
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from apps.files import pictures


class Rendition(Enum):
    """The box that each must fit. Renditions are sRGB JPEGs with no camera or location data."""

    THUMBNAIL = (960, 480)
    PREVIEW = (2048, 2048)

    def path(self, sha256: str) -> str:
        return f"renditions/{sha256[:2]}/{sha256}-{self.name.lower()}.jpg"


def original_path(sha256: str) -> str:
    return f"originals/{sha256[:2]}/{sha256}"


def store_original(sha256: str, file: IO[bytes]) -> None:
    if not default_storage.exists(original_path(sha256)):
        default_storage.save(original_path(sha256), File(file))


def store_renditions(sha256: str, file: IO[bytes]) -> pictures.Picture:
    picture = pictures.decode(file, Rendition.PREVIEW.value)
    for rendition in Rendition:
        encoded = pictures.to_jpeg(picture.pixels, rendition.value)
        default_storage.save(rendition.path(sha256), ContentFile(encoded))
    return picture


def open_rendition(sha256: str, rendition: Rendition) -> File:
    """Open a rendition, making it again from the original if it has gone missing."""
    if not default_storage.exists(rendition.path(sha256)):
        with default_storage.open(original_path(sha256)) as original:
            store_renditions(sha256, original)
    return default_storage.open(rendition.path(sha256))


def delete_files(sha256: str) -> None:
    for path in (original_path(sha256), *(rendition.path(sha256) for rendition in Rendition)):
        default_storage.delete(path)
