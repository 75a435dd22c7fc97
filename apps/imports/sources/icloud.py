"""Apple's export of iCloud Photos: tables of details by the pictures, and one for each album."""

import re
from collections import defaultdict
from contextlib import suppress
from datetime import UTC
from pathlib import PurePosixPath

from dateutil import parser
from django.utils.translation import gettext as _

from apps.core.errors import RefusedError
from apps.files.entries import Entry
from apps.files.metadata import Metadata
from apps.files.tables import MAX_TABLE_BYTES, Row, read_table
from apps.imports.candidates import Candidate, Scan
from apps.imports.metadata import Layer
from apps.imports.models import Outcome
from apps.imports.sources.documents import site_time
from apps.photos.access import Visibility

# The top folder of a part, or its zip. A part may hold pictures only.
_PART = re.compile(r"/iCloud[ -]\w+ \w+ \d+ \w+ \d+(\.zip)?/")
_BIN = "/Recently Deleted/"


def apply(scan: Scan) -> None:
    details: dict[str, list[tuple[str, Row]]] = defaultdict(list)
    albums: dict[str, list[str]] = defaultdict(list)
    for entry in scan.tables:
        # A table that cannot be read is left to `manifests`, which holds its pictures back.
        with suppress(RefusedError):
            if entry.suffix == ".csv" and _read_into(entry, details, albums):
                scan.used.add(entry.place)
    folders = {folder for rows in details.values() for folder, _row in rows}
    by_stem = {PurePosixPath(name).stem: rows for name, rows in details.items()}
    for candidate in scan.candidates:
        entry, name = candidate.entry, candidate.entry.filename.casefold()
        if entry.folder not in folders and not _PART.search(entry.location):
            continue
        # The clip of a live photo may have no row but its still's.
        rows = details.get(name) or by_stem.get(PurePosixPath(name).stem, [])
        candidate.is_private_by_default = True
        beside = [row for folder, row in rows if folder == entry.folder]
        for row in beside or [row for _folder, row in rows]:
            _describe(candidate, row)
        if not rows:
            candidate.keep_private(_("iCloud's data for it is missing, so it stays private."))
        if _BIN in entry.location:
            candidate.verdict = _deleted()
        if name in albums:
            candidate.tell(Layer.GUESS, Metadata(keywords=albums[name]))


def _read_into(
    entry: Entry, details: dict[str, list[tuple[str, Row]]], albums: dict[str, list[str]]
) -> bool:
    """Return whether the table is one of iCloud's."""
    table = read_table(entry.read(MAX_TABLE_BYTES), ["imgname"], {"imgname": ["images"]})
    if {"hidden", "deleted"} <= set(table.columns):
        for row in table.rows:
            details[row["imgname"].casefold()].append((entry.folder, row))
    elif table.columns == ["imgname"] and entry.folder.endswith("/Albums"):
        for row in table.rows:
            albums[row["imgname"].casefold()].append(PurePosixPath(entry.filename).stem)
    else:
        return False
    return True


def _describe(candidate: Candidate, row: Row) -> None:
    if row["deleted"].lower() == "yes":
        candidate.verdict = _deleted()
    is_plain = row["hidden"].lower() == row["deleted"].lower() == "no"
    candidate.tell(Layer.SERVICE, Metadata(), "" if is_plain else Visibility.PRIVATE.value)
    with suppress(ValueError, OverflowError):
        # As in "Friday October 6,2023 12:11 PM GMT".
        moment = parser.parse(row["originalcreationdate"].replace(",", ", "), ignoretz=True)
        candidate.tell(Layer.GUESS, Metadata(taken=site_time(moment.replace(tzinfo=UTC))))


def _deleted() -> tuple[Outcome, str]:
    return Outcome.SKIPPED, _("It was deleted in iCloud Photos.")
