"""Finding the manifests of an import, and the files that their rows speak of."""

import re
from bisect import bisect_left
from contextlib import suppress
from itertools import chain

from django.utils.translation import gettext as _

from apps.core.errors import RefusedError
from apps.files.entries import Entry
from apps.files.tables import TABLE_SUFFIXES, MissingColumnsError
from apps.imports.candidates import Candidate, Scan
from apps.imports.models import Outcome
from apps.imports.sources.manifest_rows import Manifest
from apps.imports.sources.matching import match_names

_MANIFEST_NAME = re.compile(r"(?i)manifest\.(csv|tsv|txt|xlsx?|ods)")


def may_be_manifest(entry: Entry) -> bool:
    if entry.suffix in TABLE_SUFFIXES or _MANIFEST_NAME.fullmatch(entry.filename):
        return True
    # Excel saves "Unicode text" as .txt, but most such files are no tables.
    with suppress(RefusedError):
        return entry.suffix == ".txt" and bool(Manifest.read(entry).table.rows)
    return False


def apply(scan: Scan, given: Entry | None) -> None:
    """Apply the given manifest to all the files, and any among them to its own folder."""
    if given:
        _apply_manifest(scan, Manifest.read(given), scan.candidates, is_meant=True)
    in_order = sorted(scan.candidates, key=_location)
    for entry in scan.unused(scan.tables):
        # "0" follows "/", so this is the run of locations that start with the folder.
        start, end = (bisect_left(in_order, entry.folder + mark, key=_location) for mark in "/0")
        below = in_order[start:end]
        # A table in a folder of its own speaks of the pictures in the others.
        scope = below if any(each.is_named_as_photo for each in below) else in_order
        is_meant = bool(_MANIFEST_NAME.fullmatch(entry.filename))
        try:
            manifest = _read(entry, scope, is_meant)
        except MissingColumnsError as error:
            scan.report(entry, Outcome.SKIPPED, str(error).removeprefix(f"{entry.name}: "))
        except RefusedError as error:
            if is_meant:
                raise
            scan.report(entry, Outcome.FAILED, str(error).removeprefix(f"{entry.name}: "))
            for candidate in scope:
                candidate.hold_back(error)
        else:
            _apply_manifest(scan, manifest, scope, is_meant)
    scan.candidates.sort(key=lambda candidate: candidate.row)


def _location(candidate: Candidate) -> str:
    return candidate.entry.location


def _read(entry: Entry, candidates: list[Candidate], is_meant: bool) -> Manifest:
    """A table that lacks its columns is harmless only if it cannot be hiding a picture here."""
    try:
        return Manifest.read(entry)
    except MissingColumnsError as error:
        try:
            cells = Manifest.hiding_cells(entry)
            may_hide = (
                bool(cells) if is_meant else any(match_names(cells, entry.folder, candidates))
            )
        except RefusedError:
            may_hide = is_meant
        if may_hide:
            raise RefusedError(str(error)) from error
        raise


def _apply_manifest(
    scan: Scan, manifest: Manifest, candidates: list[Candidate], is_meant: bool
) -> None:
    """A table that was not `is_meant` as a manifest, and names no file here, is something else."""
    entry, rows = manifest.entry, manifest.table.rows
    matches = match_names([row["file"] for row in rows], entry.folder, candidates)
    lost = [row for row, matched in zip(rows, matches, strict=True) if not matched]
    hiding = list(filter(manifest.may_hide, lost))
    if not (is_meant or any(matches) or hiding):
        return
    scan.used.add(entry.place)
    scan.notes += manifest.notes
    for row in lost:
        place = manifest.place_of(row)
        cause = _("there is no such file.") if row["file"] else _("no file is named.")
        named = Entry(f"{entry.place}#{row.line}", row["file"] or place)
        scan.report(named, Outcome.FAILED, f"{place}: {cause}")
    for row, matched in zip(rows, matches, strict=True):
        try:
            if len({candidate.entry.size for candidate in matched}) > 1:
                message = _("“%(name)s” fits %(count)d files. Add its folder.")
                raise RefusedError(message % {"name": row["file"], "count": len(matched)})
            for candidate in matched:
                manifest.describe(candidate, row)
        except RefusedError as error:
            for candidate in matched:
                candidate.verdict = Outcome.FAILED, f"{manifest.place_of(row)}: {error}"
    if manifest.is_export:
        keys = {
            row["file"]: found[0].key for row, found in zip(rows, matches, strict=True) if found
        }
        for row, matched in zip(rows, matches, strict=True):
            for candidate in matched:
                candidate.part_of = keys.get(row["part_of"], "")
    if hiding:
        named_files = {candidate.key for matched in matches for candidate in matched}
        reason = _("%(row)s says “private” and may mean this photo, so it is private.")
        # Such a row may name a file in another folder, or misspell one here.
        elsewhere = match_names([row["file"] for row in hiding], entry.folder, scan.candidates)
        for candidate in chain(candidates, *elsewhere):
            if candidate.key not in named_files:
                candidate.keep_private(reason % {"row": manifest.place_of(hiding[0])})
