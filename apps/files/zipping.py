import io
import zipfile
from types import SimpleNamespace
from typing import Any


class StreamedZip(zipfile.ZipFile):
    """A zip that is passed on as it is written, and so needs no space of its own."""

    def __init__(self, **options: Any) -> None:
        self._made = io.BytesIO()
        # Given nothing to seek with, `zipfile` never goes back to what was passed on.
        pipe: Any = SimpleNamespace(write=self._made.write, flush=self._made.flush)
        super().__init__(pipe, "w", **options)

    @property
    def bytes_held(self) -> int:
        return self._made.tell()

    def take(self) -> bytes:
        """Return what was written since the last call. Closing writes the zip's end."""
        made = self._made.getvalue()
        self._made.seek(0)
        self._made.truncate()
        return made
