"""The files of an import: a table and the images that it names, loose, in zips or in a folder."""

import io
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path, PureWindowsPath
from typing import IO

from django.conf import settings
from django.core.files.uploadedfile import UploadedFile
from django.utils.translation import gettext as _

from apps.core.errors import RefusedError
from apps.files.archives import Lister
from apps.files.entries import Entry
from apps.files.limits import check_bytes
from apps.files.local import on_disk
from apps.files.tables import MAX_TABLE_BYTES, ZIP_START
from apps.ontologies.names import key_of

TABLE_ENDINGS = (".csv", ".tsv", ".xlsx", ".xls", ".ods")
# A workbook is a zip too.
WORKBOOK_PARTS = {"[Content_Types].xml", "mimetype"}


@dataclass
class Source:
    table: bytes
    folder: Path | None = None  # that the table's image paths start from
    sent: dict[str, list[Entry]] = field(default_factory=dict)  # by the key of the file's name
    _taken: dict[str, str] = field(default_factory=dict)  # the name that asked for each location

    def read_image(self, name: str) -> bytes:
        path = PureWindowsPath(name).as_posix()
        entry = Entry(name, name, path=self.folder / path) if self.folder else self._sent_as(path)
        check_bytes(entry.size, settings.MAX_FILE_BYTES)
        with entry.open() as file:
            return file.read()

    def _sent_as(self, path: str) -> Entry:
        """A browser sends a file without its folders, so those count only to tell two apart."""
        found = self.sent.get(key_of(path.rpartition("/")[2]), [])
        found = [
            each for each in found if key_of(each.location).endswith(key_of(f"/{path}"))
        ] or found
        if not found:
            raise RefusedError(_("The image was not sent with the table."))
        if len(found) > 1 or self._taken.setdefault(found[0].location, path) != path:
            raise RefusedError(_("Several images have this name. Give each its own."))
        return found[0]


@contextmanager
def source_of(
    file: IO[bytes], images: Sequence[UploadedFile] = (), folder: Path | None = None
) -> Iterator[Source]:
    """`file` is a table, or a zip of one table with its images. `images` may hold zips too."""
    with Lister() as lister:
        if _is_zip(file):
            entries = _unzipped(file, lister)
            tables = [entry for entry in entries if entry.suffix in TABLE_ENDINGS]
            if len(tables) != 1:
                message = _("The zip must hold one CSV or Excel table, and it holds %d.")
                raise RefusedError(message % len(tables))
            source = Source(tables[0].read(MAX_TABLE_BYTES))
        else:
            source, entries = Source(file.read(MAX_TABLE_BYTES + 1), folder), []
        for image in images:
            entries += _unzipped(image, lister) if _is_zip(image) else [_loose(image)]
        for entry in entries:
            source.sent.setdefault(key_of(entry.filename), []).append(entry)
        yield source


def _is_zip(file: IO[bytes]) -> bool:
    try:
        is_zipped = file.read(len(ZIP_START)) == ZIP_START
        return is_zipped and WORKBOOK_PARTS.isdisjoint(zipfile.ZipFile(file).namelist())
    except zipfile.BadZipFile as error:
        raise RefusedError(_("This is not a whole zip file or workbook.")) from error
    finally:
        file.seek(0)


def _loose(upload: UploadedFile) -> Entry:
    name = upload.name or ""
    return Entry(name, name, opener=lambda: io.BytesIO(b"".join(upload.chunks())))


def _unzipped(file: IO[bytes], lister: Lister) -> list[Entry]:
    entries = list(lister.entries(lister.enter_context(on_disk(file)), "/sent.zip"))
    if len(entries) == 1 and entries[0].problem:
        raise RefusedError(entries[0].problem)
    return entries
