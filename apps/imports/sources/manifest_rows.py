"""What a manifest's columns and rows say. A manifest is a table with a row for each file."""

import re
from pathlib import PurePosixPath
from typing import Self

from django.utils.translation import gettext as _

from apps.core.errors import RefusedError
from apps.core.text import clean_line
from apps.files.dates import DateColumn
from apps.files.entries import Entry
from apps.files.metadata import LATER_FIELDS, Metadata
from apps.files.places import LEVELS, place_of
from apps.files.tables import MAX_TABLE_BYTES, MissingColumnsError, Row, Table, read_table
from apps.imports.candidates import Candidate
from apps.imports.metadata import Layer
from apps.photos.access import Visibility
from apps.photos.fields import DETAILS, ClockTime, Text
from apps.photos.tags import distinct

ALIASES = {
    "file": [
        "file path", "path", "source file", "file name", "files", "image", "photo", "picture",
        "img name",
    ],
    "tags": ["tag", "keywords", "keyword", "subject"],
    **{name: detail.headings for name, detail in DETAILS.items()},
    "sublocation": ["location"],
    "city": ["town"],
    "state": ["province", "province state"],
    "country": ["country name"],
    "latitude": ["lat", "gps latitude"],
    "longitude": ["lon", "lng", "long", "gps longitude"],
    "visibility": ["privacy"],
    "keyword_paths": ["hierarchical subject"],
    "rotation": [],
    "owner": [],
    "part_of": [],
}  # fmt: skip

_TAGS_HEADING = re.compile(r"(\w+:)?(tags?|(xp)?keywords?|subjects?)[\W_]*\d*")
_PRIVATE = "priv(ate?|ée?|ad[oa]|ato)|hidden|secret|confidential|restricted"
# A column of the first kind hides a photo unless it says no, and one of the second unless yes.
_HIDING_HEADING = re.compile(rf"\b(is)?({_PRIVATE}|privacy|hide|sensitive|restrictions?|locked)\b")
_SHOWING_HEADING = re.compile(
    r"\b(is)?(public|visible|visibility|shared?|sharing|access|audience)\b"
)
_HIDING_VALUE = re.compile(f"{_PRIVATE}|only me")
_NO = {"", "no", "n", "false", "f", "0", "-", "n/a", "none", "nein", "non", "public", "shared"}
_YES = {"yes", "y", "true", "t", "1", "x", "ja", "oui", "public", "shared", "open", "all"}


