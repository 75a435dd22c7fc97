"""Importing a table of cases. A preview stores nothing, so the table is sent again to import."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from functools import partial
from pathlib import PureWindowsPath
from typing import IO, Any

from django.core.files.uploadedfile import UploadedFile
from django.utils.translation import gettext as _

from apps.accounts.models import Member
from apps.cases import tables
from apps.cases.models import Access, Action, Case, CaseBase, CaseChange
from apps.cases.services import images
from apps.cases.services.access import changing, require
from apps.cases.services.cases import keeping_stored_ids, outcome_spellings, set_fields
from apps.core.errors import RefusedError
from apps.ontologies.names import key_of
from apps.ontologies.selectors import current_terms, in_batches, resolve

BATCH = 500
ImageOpener = Callable[[str], AbstractContextManager[IO[bytes]]]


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
    data: bytes,
    columns: Mapping[str, str] | None = None,
    values: tables.Replacements | None = None,
    preview: bool = False,
    open_image: ImageOpener | None = None,
    confirm_images: bool = False,
    progress: Callable[[Sequence[Any]], Iterable[Any]] = iter,
) -> Report:
    """Add new references and update known ones, in the fields that the table has columns for."""
    require(actor, base, Access.WRITE)
    resolver = partial(resolve, base.ontology)
    table = tables.read_cases(tables.open_table(data), resolver, columns, values)
    report = Report(table, problems=list(table.problems))
    outcomes = dict.fromkeys(row.fields.get("outcome", "") for row in table.cases)
    spellings = outcome_spellings(base, outcomes)
    for row in table.cases:
        if "outcome" in row.fields:
            row.fields["outcome"] = spellings[row.fields["outcome"]]
    cases = []
    # Short transactions, since SQLite has one writer.
    for start in progress(range(0, len(table.cases), BATCH)):
        with nullcontext() if preview else changing(actor, base):
            cases += _merge(actor, base, table.cases[start : start + BATCH], report, preview)
    if report.added and not {tables.Role.TERMS, tables.Role.IMAGE} & set(table.roles.values()):
        report.problems.append(tables.Problem(_("No column is read as terms."), []))
    wanted = [
        (case, row.line, name)
        for case, row in zip(cases, table.cases, strict=True)
        for name in row.images
    ]
    if wanted and not preview:
        _add_images(actor, progress(wanted), open_image or among([]), confirm_images, report)
    return report


def among(uploads: Sequence[UploadedFile]) -> ImageOpener:
    """Find a table's images among the files sent with it, by name without folders."""
    named = defaultdict(list)
    for upload in uploads:
        named[key_of(upload.name or "")].append(upload)
    asked: dict[str, str] = {}

    def open_image(name: str) -> AbstractContextManager[Any]:
        key = key_of(PureWindowsPath(name).name)
        if not named[key]:
            raise RefusedError(_("The image was not sent with the table."))
        if len(named[key]) > 1 or asked.setdefault(key, name) != name:
            raise RefusedError(_("Several images have this name. Give each its own."))
        return nullcontext(named[key][0])

    return open_image


def _merge(
    actor: Member, base: CaseBase, rows: list[tables.CaseRow], report: Report, preview: bool
) -> list[Case]:
    references = [row.fields["reference"] for row in rows]
    known = {case.reference: case for case in in_batches(base.cases.all(), "reference", references)}
    current = current_terms(base.ontology, (c for case in known.values() for c in case.terms))
    cases, new, edited, history = [], [], [], []
    for row in rows:
        case = known.get(row.fields["reference"]) or Case(base=base)
        fields = dict(row.fields)
        if "terms" in fields:
            # A table cannot name a retired term, so its silence does not remove one.
            retired = [current[code].code for code in case.terms if current[code].obsolete]
            fields["terms"] = keeping_stored_ids(case.terms, fields["terms"] + retired, current)
        changes = set_fields(case, fields)
        if case.pk is None:
            new.append(case)
            history.append(CaseChange(case=case, author=actor, action=Action.IMPORT))
        elif changes:
            case.version += 1
            edited.append(case)
            history.append(
                CaseChange(case=case, author=actor, action=Action.IMPORT, changes=changes)
            )
        cases.append(case)
    report.added += len(new)
    report.updated += len(edited)
    report.unchanged += len(rows) - len(new) - len(edited)
    if not preview:
        Case.objects.bulk_create(new)
        for case in edited:
            case.save()
        CaseChange.objects.bulk_create(history)
    return cases


def _add_images(
    actor: Member,
    wanted: Iterable[tuple[Case, int, str]],
    open_image: ImageOpener,
    confirm: bool,
    report: Report,
) -> None:
    failed = defaultdict(list)
    for case, line, name in wanted:
        try:
            with open_image(name) as file:
                image, is_new = images.add_image(actor=actor, case=case, file=file)
        except RefusedError as error:
            failed[str(error)].append(line)
            continue
        report.images += is_new
        if confirm and not image.confirmed:
            images.confirm_image(actor=actor, image=image)
    report.problems += [tables.Problem(*each) for each in failed.items()]
