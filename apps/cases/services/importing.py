"""Importing a table of cases. A preview stores nothing, so the table is sent again to import."""

import io
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from django.utils.translation import gettext as _

from apps.accounts.models import Member
from apps.cases import tables
from apps.cases.exporting import exported_name
from apps.cases.models import FIELD_NAMES, Access, Action, Case, CaseBase, CaseChange, CaseImage
from apps.cases.services import images
from apps.cases.services.access import changing, require
from apps.cases.services.cases import keeping_stored_ids, outcome_spellings, set_fields
from apps.cases.sources import ImportFiles, read_image
from apps.core.batches import batched
from apps.core.errors import RefusedError
from apps.files.entries import Entry
from apps.files.scans import read_scan
from apps.ontologies.selectors import current_terms, resolve

BATCH = 500


@dataclass
class Report:
    table: tables.CaseTable
    added: int = 0
    updated: int = 0
    unchanged: int = 0
    images: int = 0
    problems: list[tables.Problem] = field(default_factory=list)


def import_cases(
    *,
    actor: Member,
    base: CaseBase,
    source: ImportFiles,
    columns: Mapping[str, str] | None = None,
    values: tables.Replacements | None = None,
    preview: bool = False,
    check_images: bool = True,
    confirm_images: bool = False,
    progress: Callable[[Sequence[Any]], Iterable[Any]] = iter,
) -> Report:
    """Add new references and update known ones, in the fields that the table has columns for."""
    require(actor, base, Access.WRITE)
    resolver, by_id = partial(resolve, base.ontology), partial(current_terms, base.ontology)
    table = tables.read_cases(tables.open_table(source.table), resolver, columns, values, by_id)
    report = Report(table, problems=list(table.problems))
    outcomes = dict.fromkeys(row.fields.get("outcome", "") for row in table.cases)
    spellings = outcome_spellings(base, outcomes)
    for row in table.cases:
        if "outcome" in row.fields:
            row.fields["outcome"] = spellings[row.fields["outcome"]]
    cases = []
    # Short transactions, since SQLite has one writer.
    for rows in progress(list(batched(table.cases, BATCH))):
        with nullcontext() if preview else changing(actor, base):
            cases += _merge(actor, base, rows, report, preview)
    roles = {part for role in table.roles.values() for part in role.split("+")}
    if report.added and not {tables.Role.TERMS, tables.Role.IMAGE} & roles:
        report.problems.append(tables.Problem(_("No column is read as terms."), []))
    if cases and source.has_images and tables.Role.IMAGE not in table.roles.values():
        message = _("Images were sent. Choose the column that names them, or name it “image”.")
        report.problems.append(tables.Problem(message, []))
    pairs = zip(cases, table.cases, strict=True)
    wanted = [(case, row.line, cell) for case, row in pairs for cell in row.images]
    failed, files = defaultdict(list), source.images_named(cell.name for *_row, cell in wanted)
    for case, line, cell in progress(wanted if check_images or not preview else []):
        try:
            if not preview:
                _add_image(actor, case, cell, files[cell.name], confirm_images, report)
            elif not _own_image(actor, case, cell):
                read_scan(io.BytesIO(read_image(files[cell.name])))
        except RefusedError as error:
            failed[str(error)].append(line)
    report.problems += [tables.Problem(*each) for each in failed.items()]
    return report


def _merge(
    actor: Member, base: CaseBase, rows: list[tables.CaseRow], report: Report, preview: bool
) -> list[Case]:
    references = [row.fields["reference"] for row in rows]
    known = {case.reference: case for case in base.cases.filter(reference__in=references)}
    cases = [known.get(reference) or Case(base=base) for reference in references]
    _keep_stored_ids(base, cases, rows)
    new, edited, history = list[Case](), list[Case](), list[CaseChange]()
    for case, row in zip(cases, rows, strict=True):
        changes = set_fields(case, row.fields)
        if case.pk is None:
            new.append(case)
            history.append(CaseChange(case=case, author=actor, action=Action.IMPORT))
        elif changes:
            case.version += 1
            edited.append(case)
            entry = CaseChange(case=case, author=actor, action=Action.IMPORT, changes=changes)
            history.append(entry)
    report.added += len(new)
    report.updated += len(edited)
    report.unchanged += len(rows) - len(new) - len(edited)
    if not preview:
        Case.objects.bulk_create(new)
        written = [*FIELD_NAMES, "searchable", "version"]
        Case.objects.bulk_create(
            edited, update_conflicts=True, unique_fields=["id"], update_fields=written
        )
        CaseChange.objects.bulk_create(history)
    return cases


def _keep_stored_ids(base: CaseBase, cases: list[Case], rows: list[tables.CaseRow]) -> None:
    pairs = ((case.terms, row.fields) for case, row in zip(cases, rows, strict=True))
    differing = [(own, fields) for own, fields in pairs if own and fields.get("terms", own) != own]
    current = current_terms(base.ontology, (code for stored, _row in differing for code in stored))
    for stored, fields in differing:
        # Only an export can name a retired term, so a table's silence does not remove one.
        retired = [current[code].code for code in stored if current[code].obsolete]
        fields["terms"] = keeping_stored_ids(stored, fields["terms"] + retired, current)


def _own_image(actor: Member, case: Case, cell: tables.ImageCell) -> CaseImage | None:
    """Return the case's image if the cell names it as an export of this base does."""
    own = case.images.visible_to(actor) if case.pk else []
    return next((each for each in own if exported_name(case.base, each.pk) == cell.name), None)


def _add_image(
    actor: Member, case: Case, cell: tables.ImageCell, entry: Entry, confirm: bool, report: Report
) -> None:
    image = _own_image(actor, case, cell)
    if image is None:
        file = io.BytesIO(read_image(entry))
        image, is_new = images.add_image(actor=actor, case=case, file=file)
        report.images += is_new
    if cell.marks:
        images.mark_image(actor=actor, image=image, **cell.marks)
    if confirm and not image.confirmed:
        images.confirm_image(actor=actor, image=image)