class Manifest:
    def __init__(self, entry: Entry, table: Table) -> None:
        self.entry, self.table = entry, table
        columns = list(dict.fromkeys(table.columns))
        # ExifTool's heading for the paths is no sign of an export of ours.
        has_our_paths = "path" in table.headings.get("keyword_paths", "").lower()
        self.is_export = has_our_paths and "visibility" in columns
        times = [name for name, detail in DETAILS.items() if isinstance(detail, ClockTime)]
        self.dates = {name: DateColumn(row[name] for row in table.rows) for name in times}
        self.tag_columns = [name for name in columns if _TAGS_HEADING.fullmatch(name)]
        self.is_exiftools = table.headings.get("file") == "SourceFile"
        lists = [*self.tag_columns, "keyword_paths"]
        self.with_commas = [name for name in lists if self._has_commas_between(name)]
        self.other_columns = [name for name in columns if name not in (*ALIASES, *lists)]
        # A label, a state or a folder can say "private" as well as any unknown column can.
        hinting = [*self.other_columns, *LATER_FIELDS, *LEVELS, "folder"]
        self.filled_columns = [n for n in hinting if any(row[n] for row in table.rows)]

    @classmethod
    def read(cls, entry: Entry) -> Self:
        """Raises `MissingColumnsError` for a table that says nothing of tags or privacy."""
        try:
            manifest = cls(entry, _table_in(entry, required=["file"]))
            if not (manifest.tag_columns or manifest.speaks_of_privacy):
                message = _("The table needs the columns file and tags. It lacks: tags.")
                raise MissingColumnsError(message)
        except RefusedError as error:
            raise type(error)(f"{entry.name}: {error}") from error
        return manifest

    @classmethod
    def hiding_cells(cls, entry: Entry) -> list[str]:
        """For a table with no column of files: return the cells of the rows that may hide one."""
        manifest = cls(entry, _table_in(entry, required=[]))
        rows = filter(manifest.may_hide, manifest.table.rows)
        return [cell for row in rows for cell in row.cells.values()]

    @property
    def speaks_of_privacy(self) -> bool:
        is_named = "visibility" in self.table.columns
        is_named |= any(map(_is_of_privacy, self.other_columns))
        return is_named or any(map(self.may_hide, self.table.rows))

    @property
    def notes(self) -> list[str]:
        notes, rows = [], self.table.rows
        hiding = [name for name in self.filled_columns if any(_hides(name, row) for row in rows)]
        unread = [n for n in self.other_columns if not (n in hiding or _is_of_privacy(n))]
        for columns, note in [
            (unread, _("These columns were not read: %s.")),
            (hiding, _("These columns keep some photos private: %s.")),
        ]:
            if columns and not self.is_export:
                notes.append(note % ", ".join(self.table.headings[name] for name in columns))
        if self.with_commas and not self.is_exiftools:
            notes.append(_("Its tags were split at commas, since it has no semicolons."))
        return [f"{self.entry.name}: {note}" for note in notes]

    def place_of(self, row: Row) -> str:
        return _("%(name)s, row %(line)d") % {"name": self.entry.filename, "line": row.line}

    def may_hide(self, row: Row) -> bool:
        try:
            return self._visibility(row) == Visibility.PRIVATE
        except RefusedError:
            return True

    def describe(self, candidate: Candidate, row: Row) -> None:
        """Text that is over a limit is cut later, as a file's own is."""
        metadata = Metadata.of(
            {name: self._detail(row, name) for name in DETAILS},
            keywords=distinct(
                clean_line(tag) for name in self.tag_columns for tag in self._items(row, name)
            ),
            paths=[clean_line(path).split("|") for path in self._items(row, "keyword_paths")],
            knows_later_fields="camera" in self.table.columns,
        )
        layer = Layer.EXPORT if self.is_export else Layer.MANIFEST
        candidate.tell(layer, metadata, self._visibility(row))
        if self.is_export:
            candidate.sidecars = []
            candidate.row = row.line
            candidate.owner = row["owner"]
            candidate.filename = PurePosixPath(row["filename"]).name
            candidate.turn = int(row["rotation"]) if row["rotation"] in ("90", "180", "270") else 0

    def _detail(self, row: Row, name: str) -> object:
        detail, cell = DETAILS[name], row[name]
        if name == "place":
            levels = place_of(map(clean_line, map(row.__getitem__, LEVELS)))
            # An export has both. If they differ, someone has corrected the place.
            cell = levels if cell in ("", detail.in_words(levels)) else cell
        if name == "coordinates" and not cell and (row["latitude"] or row["longitude"]):
            cell = f"{row['latitude']}; {row['longitude']}"
        if name == "coordinates" and re.fullmatch(r"(?i)(n/?a|none|null|unknown|[-; ])*", cell):
            return ""
        if isinstance(detail, Text):
            return detail.tidy(cell)
        return self.dates[name].read(cell) if name in self.dates else detail.clean(cell)

    def _has_commas_between(self, column: str) -> bool:
        """ExifTool separates with commas. Elsewhere a few commas are part of their tags."""
        cells = [row[column] for row in self.table.rows if row[column]]
        if self.is_exiftools or not cells:
            return self.is_exiftools
        if self.is_export or any(";" in cell for cell in cells):
            return False
        commas = [cell.count(",") for cell in cells]
        return 2 * sum(map(bool, commas)) > len(cells) and sum(commas) > 1

    def _items(self, row: Row, column: str) -> list[str]:
        items = row.items_in(column)
        if column not in self.with_commas:
            return items
        separator = ", " if self.is_exiftools else ","
        return [part.strip() for item in items for part in item.split(separator) if part.strip()]

    def _visibility(self, row: Row) -> str:
        if not self.is_export and any(_hides(name, row) for name in self.filled_columns):
            return Visibility.PRIVATE.value
        cell = row["visibility"]
        if cell in ("", *Visibility.values):
            return cell
        for value, label in Visibility.choices:
            if cell.lower() in (value, str(label).lower()):
                return value
        message = _("The visibility “%(cell)s” is not private, shared or public.")
        raise RefusedError(message % {"cell": cell[:40]})


def _table_in(entry: Entry, required: list[str]) -> Table:
    data = entry.read(MAX_TABLE_BYTES)
    return read_table(data, required, ALIASES, ["private", "hidden", "public"])


def _is_of_privacy(column: str) -> bool:
    words = column.replace("_", " ")
    return bool(_HIDING_HEADING.search(words) or _SHOWING_HEADING.search(words))


def _hides(column: str, row: Row) -> bool:
    words, cell = column.replace("_", " "), row[column].lower()
    if _HIDING_HEADING.search(words):
        return cell not in _NO
    if _SHOWING_HEADING.search(words):
        return cell not in _YES
    return bool(_HIDING_VALUE.fullmatch(cell))
