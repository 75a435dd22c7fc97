"""A manifest: a table with a row for each file."""

import re
from bisect import bisect_left
from contextlib import suppress
from pathlib import PurePosixPath

from django.utils.translation import gettext as _

from apps.core.errors import RefusedError
from apps.files.dates import DateColumn
from apps.files.entries import Entry
from apps.files.metadata import BEST_RATING, Metadata
from apps.files.tables import MAX_TABLE_BYTES, MissingColumnsError, Row, Table, read_table
from apps.imports.candidates import Candidate
from apps.imports.models import Outcome
from apps.imports.said import Layer
from apps.imports.sources.matching import match_names
from apps.photos.models import Visibility
from apps.photos.services.editing import clean_fields
from apps.photos.tags import clean_line, clean_tags

REQUIRED = ["file", "tags"]
ALIASES = {
    "file": ["file path", "path", "source file", "file name", "files", "image", "photo", "picture"],
    "tags": ["tag", "keywords", "keyword", "subject"],
    "title": [],
    "description": ["caption"],
    "taken": ["date taken", "date time original", "date"],
    "creator": ["author", "artist", "photographer"],
    "copyright": ["rights"],
    "rating": ["stars"],
    "visibility": ["privacy"],
    "keyword_paths": [],
    "rotation": [],
    "owner": [],
}
EXPORT_COLUMNS = {"visibility", "keyword_paths"}
_MANIFEST_NAME = re.compile(r"(?i)manifest\.(csv|tsv|txt|xlsx?|ods)")


def apply(candidates: list[Candidate], given: Entry | None) -> tuple[set[str], list[Candidate]]:
    """Apply the given manifest, and any among the files, each of those to its own folder.

    Return the files that were manifests, and a failure for each row that names no file.
    """
    used = set()
    without_file = _apply_table(given, _read(given), candidates) if given else []
    in_order = sorted(candidates, key=_place)
    for candidate in candidates:
        entry = candidate.entry
        if _MANIFEST_NAME.fullmatch(entry.filename):
            try:
                table = _read(entry)
            except MissingColumnsError as error:
                # Going on without it would share the photos that it calls private.
                if _gives_visibility(entry):
                    raise
                candidate.verdict = Outcome.SKIPPED, str(error).removeprefix(f"{entry.name}: ")
                continue
            # "0" follows "/", so this is the run of places that start with the folder.
            start, end = (bisect_left(in_order, entry.folder + mark, key=_place) for mark in "/0")
            without_file += _apply_table(entry, table, in_order[start:end])
            used.add(entry.location)
    candidates.sort(key=lambda candidate: candidate.row)
    return used, without_file


def _place(candidate: Candidate) -> str:
    return candidate.entry.location


def _read(entry: Entry) -> Table:
    try:
        return read_table(entry.read(MAX_TABLE_BYTES), REQUIRED, ALIASES)
    except RefusedError as error:
        raise type(error)(f"{entry.name}: {error}") from error


def _gives_visibility(entry: Entry) -> bool:
    try:
        read_table(entry.read(MAX_TABLE_BYTES), ["visibility"], ALIASES)
    except MissingColumnsError:
        return False
    return True


def _apply_table(manifest: Entry, table: Table, candidates: list[Candidate]) -> list[Candidate]:
    layer = Layer.EXPORT if set(table.columns) >= EXPORT_COLUMNS else Layer.MANIFEST
    dates = DateColumn(row["taken"] for row in table.rows)
    matches = match_names([row["file"] for row in table.rows], manifest.folder, candidates)
    without_file = []
    for row, matched in zip(table.rows, matches, strict=True):
        place = _("%(manifest)s, row %(line)d") % {"manifest": manifest.filename, "line": row.line}
        if not matched:
            entry = Entry(f"{manifest.location}#{row.line}", row["file"] or place)
            cause = _("there is no such file.") if row["file"] else _("no file is named.")
            without_file.append(Candidate(entry, verdict=(Outcome.FAILED, f"{place}: {cause}")))
        try:
            if len({candidate.entry.size for candidate in matched}) > 1:
                raise RefusedError(
                    _("“%(name)s” fits %(count)d files. Add its folder.")
                    % {"name": row["file"], "count": len(matched)}
                )
            for candidate in matched:
                _describe(candidate, layer, row, dates)
        except RefusedError as error:
            # Such a file is held back, since the row may be what makes it private.
            for candidate in matched:
                candidate.verdict = Outcome.FAILED, f"{place}: {error}"
    return without_file


def _describe(candidate: Candidate, layer: Layer, row: Row, dates: DateColumn) -> None:
    texts = {name: row[name] for name in ("title", "description", "creator", "copyright")}
    metadata = Metadata(
        keywords=clean_tags(row.items_in("tags")),
        paths=[clean_line(path).split("|") for path in row.items_in("keyword_paths")],
        **clean_fields(**texts, taken=dates.read(row["taken"]), rating=_rating(row["rating"])),
    )
    candidate.tell(layer, metadata, _visibility(row["visibility"]))
    if layer is Layer.EXPORT:
        candidate.sidecar = None
        candidate.row = row.line
        candidate.owner = row["owner"]
        candidate.filename = PurePosixPath(row["filename"]).name
        candidate.turn = int(row["rotation"]) if row["rotation"] in ("90", "180", "270") else 0


def _rating(cell: str) -> int:
    with suppress(ValueError):
        if (number := float(cell.replace(",", "."))) in range(BEST_RATING + 1):
            return int(number)
    if cell.lower().strip("★☆*") not in ("", "-", "-1", "n/a", "nan"):
        raise RefusedError(
            _("The rating “%(cell)s” is not a number from 0 to %(most)d.")
            % {"cell": cell[:40], "most": BEST_RATING}
        )
    return cell.count("★") + cell.count("*")


def _visibility(cell: str) -> str:
    if cell in ("", *Visibility.values):
        return cell
    spellings = {
        str(word).lower(): value for value, label in Visibility.choices for word in (value, label)
    }
    if cell.lower() not in spellings:
        raise RefusedError(
            _("The visibility “%(cell)s” is not private, shared or public.") % {"cell": cell[:40]}
        )
    return spellings[cell.lower()]
