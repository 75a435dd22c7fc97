"""The files of an import: a table and the images that it names, loose, in zips or in a folder."""

import io
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path, PureWindowsPath
from typing import IO

from django.core.files.uploadedfile import UploadedFile
from django.utils.translation import gettext as _

from apps.core.errors import RefusedError
from apps.files.archives import Lister
from apps.files.entries import ZIP_LISTING_ERRORS, Entry
from apps.files.limits import check_bytes
from apps.files.local import on_disk
from apps.files.scans import MAX_SCAN_BYTES
from apps.files.tables import MAX_TABLE_BYTES, TABLE_SUFFIXES, ZIP_START
from apps.ontologies.names import name_key

NOT_IMAGES = (*TABLE_SUFFIXES, ".txt", ".md", ".pdf")
# A workbook is a zip too.
WORKBOOK_PARTS = {"[Content_Types].xml", "mimetype"}
PARTS_COMPARED = 8

Parts = tuple[str, ...]  # the keys of a path's last folders and of its file


@dataclass
class ImportFiles:
    table: bytes
    folder: Path | None = None  # that the table's image paths start from
    sent: list[Entry] = field(default_factory=list)

    @property
    def has_images(self) -> bool:
        return any(entry.suffix not in NOT_IMAGES for entry in self.sent)

    def images_named(self, names: Iterable[str]) -> dict[str, Entry]:
        """Return the file that each name means, or an entry that says why there is none."""
        paths = {name: PureWindowsPath(name).as_posix() for name in names}
        if self.folder:
            return {name: Entry(name, name, path=self.folder / to) for name, to in paths.items()}
        found = _paired({_parts_of(path) for path in paths.values()}, self.sent)
        return {name: found[_parts_of(path)] for name, path in paths.items()}


def read_image(entry: Entry) -> bytes:
    with entry.open() as file:
        check_bytes(entry.path.stat().st_size if entry.path else entry.size, MAX_SCAN_BYTES)
        return file.read()


@contextmanager
def files_of(
    file: IO[bytes], images: Sequence[UploadedFile] = (), folder: Path | None = None
) -> Iterator[ImportFiles]:
    """`file` is a table, or a zip of one table with its images. `images` may hold zips too."""
    with Lister() as lister:
        if _is_zip(file):
            entries = _unzipped(file, lister)
            tables = [entry for entry in entries if entry.suffix in TABLE_SUFFIXES]
            if len(tables) != 1:
                message = _("The zip must hold one CSV or Excel table, and it holds %d.")
                raise RefusedError(message % len(tables))
            source = ImportFiles(tables[0].read(MAX_TABLE_BYTES), sent=entries)
        else:
            source = ImportFiles(file.read(MAX_TABLE_BYTES + 1), folder)
        for image in images:
            source.sent += _unzipped(image, lister) if _is_zip(image) else [_loose(image)]
        yield source


def _is_zip(file: IO[bytes]) -> bool:
    try:
        is_zipped = file.read(len(ZIP_START)) == ZIP_START
        return is_zipped and WORKBOOK_PARTS.isdisjoint(zipfile.ZipFile(file).namelist())
    except ZIP_LISTING_ERRORS as error:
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


def _paired(paths: set[Parts], sent: list[Entry]) -> dict[Parts, Entry]:
    """Give each path the file whose own ends most like it, unless another path does as well.

    A browser sends a file without its folders, and a zip may start anywhere above them.
    """
    ending_in = defaultdict(list)
    for at, entry in enumerate(sent):
        for ending in _endings(_parts_of(entry.location)):
            ending_in[ending].append(at)
    missing = Entry("", "", problem=_("The image was not sent with the table."))
    unclear = Entry("", "", problem=_("Several images have this name. Give each its own."))
    paired, claims = dict.fromkeys(paths, missing), defaultdict(list)
    for path in paths:
        shared = next((ending for ending in _endings(path) if ending in ending_in), ())
        if len(files := ending_in.get(shared, [])) == 1:
            claims[files[0]].append((len(shared), path))
        elif files:
            paired[path] = unclear
    for at, rivals in claims.items():
        longest = max(rivals)[0]
        closest = [path for length, path in rivals if length == longest]
        paired |= dict.fromkeys(closest, sent[at] if len(closest) == 1 else unclear)
    return paired


def _parts_of(path: str) -> Parts:
    return tuple(map(name_key, path.split("/")[-PARTS_COMPARED:]))


def _endings(parts: Parts) -> Iterator[Parts]:
    """The longest first."""
    return (parts[start:] for start in range(len(parts)))
