"""The metadata inside a picture: XMP first, then IPTC, then EXIF and the fields of Windows."""

import io
import mmap
import re
import struct
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from django.utils.translation import gettext as _
from PIL import ExifTags, Image
from PIL.TiffImagePlugin import ImageFileDirectory_v1, TiffImageFile

from apps.files.cameras import camera_of, exposure_of, known
from apps.files.dates import first_time
from apps.files.metadata import Metadata, stars
from apps.files.places import place_of, position_of
from apps.files.text import text_of
from apps.files.xmp import MAX_XMP_BYTES, Xmp

Tag, GPS = ExifTags.Base, ExifTags.GPS
Part = TypeVar("Part")

IPTC_RESOURCE = 0x0404
IPTC_KEYWORD_BYTES = 64
EXTENDED_XMP = b"http://ns.adobe.com/xmp/extension/\0"
# Cameras that write their own name where the caption belongs.
_NO_CAPTION = re.compile(r"(?i)[\w ]*digital camera|sony dsc|default|dcim[\\/].*|oplus_\d+")


class Embedded:
    """Collects a file's blocks of metadata. A damaged block costs only what is in it."""

    def __init__(self) -> None:
        self.xmp = Xmp()
        self.iptc: dict[int, list[str]] = defaultdict(list)
        self.exif: dict[int, Any] = {}
        self.gps: dict[int, Any] = {}
        self.note = ""

    def add_picture(self, image: Image.Image) -> None:
        self.attempt(self.add_exif, image.getexif)
        if isinstance(image, TiffImageFile) or self.exif.keys() & {Tag.IPTCNAA, Tag.XMLPacket}:
            self.attempt(self.add_tiff, lambda: _tiff_directory(image))
        self.attempt(self.add_xmp, lambda: image.info.get("xmp") or _raw_profile(image, "xmp"))
        self.attempt(self.add_xmp, lambda: _extended_xmp(image))
        self.attempt(self.add_iptc, lambda: image.info.get("photoshop", {}).get(IPTC_RESOURCE))
        self.attempt(self.add_iptc, lambda: _raw_profile(image, "iptc"))

    def attempt(self, add: Callable[[Part], None], read: Callable[[], Part | None]) -> None:
        try:
            if part := read():
                add(part)
        except Exception:  # Parsers of camera data fail in every way there is.
            self.note = _("Part of the file's metadata is damaged and was not read.")

    def add_xmp(self, packet: bytes | str) -> None:
        self.xmp.add(packet.encode() if isinstance(packet, str) else packet)

    def add_exif(self, exif: Image.Exif) -> None:
        self.exif = dict(exif) | self.exif
        self.exif = exif.get_ifd(ExifTags.IFD.Exif) | self.exif
        self.gps = self.gps or exif.get_ifd(ExifTags.IFD.GPSInfo)

    def add_tiff(self, directory: ImageFileDirectory_v1) -> None:
        """A TIFF keeps IPTC and XMP among its tags, often typed as numbers, so take their bytes."""
        self.attempt(self.add_iptc, lambda: directory.tagdata.get(Tag.IPTCNAA))
        self.attempt(self.add_xmp, lambda: directory.tagdata.get(Tag.XMLPacket))

    def add_iptc(self, block: bytes) -> None:
        for number, value in _iptc_fields(block):
            self.iptc[number].append(text_of(value).replace("\0", "").strip())

    def metadata(self) -> Metadata:
        xmp = self.xmp.metadata()
        iptc = self._from_iptc(self.xmp.flat_keywords) if self.iptc else Metadata()
        taken = first_time(self._exif_text(Tag.DateTimeOriginal), *self.xmp.dates, iptc.taken)
        taken = taken or first_time(self._exif_text(Tag.DateTimeDigitized), self.xmp.created)
        sources = [xmp, iptc, *([self._from_exif(), self._from_windows()] if self.exif else [])]
        captions = (source.description for source in sources)
        caption = next((text for text in captions if text and not _NO_CAPTION.fullmatch(text)), "")
        # The camera's own record is the fuller one. XMP often repeats only a part of it.
        merged = Metadata.merged(self._from_camera(), *sources)
        return replace(merged, description=caption, taken=self.xmp.refined(taken))

    def _from_iptc(self, in_xmp: list[str]) -> Metadata:
        def first(number: int) -> str:
            return next(iter(self.iptc[number]), "")

        # IPTC cuts a long keyword short, and XMP then holds the whole of it.
        cut = {text_of(word.encode()[:IPTC_KEYWORD_BYTES]).strip() for word in in_xmp}
        day = re.sub(r"^(\d{4})(\d\d)(\d\d)", r"\1-\2-\3", first(55))
        time = re.sub(r"^(\d\d)(\d\d)(\d\d)", r"\1:\2:\3", first(60))
        return Metadata(
            title=first(5),
            description=first(120),
            taken=first_time(f"{day} {time}"),
            creator="; ".join(self.iptc[80]),
            copyright=first(116),
            headline=first(105),
            place=place_of(map(first, (92, 90, 95, 101))),
            keywords=[word for word in self.iptc[25] if word not in cut],
        )

    def _from_exif(self) -> Metadata:
        caption = self._exif_text(Tag.ImageDescription)
        return Metadata(
            # Windows copies its title there.
            description="" if caption == self._windows_text(Tag.XPTitle) else caption,
            creator=self._exif_text(Tag.Artist),
            copyright=self._exif_text(Tag.Copyright),
            rating=stars(self.exif.get(Tag.Rating)),
        )

    def _from_camera(self) -> Metadata:
        settings = Tag.ExposureTime, Tag.FNumber, Tag.ISOSpeedRatings, Tag.FocalLength
        north = _degrees(self.gps.get(GPS.GPSLatitude), self.gps.get(GPS.GPSLatitudeRef))
        east = _degrees(self.gps.get(GPS.GPSLongitude), self.gps.get(GPS.GPSLongitudeRef))
        return Metadata(
            coordinates=position_of(north, east),
            camera=camera_of(self._exif_text(Tag.Make), self._exif_text(Tag.Model)),
            lens=known(self._exif_text(Tag.LensModel)),
            exposure=exposure_of(*map(self.exif.get, settings)),
        )

    def _from_windows(self) -> Metadata:
        keywords = map(str.strip, self._windows_text(Tag.XPKeywords).split(";"))
        return Metadata(
            title=self._windows_text(Tag.XPTitle),
            description=self._windows_text(Tag.XPComment) or self._windows_text(Tag.XPSubject),
            creator=self._windows_text(Tag.XPAuthor),
            keywords=list(filter(None, keywords)),
        )

    def _exif_text(self, tag: int) -> str:
        return text_of(self._exif_bytes(tag)).replace("\0", " ").strip()

    def _windows_text(self, tag: int) -> str:
        return self._exif_bytes(tag).decode("utf-16-le", "ignore").partition("\0")[0].strip()

    def _exif_bytes(self, tag: int) -> bytes:
        value = self.exif.get(tag)
        if isinstance(value, str):
            return value.encode("latin-1", "replace")  # Pillow decodes all EXIF text so.
        return value if isinstance(value, bytes) else b""


