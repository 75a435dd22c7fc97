"""JPEG XL for Pillow. imagecodecs gives only the pixels, so the header is read here (ISO 18181)."""

import io
import struct
from collections.abc import Iterator
from contextlib import suppress
from typing import IO, Any, cast

import numpy as np
from PIL import Image, ImageFile

from apps.files.hdr import Colours

FORMAT = "JXL"
CODESTREAM, CONTAINER = b"\xff\x0a", b"\0\0\0\x0cJXL \r\n\x87\n"
HEADER_BYTES, MOST_BOX_BYTES = 128, 20 * 2**20
RATIOS = [(1, 1), (12, 10), (4, 3), (3, 2), (16, 9), (5, 4), (2, 1)]
CUSTOM, GREY, P3 = 2, 1, 11


class JpegXlFile(ImageFile.ImageFile):
    """Its size and pixels are upright. Pillow's guide to plugins asks for the private names."""

    format = FORMAT

    def _open(self) -> None:
        self.file = cast(IO[bytes], self.fp)
        boxes: dict[bytes, bytes] = {}
        for name, content in _boxes(self.file):
            boxes.setdefault(name, content)
        start = boxes.get(b"jxlc") or boxes.get(b"jxlp", b"")[4:]
        if not start.startswith(CODESTREAM):
            raise SyntaxError("no codestream")
        self.header = _Header(start[2:])
        self._size, self._mode = self.header.size, "RGB"
        self.has_jpeg, self.is_decoded = b"jbrd" in boxes, False
        self.info |= {"colours": self.header.colours, "xmp": boxes.get(b"xml ", b"")}
        if exif := boxes.get(b"Exif"):
            self.info["exif"] = exif[4 + int.from_bytes(exif[:4], "big") :]

    def load(self) -> Any:
        if not self.is_decoded:
            picture = self._decoded()
            self.im, self._mode, self.is_decoded = picture.im, picture.mode, True
        return Image.Image.load(self)

    def _decoded(self) -> Image.Image:
        import imagecodecs

        self.file.seek(0)
        data = self.file.read()
        if self.has_jpeg and self.header.has_profile:
            # Only the JPEG that it was packed from gives that up, and an edit can have spoilt it.
            with suppress(RuntimeError):
                jpeg = io.BytesIO(imagecodecs.jpegxl_decode_jpeg(data, numthreads=1))
                self.info["icc_profile"] = Image.open(jpeg, formats=["JPEG"]).info.get(
                    "icc_profile"
                )
        levels = np.asarray(imagecodecs.jpegxl_decode(data, index=0))
        levels = levels.reshape(self.height, self.width, -1)[..., :4]
        if levels.dtype != np.uint8 or self.header.bits < 8:
            white = 1 if levels.dtype.kind == "f" else 2**self.header.bits - 1
            levels = (levels * np.float32(255 / white)).round().clip(0, 255).astype(np.uint8)
        return Image.fromarray(levels[..., 0] if levels.shape[2] == 1 else levels)


def _boxes(file: IO[bytes]) -> Iterator[tuple[bytes, bytes]]:
    """Yield the boxes of metadata whole, and the start of each other one."""
    if (start := file.read(HEADER_BYTES)).startswith(CODESTREAM):
        yield b"jxlc", start
        return
    at, end = 0, file.seek(0, 2)
    while at + 8 <= end:
        file.seek(at)
        size, name = struct.unpack(">I4s", file.read(8))
        size = int.from_bytes(file.read(8), "big") if size == 1 else size or end - at
        if (left := at + size - file.tell()) < 0:
            return
        is_whole = name in (b"Exif", b"xml ", b"brob")
        content = file.read(min(left, MOST_BOX_BYTES if is_whole else HEADER_BYTES))
        if name == b"brob" and content[:4] in (b"Exif", b"xml "):
            import imagecodecs

            name, content = content[:4], bytes(imagecodecs.brotli_decode(content[4:]))
        yield name, content
        at += size


class _Header:
    has_profile = False

    def __init__(self, data: bytes) -> None:
        self._rest = int.from_bytes(data, "little")
        self.size, self.bits, self.colours = self._size(), 8, Colours()
        if self._take(1):  # All else is as usual.
            return
        if self._take(1):
            is_on_its_side = self._take(3) + 1 > 4
            self.size = (self.size[1], self.size[0]) if is_on_its_side else self.size
            self._skip_extras()
        is_float = self._take(1)
        self.bits = self._one_of((8, 0), (10, 0), (12, 0), (1, 6))
        self._take(4 * is_float + 1)
        channels = self._one_of((0, 0), (1, 0), (2, 4), (1, 12))
        # Past a channel that is not plain transparency, the colours are taken to be sRGB.
        if all(self._take(1) for _each in range(channels)):
            self._take(1)
            self._read_colours()

    def _size(self) -> tuple[int, int]:
        is_small = self._take(1)

        def side() -> int:
            large = (1, 9), (1, 13), (1, 18), (1, 30)
            return 8 * (self._take(5) + 1) if is_small else self._one_of(*large)

        height, ratio = side(), self._take(3)
        return height * RATIOS[ratio - 1][0] // RATIOS[ratio - 1][1] if ratio else side(), height

    def _skip_extras(self) -> None:
        if self._take(1):  # a size for display
            self._size()
        if self._take(1):  # a preview's size
            in_eighths = (16, 0), (32, 0), (1, 5), (33, 9)
            side = in_eighths if self._take(1) else ((1, 6), (65, 8), (321, 10), (1345, 12))
            self._one_of(*side)
            if not self._take(3):
                self._one_of(*side)
        if self._take(1):  # an animation's rate and loops
            self._one_of((100, 0), (1000, 0), (1, 10), (1, 30))
            self._one_of((1, 0), (1001, 0), (1, 8), (1, 10))
            self._one_of((0, 0), (0, 3), (0, 16), (0, 32))
            self._take(1)

    def _read_colours(self) -> None:
        is_srgb = self._take(1)
        self.has_profile = not is_srgb and bool(self._take(1))
        if is_srgb or self.has_profile:
            return
        space, white = self._code(), self._code()
        if space > GREY or white == CUSTOM:
            return
        primaries = 1 if space == GREY else self._code()
        if primaries != CUSTOM and not self._take(1):
            self.colours = Colours(12 if primaries == P3 else primaries, self._code())

    def _code(self) -> int:
        return self._one_of((0, 0), (1, 0), (2, 4), (18, 6))

    def _one_of(self, *choices: tuple[int, int]) -> int:
        """Two bits choose an offset, and how many further bits are added to it."""
        offset, bits = choices[self._take(2)]
        return offset + self._take(bits)

    def _take(self, bits: int) -> int:
        self._rest, value = divmod(self._rest, 1 << bits)
        return value


Image.register_open(FORMAT, JpegXlFile, lambda start: start.startswith((CODESTREAM, CONTAINER)))
Image.register_mime(FORMAT, "image/jxl")
