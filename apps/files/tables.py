"""Reading a table as people save it, and writing one that is safe in a spreadsheet."""

import csv
import gzip
import io
import re
import unicodedata
import zipfile
import zlib
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import chain, islice
from pathlib import Path

from django.utils.translation import gettext as _
from python_calamine import CalamineError, CalamineWorkbook

from apps.core.errors import RefusedError
from apps.files.entries import ZIP_LISTING_ERRORS
from apps.files.limits import check_bytes
from apps.files.text import text_of

TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xls", ".ods")
SEPARATORS = ",\t;|"
HEADER_WITHIN_ROWS = 50
MAX_TABLE_BYTES = 500 * 2**20  # after unpacking
ZIP_START = b"PK\x03\x04"
OLD_EXCEL_START = b"\xd0\xcf\x11\xe0"
# A spreadsheet runs a cell that starts so, unless an apostrophe comes first.
_FORMULA = re.compile(r"'*\s*[=+\-@]")
_LINE = re.compile(r"[^\n]*\n|[^\n]+")
_ITEM_END = re.compile(r"(?<!\\);")
_CODE_FENCE = re.compile(r"\n```\s*\Z")
# A last row that lands inside a cell if a quotation mark is never closed, which csv lets pass.
_END = "\0"

csv.field_size_limit(MAX_TABLE_BYTES)

Aliases = Mapping[str, Collection[str]]
Line = tuple[int, list[str]]
Lines = Iterator[Line]


class MissingColumnsError(RefusedError):
    """No row names all the required columns."""


@dataclass(frozen=True)
class Row:
    line: int  # as a spreadsheet numbers it
    cells: dict[str, str]  # by lower-case column name

    def __getitem__(self, column: str) -> str:
        return self.cells.get(column, "")

    def items_in(self, column: str) -> list[str]:
        r"""Return a cell that lists several things, separated by `;`. One of their own is `\;`."""
        items = (item.replace("\\;", ";").strip() for item in _ITEM_END.split(self[column]))
        return [item for item in items if item]


@dataclass(frozen=True)
class Table:
    columns: list[str]
    rows: list[Row]
    headings: dict[str, str]  # as the file spells them, by column


def read_table_file(path: Path, required: Collection[str], aliases: Aliases | None = None) -> Table:
    try:
        with (gzip.open if path.suffix == ".gz" else open)(path, "rb") as file:
            return read_table(file.read(MAX_TABLE_BYTES + 1), required, aliases)
    except (OSError, EOFError, zlib.error, RefusedError) as error:
        raise RefusedError(f"{path}: {getattr(error, 'strerror', None) or error}") from error


def read_table(
    data: bytes,
    required: Collection[str],
    aliases: Aliases | None = None,
    known: Collection[str] = (),
) -> Table:
    """Read the rows below the header, which must name all the `required` columns.

    `data` is separated text or a workbook. `aliases` gives other headings for a column, and `known`
    more headings by which to tell the header from a title. A heading matches whatever its case,
    spaces and punctuation.
    """
    header = _find_header(data, dict.fromkeys(required, ()) | dict(aliases or {}), known, required)
    if missing := [name for name in required if name not in header.columns]:
        message = _("The table needs a header row with the columns: %(names)s.")
        if header.columns:
            message += " " + _("It lacks: %(missing)s.")
        listed = {"names": ", ".join(required), "missing": ", ".join(missing)}
        raise MissingColumnsError(message % listed)
    names = [name for name in header.columns if name]
    headings = dict(zip(header.columns, header.cells, strict=True))
    return Table(names, list(_rows(header.columns, header.below)), headings)


@dataclass(frozen=True)
class _Header:
    """The likeliest header of one sheet, or of a text under one separator."""

    line: int
    cells: list[str]
    columns: list[str]
    known: int  # how many of the columns the caller knows
    fits: bool  # whether the rows below are split as it is
    below: Lines


def _find_header(
    data: bytes, aliases: Aliases, known: Collection[str], required: Collection[str]
) -> _Header:
    """Under a wrong separator a row of data can look like a header, but lies below the real one."""
    check_bytes(len(data), MAX_TABLE_BYTES)
    is_workbook = data.startswith((ZIP_START, OLD_EXCEL_START))
    readings = _sheets(data) if is_workbook else _separated(data)
    headings = {*map(_letters, [*aliases, *known])}

    def merit(header: _Header) -> tuple[int, ...]:
        if is_workbook:
            return set(required) <= set(header.columns), header.known
        return header.known > 0, header.fits, -header.line, header.known

    headers = filter(None, (_header_of(lines, aliases, headings) for lines in readings))
    return max(headers, key=merit, default=_Header(0, [], [], 0, False, iter([])))