def find_xmp(path: Path) -> bytes:
    """Search a file for its XMP packet, for formats whose decoder does not hand it over."""
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        start = data.find(b"<x:xmpmeta")
        end = data.find(b"</x:xmpmeta>", start, start + MAX_XMP_BYTES) if start >= 0 else -1
        return data[start:end] + b"</x:xmpmeta>" if end >= 0 else b""


def directory_in(tiff: bytes) -> ImageFileDirectory_v1:
    """Return the first directory of a TIFF structure."""
    directory, file = ImageFileDirectory_v1(tiff[:8]), io.BytesIO(tiff)
    file.seek(directory.next)
    directory.load(file)
    return directory


def _degrees(parts: Any, hemisphere: Any) -> float | None:
    """Take degrees, minutes and seconds. Some cameras write 0/0 for the last."""
    try:
        whole, *rest = map(float, parts if isinstance(parts, tuple) else [parts])
    except (TypeError, ValueError):
        return None
    size = abs(whole) + sum(part / 60**at for at, part in enumerate(rest[:2], 1) if part > 0)
    mark = hemisphere.decode("latin-1") if isinstance(hemisphere, bytes) else str(hemisphere)
    return -size if whole < 0 or mark[:1].upper() in ("S", "W") else size


def _tiff_directory(image: Image.Image) -> ImageFileDirectory_v1 | None:
    if isinstance(image, TiffImageFile):
        return image.tag
    block = (image.info.get("exif") or b"").removeprefix(b"Exif\0\0")
    return directory_in(block) if block else None


def _iptc_fields(block: bytes) -> Iterator[tuple[int, bytes]]:
    """Yield the fields of record 2, which describes the picture."""
    first = re.search(rb"\x1c[\x01\x02]", block)
    at = first.start() if first else len(block)
    while at + 5 <= len(block) and block[at] == 0x1C:
        record, number, length = struct.unpack_from(">BBH", block, at + 1)
        at += 5 + length
        if record == 2:
            yield number, block[at - length : at]


def _raw_profile(image: Image.Image, name: str) -> bytes:
    """ImageMagick and GIMP keep a PNG's metadata as a name, a length and hexadecimal digits."""
    profile = image.info.get(f"Raw profile type {name}")
    return bytes.fromhex("".join(profile.split()[2:])) if profile else b""


def _extended_xmp(image: Image.Image) -> bytes:
    """XMP past 64 kB goes on in further JPEG segments, each after a digest, size and offset."""
    segments = [data for _name, data in getattr(image, "applist", [])]
    parts = [data[len(EXTENDED_XMP) + 36 :] for data in segments if data.startswith(EXTENDED_XMP)]
    return b"".join(part[4:] for part in sorted(parts))
