"""Reading a table of cases: which column is what, and which term each value means.

Nothing here writes, and nothing of a column that is not mapped gets past it.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import chain
from typing import Any, Self
from urllib.parse import parse_qsl, urlencode

from django.db.models import TextChoices
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from apps.cases.models import MAX_CODE_LENGTH, MAX_NOTES_LENGTH, MAX_TERMS
from apps.core.errors import RefusedError
from apps.files.tables import Row, Table, read_table
from apps.ontologies.names import Resolution, name_key, typed_id
from apps.ontologies.records import LOCAL_PREFIX, Record

Resolver = Callable[[Collection[str]], Resolution]
TermsById = Callable[[Collection[str]], Mapping[str, Record]]
Replacements = Mapping[str, Mapping[str, str]]  # by column, then by value


class Role(TextChoices):
    IGNORE = "ignore", gettext_lazy("Leave out")
    REFERENCE = "reference", gettext_lazy("Reference")
    PATIENT = "patient", gettext_lazy("Patient code")
    PATIENT_AND_REFERENCE = "patient+reference", gettext_lazy("Patient code and reference")
    TERMS = "terms", gettext_lazy("Terms")
    TERMS_AND_REFERENCE = "terms+reference", gettext_lazy("Terms and reference")
    OUTCOME = "outcome", gettext_lazy("Outcome")
    NOTES = "notes", gettext_lazy("Notes")
    IMAGE = "image", gettext_lazy("Image file")


# A heading that may hold a patient's name or hospital number is never guessed.
HEADINGS = {
    Role.REFERENCE: ["reference", "ref", "case", "caseid", "casereference"],
    Role.PATIENT: ["patient", "patientcode"],
    Role.OUTCOME: ["outcome", "pathology"],
    Role.NOTES: ["notes"],
    Role.IMAGE: ["image", "images"],
    Role.TERMS: [
        *("terms", "findings", "assessment", "birads"),
        *("calctype", "calcdistribution", "massshape", "massmargins"),
    ],
}
# CBIS-DDSM has no reference: a row is one view of one abnormality.
CBIS_DDSM = {
    "patientid": Role.PATIENT_AND_REFERENCE,
    **dict.fromkeys(["leftorrightbreast", "imageview", "abnormalityid"], Role.REFERENCE),
    "abnormalitytype": Role.TERMS_AND_REFERENCE,
}
# A table with these columns is an export, whose values are taken exactly as they stand.
EXPORT_COLUMNS = ["reference", "patient", "terms", "labels", "outcome", "notes"]
BLANKS = {"n/a", "#n/a", "na", "?", "-", "–"}
SAME_OUTCOME = {"benign without callback": "benign"}
_MARK = r"(?:region=\d{1,6}(?:,\d{1,6}){3}|(?!region=)[a-z]{1,20}=\d)"
_IMAGE_MARKS = re.compile(rf"#{_MARK}(?:&{_MARK}){{0,9}}\Z")


@dataclass(frozen=True)
class Problem:
    """A value or a whole row that cannot be imported, with every row where it stands."""

    message: str
    rows: list[int]
    column: str = ""
    value: str = ""


@dataclass(frozen=True)
class ImageCell:
    """An image as a table names it: `a.dcm`, or `a.dcm#region=10,20,64,64&roughness=2`."""

    name: str
    marks: dict[str, Any]  # as `mark_image` takes them

    @classmethod
    def read(cls, text: str) -> Self:
        found = _IMAGE_MARKS.search(text)
        if not found:
            return cls(text, {})
        values = dict(parse_qsl(found[0][1:]))
        region = values.pop("region", None)
        marks: dict[str, Any] = {"levels": {name: int(level) for name, level in values.items()}}
        if region:
            marks["region"] = [int(number) for number in region.split(",")]
        return cls(text[: found.start()], marks)

    def __str__(self) -> str:
        region = self.marks["region"]
        values = ({"region": ",".join(map(str, region))} if region else {}) | self.marks["levels"]
        return f"{self.name}#{urlencode(values, safe=',')}".removesuffix("#")


@dataclass(frozen=True)
class CaseRow:
    line: int
    fields: dict[str, Any]  # only those that the table has a column for
    images: list[ImageCell]


@dataclass
class CaseTable:
    roles: dict[str, str]
    examples: dict[str, str]
    cases: list[CaseRow] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)


def check_fields(fields: Mapping[str, Any]) -> None:
    if fields.get("reference") == "":
        raise RefusedError(_("A case needs a reference."))
    limits = dict.fromkeys(["reference", "patient", "outcome"], MAX_CODE_LENGTH)
    for name, most in (limits | {"notes": MAX_NOTES_LENGTH}).items():
        if len(fields.get(name, "")) > most:
            message = _("“%(name)s” has more than %(most)d characters.")
            raise RefusedError(message % {"name": name, "most": most})
    if len(fields.get("terms", [])) > MAX_TERMS:
        raise RefusedError(_("A case has at most %(most)d terms.") % {"most": MAX_TERMS})


def open_table(data: bytes) -> Table:
    aliases = {"reference": HEADINGS[Role.REFERENCE][1:], "patient_id": [], "terms": []}
    table = read_table(data, [], aliases, known=[*chain(*HEADINGS.values()), *CBIS_DDSM])
    if not table.rows:
        raise RefusedError(_("The table is empty."))
    return table


def guess_roles(columns: list[str]) -> dict[str, str]:
    letters = {column: "".join(filter(str.isalnum, column)) for column in columns}
    known = {heading: role for role, headings in HEADINGS.items() for heading in headings}
    if set(CBIS_DDSM) <= set(letters.values()):
        known |= CBIS_DDSM
    roles: dict[str, str] = {column: known.get(letters[column], Role.IGNORE) for column in columns}
    # Where the plain column is there, its look-alikes are something else.
    plain = set(columns) - {Role.TERMS}
    return {name: Role.IGNORE if role in plain - {name} else role for name, role in roles.items()}


def read_cases(
    table: Table,
    resolve: Resolver,
    roles: Mapping[str, str] | None = None,
    replacements: Replacements | None = None,
    terms_by_id: TermsById = lambda ids: {},
) -> CaseTable:
    """`roles` corrects the guessed ones. A replacement of "" leaves a value out on purpose."""
    chosen = guess_roles(table.columns) | _checked(table, roles or {})
    filled = {name: next((row[name] for row in table.rows if row[name]), "") for name in chosen}
    examples = {name: filled[name][:80] for name in table.columns}
    result = CaseTable(chosen, examples)
    columns = defaultdict(list)
    for column, role in chosen.items():
        for part in role.split("+"):
            columns[part].append(column)
    if not columns[Role.REFERENCE]:
        message = _("Choose the column that holds each case's reference, or name it “reference”.")
        result.problems.append(Problem(message, []))
        return result
    replacements = {name_key(column): values for column, values in (replacements or {}).items()}
    for column in columns[Role.OUTCOME]:
        if any(row[column] == "+" for row in table.rows):
            # Beside a plus, a minus is an outcome and not a blank.
            replacements[name_key(column)] = {"-": "-", **replacements.get(name_key(column), {})}
    is_export = set(EXPORT_COLUMNS) <= set(table.columns)
    values = {
        row.line: [(name, value) for name in columns[Role.TERMS] for value in row.items_in(name)]
        for row in table.rows
    }
    exported = _exported_terms(table, values, terms_by_id) if is_export else set()
    terms = _TermReader(values, exported, resolve, replacements)
    seen: dict[str, CaseRow] = {}
    refused = defaultdict(list)
    for row in table.rows:
        case = _case(row, columns, terms, replacements, is_export=is_export)
        try:
            check_fields(case.fields)
        except RefusedError as error:
            refused[str(error)].append(row.line)
            continue
        first = seen.setdefault(case.fields["reference"], case)
        if first.fields != case.fields:
            message = _("The reference “%(name)s” is that of row %(line)d, with other values.")
            refused[message % {"name": case.fields["reference"], "line": first.line}] += [row.line]
        elif first is not case:
            first.images.extend(case.images)
    result.cases = list(seen.values())
    result.problems = [*terms.problems(), *(Problem(*each) for each in refused.items())]
    return result


def _exported_terms(
    table: Table, values: dict[int, list[tuple[str, str]]], terms_by_id: TermsById
) -> set[str]:
    """Put its label in place of each id that means another term here. Return the retired ids.

    Every site numbers its own terms alike, so such an id counts only if the row has its label too.
    """
    terms = terms_by_id({value for own in values.values() for _column, value in own})
    for row in table.rows:
        own, labels = values[row.line], row.items_in("labels")
        for at, (column, code) in enumerate(own):
            names = [terms[code].label, *terms[code].synonyms] if code in terms else []
            is_paired = len(labels) == len(own)
            its_labels = {labels[at]} if is_paired else set(labels)
            if code.startswith(LOCAL_PREFIX) and labels and its_labels.isdisjoint(names):
                own[at] = column, labels[at] if is_paired else f"{code} (?)"
    return {code for code, term in terms.items() if term.obsolete}


class _TermReader:
    """Resolves all the values of the term columns at once."""

    def __init__(
        self,
        by_line: Mapping[int, list[tuple[str, str]]],
        retired: Collection[str],
        resolve: Resolver,
        replacements: Replacements,
    ) -> None:
        self.values, self.replacements = by_line, replacements
        self.unknown: dict[tuple[str, str], list[int]] = defaultdict(list)
        values = set().union(*self.values.values())
        readings = {each: list(self._readings(*each)) for each in values}
        self.resolution = resolve({t for ways in readings.values() for way in ways for t in way})
        found = self.resolution.found
        self.meanings = {
            value: next(
                ([found[t].code for t in way] for way in ways if all(t in found for t in way)), None
            )
            for value, ways in readings.items()
        }
        self.meanings |= {(column, text): [text] for column, text in values if text in retired}

    def ids_in(self, row: Row) -> list[str]:
        ids = []
        for value in self.values[row.line]:
            if (meaning := self.meanings[value]) is None:
                self.unknown[value].append(row.line)
            ids += meaning or []
        return list(dict.fromkeys(ids))

    def problems(self) -> Iterator[Problem]:
        for (column, value), rows in self.unknown.items():
            text = _replaced(self.replacements, column, value)
            yield Problem(self.resolution.problems[text], rows, column, value)

    def _readings(self, column: str, value: str) -> Iterator[list[str]]:
        """Yield the lists of terms that a value may stand for, likeliest first."""
        text = _replaced(self.replacements, column, value)
        if not text:
            yield []
            return
        yield [text]
        if column != Role.TERMS:
            yield [f"{column} {text}"]  # such as "assessment 4"
        for joiners in (r"[,|\n]", r"[-,|\n]"):
            if len(parts := [p.strip() for p in re.split(joiners, text) if p.strip()]) > 1:
                yield parts


def _checked(table: Table, roles: Mapping[str, str]) -> dict[str, str]:
    columns = {name_key(column): column for column in table.columns}
    for column, role in roles.items():
        if name_key(column) not in columns:
            raise RefusedError(_("The table has no column “%(name)s”.") % {"name": column})
        if role not in Role.values:
            message = _("“%(role)s” is not one of: %(all)s.")
            raise RefusedError(message % {"role": role, "all": ", ".join(Role.values)})
    return {columns[name_key(column)]: role for column, role in roles.items()}


def _replaced(replacements: Replacements, column: str, value: str) -> str:
    chosen = replacements.get(name_key(column), {}).get(value) if replacements else None
    return ("" if value.lower() in BLANKS else value) if chosen is None else typed_id(chosen)


def _case(
    row: Row,
    columns: Mapping[str, list[str]],
    terms: _TermReader,
    replacements: Replacements,
    *,
    is_export: bool,
) -> CaseRow:
    fields: dict[str, Any] = {}
    for role, joiner in [(Role.REFERENCE, "_"), (Role.PATIENT, "_"), (Role.NOTES, "\n")]:
        if columns[role]:
            fields[role.value] = joiner.join(filter(None, (row[name] for name in columns[role])))
    if not is_export and fields.get("patient", "").lower() in BLANKS:
        fields["patient"] = ""
    if is_export and columns[Role.OUTCOME] == [Role.OUTCOME]:
        fields["outcome"] = replacements.get("outcome", {}).get(row["outcome"], row["outcome"])
    elif columns[Role.OUTCOME]:
        values = (_replaced(replacements, name, row[name]) for name in columns[Role.OUTCOME])
        outcome = next(filter(None, values), "").rstrip(".")
        fields["outcome"] = SAME_OUTCOME.get(name_key(outcome), outcome)
    if columns[Role.TERMS]:
        fields["terms"] = terms.ids_in(row)
    images = [item for name in columns[Role.IMAGE] for item in row.items_in(name)]
    return CaseRow(row.line, fields, list(map(ImageCell.read, images)))