def _header_of(lines: Lines, aliases: Aliases, headings: set[str]) -> _Header | None:
    """Take the first row, or a later one with more known headings if all above it is a title.

    A row of data can hold words that are headings too. So the later row has to be wider than all
    above it, or consist mostly of headings where the row before it has at most one.
    """
    start = list(islice(lines, 2 * HEADER_WITHIN_ROWS))
    sizes = (sum(bool(cell.strip(" " + _END)) for cell in row) for _line, row in start)
    filled = list(enumerate(sizes))
    best, widest = None, 0
    for at, width in filled[:HEADER_WITHIN_ROWS]:
        number, cells = start[at]
        columns = _name_columns(cells, aliases)
        known = len(headings.intersection(map(_letters, columns)))
        is_below_title = width > widest or (best and best.known < 2 and 2 * known > width)
        if width and (best is None or (known > best.known and is_below_title)):
            widths = [len(start[below][1]) for below, some in filled[at + 1 :] if some]
            fits = 2 * sum(1 < each <= len(cells) for each in widths) > len(widths)
            best = _Header(number, cells, columns, known, fits, chain(start[at + 1 :], lines))
        widest = max(widest, width)
    return best


def write_table(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> Iterator[bytes]:
    """Yield a CSV file line by line. A cell that is a list reads back through `Row.items_in`."""
    line = io.StringIO()
    # Every cell is quoted, since a spreadsheet set to semicolons would start a cell at one.
    writer = csv.writer(line, quoting=csv.QUOTE_ALL)
    line.write("\ufeff")  # Without it Excel does not take the file for UTF-8.
    for row in chain([columns], rows):
        writer.writerow(map(_safe_cell, row))
        yield line.getvalue().encode()
        line.seek(0)
        line.truncate()


def _safe_cell(value: object) -> str:
    if isinstance(value, int | float):
        return str(value)
    if isinstance(value, list | tuple):
        items = [str(item).replace(";", "\\;") for item in value]
        value = "; ".join(item + " " if item.endswith("\\") else item for item in items)
    text = "" if value is None else str(value).strip()
    return f"'{text}" if _FORMULA.match(text) else text


def _plain_cell(text: str) -> str:
    text = unicodedata.normalize("NFC", text.strip())
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text


def _name_columns(header: list[str], aliases: Aliases) -> list[str]:
    columns = [" ".join(_plain_cell(name).lower().split()) for name in header]
    headings = [_letters(name) for name in columns]
    for name, others in aliases.items():
        found = [heading for heading in map(_letters, [name, *others]) if heading in headings]
        if found and name not in columns:
            columns[headings.index(found[0])] = name
    return columns


def _letters(heading: str) -> str:
    return "".join(filter(str.isalnum, heading.lower())) or heading


def _rows(columns: list[str], lines: Lines) -> Iterator[Row]:
    for number, line in lines:
        if line == [_END]:
            return
        if line and line[-1].endswith(_END):
            message = _("A quotation mark in row %(line)d is never closed.")
            raise RefusedError(message % {"line": number})
        cells = [_plain_cell(cell) for cell in line]
        if any(cells[len(columns) :]):
            problem = _("Row %d has more cells than the header has columns.") % number
            advice = _("Put quotation marks around a cell that holds the separator.")
            raise RefusedError(f"{problem} {advice}")
        named: dict[str, str] = {}
        for name, cell in zip(columns, cells, strict=False):
            if name and named.get(name) and cell and cell != named[name]:
                message = _("Two columns are named “%(name)s”, and they differ in row %(line)d.")
                raise RefusedError(message % {"name": name, "line": number})
            if name and not named.get(name):
                named[name] = cell
        is_header_again = all(_letters(name) == _letters(cell) for name, cell in named.items())
        if any(named.values()) and not (is_header_again and len(named) > 1):
            yield Row(number, named)


def _separated(data: bytes) -> Iterator[Lines]:
    """Yield the text's rows under each separator in turn, the commonest first."""
    text = _CODE_FENCE.sub("", text_of(data).replace("\0", "").rstrip("\x1a"))
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    for separator in sorted(SEPARATORS, key=lambda mark: -text.count(mark, 0, 10_000)):
        source = chain((line[0] for line in _LINE.finditer(text)), [_END])
        yield enumerate(csv.reader(source, delimiter=separator, skipinitialspace=True), 1)


def _sheets(data: bytes) -> Iterator[Lines]:
    try:
        if data.startswith(ZIP_START):
            with zipfile.ZipFile(io.BytesIO(data)) as archive:
                check_bytes(sum(part.file_size for part in archive.infolist()), MAX_TABLE_BYTES)
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        for name in workbook.sheet_names:
            sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
            rows = sheet.to_python(skip_empty_area=False)
            yield enumerate(([_cell_text(cell) for cell in row] for row in rows), 1)
    except (CalamineError, *ZIP_LISTING_ERRORS) as error:
        message = _("The workbook cannot be read: %(cause)s")
        raise RefusedError(message % {"cause": error}) from error


def _cell_text(cell: object) -> str:
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return cell.isoformat() if isinstance(cell, date) else str(cell)
