"""File names that are distinct, and that Windows, macOS and Linux all accept."""

import mimetypes
import re
from collections import Counter
from pathlib import PurePosixPath

from apps.files.formats import MEDIA_SUFFIXES

LONGEST_STEM_IN_BYTES = 180
_FORBIDDEN = re.compile(r'[<>:"/\\|?*]')
_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)


def with_media_suffix(filename: str, media_type: str) -> str:
    """Keep a name that says "picture". A photo named `a.xmp` would be taken for a sidecar."""
    if PurePosixPath(filename).suffix.lower() in MEDIA_SUFFIXES:
        return filename
    return filename + (mimetypes.guess_extension(media_type) or ".raw")


class Namer:
    def __init__(self) -> None:
        self._taken: set[str] = set()
        self._tries: Counter[str] = Counter()

    def path_beside(self, main: PurePosixPath, filename: str) -> PurePosixPath:
        """The files of a shot share a stem, by which other programs know them as one."""
        path = main.with_suffix(PurePosixPath(filename).suffix)
        if str(path).casefold() in self._taken:
            return self.path_for(str(main.parent), filename)
        self._taken.add(str(path).casefold())
        return path

    def path_for(self, folder: str, filename: str) -> PurePosixPath:
        """Stems are distinct too, since Lightroom pairs a sidecar with a file by its stem."""
        stem, _dot, suffix = _FORBIDDEN.sub("_", filename).rpartition(".")
        stem = stem.encode()[:LONGEST_STEM_IN_BYTES].decode(errors="ignore").strip(". ")
        wanted = f"{folder}/{'_' if _DEVICE.match(stem) else ''}{stem or 'photo'}"
        while True:
            self._tries[wanted.casefold()] += 1
            number = self._tries[wanted.casefold()]
            path = wanted if number == 1 else f"{wanted}-{number}"
            # `a.jpg.nef` would share the sidecar `a.jpg.xmp` with `a.jpg`.
            names = {path.casefold(), f"{path}.{suffix}".casefold()}
            if self._taken.isdisjoint(names):
                self._taken |= names
                return PurePosixPath(f"{path}.{suffix}")
