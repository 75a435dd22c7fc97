"""Photoshop files for Pillow, whose own reader takes neither 16 bits nor the metadata.

What is shown is the flattened picture that Photoshop saves after the layers.
"""

import struct
from collections.abc import Iterator
from typing import IO, Any, cast

import numpy as np
from PIL import Image, ImageFile

FORMAT = "PHOTOSHOP"
# Channels past these are transparency, which the picture has on white already, or selections.
MODES = {0: "1", 1: "L", 2: "P", 3: "RGB", 4: "CMYK", 7: "L", 8: "L", 9: "LAB"}
RESOURCES = {1039: "icc_profile", 1058: "exif", 1060: "xmp"}
RAW, PACKED = 0, 1


class PhotoshopFile(ImageFile.ImageFile):
    """Pillow's guide to plugins asks for the private names."""

    format = FORMAT

    def _open(self) -> None:
        self.file = cast(IO[bytes], self.fp)
        self.channels, height, width, self.bits, mode = struct.unpack(
            ">12xHIIHH", self.file.read(26)
        )
        self._size, self._mode, self.is_decoded = (width, height), MODES[mode], False
        self.colour_table, resources = self._section(), dict(_resources(self._section()))
        self.file.seek(int.from_bytes(self.file.read(4), "big"), 1)  # the layers
        self.start = self.file.tell()
        self.info["photoshop"] = resources
        self.info |= {name: resources[key] for key, name in RESOURCES.items() if key in resources}

    def load(self) -> Any:
        if not self.is_decoded:
            picture = self._decoded()
            self.im, self._mode, self.is_decoded = picture.im, picture.mode, True
        return Image.Image.load(self)

    def _section(self) -> bytes:
        return bytes(self.file.read(int.from_bytes(self.file.read(4), "big")))

    def _decoded(self) -> Image.Image:
        self.file.seek(self.start)
        compression, bands = int.from_bytes(self.file.read(2), "big"), Image.getmodebands(self.mode)
        if compression not in (RAW, PACKED):
            raise ValueError("its compression is not known")
        row_bytes = (self.width * self.bits + 7) // 8
        lengths = np.full((self.channels, 1), row_bytes * self.height)
        if compression == PACKED:
            table = self.file.read(2 * self.channels * self.height)
            lengths = np.frombuffer(table, ">u2").reshape(self.channels, self.height)
        decoder, shape = ["raw", "packbits"][compression], (row_bytes, self.height)
        planes = [
            self._levels(Image.frombytes("L", shape, self.file.read(int(length)), decoder, "L"))
            for length in lengths.sum(axis=1)[:bands]
        ]
        if self.mode == "P":
            colours = np.frombuffer(self.colour_table, np.uint8).reshape(3, -1).T
            return Image.fromarray(colours[planes[0]])
        if self.mode in ("1", "CMYK"):  # Both count ink where the others count light.
            planes = [~plane for plane in planes]
        return Image.merge(self.mode.replace("1", "L"), list(map(Image.fromarray, planes)))

    def _levels(self, rows: Image.Image) -> np.ndarray:
        data = np.asarray(rows)
        if self.bits == 1:
            return np.unpackbits(data, axis=1)[:, : self.width] * 255
        if self.bits == 32:  # linear light
            self.info.pop("icc_profile", None)
            return (255 * np.nan_to_num(data.view(">f4")).clip(0, 1) ** (1 / 2.2)).astype(np.uint8)
        return np.ascontiguousarray(data[:, :: self.bits // 8])


def _resources(data: bytes) -> Iterator[tuple[int, bytes]]:
    at = 0
    while at + 12 <= len(data):
        key, name_length = struct.unpack_from(">HB", data, at + 4)
        at += 6 + (name_length + 2) // 2 * 2 + 4
        length = int.from_bytes(data[at - 4 : at], "big")
        yield key, data[at : at + length]
        at += length + length % 2


Image.register_open(FORMAT, PhotoshopFile, lambda start: start.startswith(b"8BPS\0\1"))
Image.register_mime(FORMAT, "image/vnd.adobe.photoshop")
