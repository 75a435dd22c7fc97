"""Which XMP sidecar belongs to which file."""

from collections.abc import Iterable
from pathlib import PurePosixPath

SUFFIX = ".xmp"


def is_sidecar(name: str) -> bool:
    return name.lower().endswith(SUFFIX)


class Sidecars:
    """Among files named by their paths: `photo.jpg.xmp`, or else `photo.xmp`, in any case."""

    def __init__(self, names: Iterable[str]) -> None:
        self._exact = {name[: -len(SUFFIX)]: name for name in names if is_sidecar(name)}
        self._folded = {stem.casefold(): name for stem, name in self._exact.items()}

    def of(self, name: str) -> list[str]:
        """Return the file's sidecars, the preferred one first."""
        stems = [name, name.removesuffix(PurePosixPath(name).suffix)] if self._exact else []
        found = (self._exact.get(stem) or self._folded.get(stem.casefold()) for stem in stems)
        return list(filter(None, found))
