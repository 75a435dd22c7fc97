"""Reading a table as people save it. Every importer reads its tables through here."""

import csv
import gzip
import io
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from bs4.dammit import UnicodeDammit
from django.utils.translation import gettext as _

from apps.core.errors import RefusedError

SEPARATORS = ",\t;|"
HEADER_WITHIN_ROWS = 20


@dataclass(frozen=True)
class Row:
    line: int  # as a spreadsheet numbers it
    cells: dict[str, str]  # by lower-case column name

    def __getitem__(self, column: str) -> str:
        return self.cells.get(column, "")

    def items_in(self, column: str) -> list[str]:
        """Return a cell that lists several things, separated by semicolons."""
        return [item.strip() for item in self[column].split(";") if item.strip()]


@dataclass(frozen=True)
class Table:
    columns: list[str]
    rows: list[Row]


def read_table_file(path: Path, required: Collection[str]) -> Table:
    try:
        with (gzip.open if path.suffix == ".gz" else open)(path, "rb") as file:
            return read_table(file.read(), required)
    except (OSError, RefusedError) as error:
        raise RefusedError(f"{path}: {getattr(error, 'strerror', None) or error}") from error


def read_table(data: bytes, required: Collection[str]) -> Table:
    """Read the rows below the first one that names all the `required` columns."""
    text = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
    for separator in SEPARATORS:
        lines = enumerate(csv.reader(io.StringIO(text, newline=""), delimiter=separator), 1)
        for number, header in lines:
            columns = [name.strip().lower() for name in header]
            if set(required) <= set(columns):
                rows = [
                    Row(line, dict(zip(columns, map(str.strip, cells), strict=False)))
                    for line, cells in lines
                ]
                return Table(columns, [row for row in rows if any(row.cells.values())])
            if number == HEADER_WITHIN_ROWS:
                break
    raise RefusedError(
        _("The table needs a header row with the columns: %(names)s.")
        % {"names": ", ".join(required)}
    )
