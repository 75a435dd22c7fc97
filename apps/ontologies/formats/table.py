"""An ontology as a table with a row for each term, or for each of its parents."""

import re
from collections.abc import Collection

from django.utils.translation import gettext as _

from apps.core.errors import RefusedError
from apps.files.tables import Row, read_table, write_table
from apps.ontologies.formats.iris import THING
from apps.ontologies.names import resolve_among
from apps.ontologies.records import DEFAULT_RELATION, SCOPES, Document, Record
from apps.ontologies.tidying import one_line, warn

_IDS = ["id", "rid", "code", "identifier", "curie", "iri", "uri"]
_KINDS = ["term", "class", "concept"]
_HEADINGS = {
    "id": [*_IDS, *(f"{kind} {name}" for kind in _KINDS for name in _IDS), "notation"],
    "label": ["preferred label", "pref label", "preferred name", "name", "term name", "term label",
              *_KINDS, "title"],
    "parents": [*(f"parent {name}{s}" for name in _IDS for s in ("", "s")), "parent", "is a",
                "broader", "broader term", "subclass of", "superclass", "parent term",
                "parent label", "parent name"],
    "synonyms": ["synonym", "exact synonyms", "alt label", "alt labels", "aliases"],
    **{f"{scope}_synonyms": [] for scope in SCOPES},
    "definition": ["definitions", "def", "description"],
    "comment": ["comments", "note", "notes"],
    "associations": ["association", "related"],
    "alt_ids": ["alt id", "alternative ids"],
    "xrefs": ["xref", "cross references"],
    "obsolete": ["is obsolete", "deprecated", "retired"],
    "replaced_by": ["replacement"],
    "consider": [],
}  # fmt: skip
_BLANKS = {"na", "n/a", "nan", "null", "none", "-", "#n/a", "\\n", "owl:thing", THING.lower()}
_ROUNDED_NUMBER = re.compile(r"\d([.,]\d+)?[eE]\+\d+")
_YES = {"true", "yes", "y", "1", "1.0", "x", "t"}
_NO = {"false", "no", "n", "0", "0.0", "f", "", *_BLANKS}


def read(data: bytes) -> Document:
    table = read_table(data, ["label"], _HEADINGS)
    document = Document()
    # BioPortal separates with bars. A table with every column is an export, where a bar is text.
    has_bars = not _HEADINGS.keys() <= set(table.columns)
    for row in table.rows:
        is_rule = not "".join(row.cells.values()).strip("-–—")
        if not is_rule:
            code = _id_in(row, "id" if "id" in table.columns else "label")
            _read_row(row, document.term(code), has_bars)
    _read_references(document.terms)
    unread = [name for name in table.columns if name not in _HEADINGS]
    if "parents" not in table.columns and (doubtful := [n for n in unread if "parent" in n]):
        raise RefusedError(_("If “%s” holds the parents, name it “parents”.") % doubtful[0])
    warn(document, _("Columns that were not read"), unread)
    if "parents" not in table.columns:
        document.warnings.append(_("No column is named “parents”, so the terms form a flat list."))
    return document


def _id_in(row: Row, column: str) -> str:
    code = one_line(row[column])
    if not code:
        raise RefusedError(_("Row %(line)d has no id.") % {"line": row.line})
    if _ROUNDED_NUMBER.fullmatch(code):
        message = _(
            "Row %(line)d has the id %(id)s, which a spreadsheet rounded. Save ids as text."
        )
        raise RefusedError(message % {"line": row.line, "id": code})
    return code


def _read_row(row: Row, term: Record, has_bars: bool) -> None:
    def items(column: str) -> list[str]:
        found = row.items_in(column) if row[column] else []
        if has_bars:
            return [part.strip() for item in found for part in item.split("|") if part.strip()]
        return found

    if term.label and row["label"] and one_line(row["label"]) != one_line(term.label):
        message = _("Row %(line)d labels %(id)s “%(new)s”, but an earlier row has “%(old)s”.")
        values = {"line": row.line, "id": term.code, "new": row["label"], "old": term.label}
        raise RefusedError(message % values)
    if row["obsolete"].lower() not in _YES | _NO:
        message = _("Row %(line)d: “%(value)s” under obsolete must be true or false.")
        raise RefusedError(message % {"line": row.line, "value": row["obsolete"]})
    term.obsolete |= row["obsolete"].lower() in _YES
    for name in ("label", "definition", "comment"):
        setattr(term, name, getattr(term, name) or row[name])
    for name in ("parents", "synonyms", "alt_ids", "xrefs", "replaced_by", "consider"):
        getattr(term, name).extend(items(name))
    for scope in SCOPES:
        for text in items(f"{scope}_synonyms"):
            term.add_synonym(text, scope)
    for item in items("associations"):
        relation, arrow, target = item.partition(" -> ")
        term.associations.append([relation, target] if arrow else [DEFAULT_RELATION, item])


def _read_references(terms: dict[str, Record]) -> None:
    """People name a parent by its label, list several with commas, or write N/A for none."""
    written = {text for term in terms.values() for text in _references(term)} - terms.keys()
    if not written:
        return
    # A column of numbers with gaps comes out of a data frame as 12.0.
    pieces = {
        text: [part.strip().removesuffix(".0") for part in re.split(r",|\n", text)]
        for text in written
    }
    found = resolve_among(terms, written.union(*pieces.values())).found
    meant: dict[str, list[str]] = {}
    for text in written:
        if text in found:
            meant[text] = [found[text].code]
        elif text.lower() in _BLANKS:
            meant[text] = []
        elif all(piece in found for piece in pieces[text]):
            meant[text] = [found[piece].code for piece in pieces[text]]

    def codes(texts: Collection[str]) -> list[str]:
        return [code for text in texts for code in meant.get(text, [text])]

    for term in terms.values():
        term.parents, term.replaced_by = codes(term.parents), codes(term.replaced_by)
        term.associations = [[name, code] for name, to in term.associations for code in codes([to])]


def _references(term: Record) -> list[str]:
    return [*term.parents, *term.replaced_by, *(target for _, target in term.associations)]


def write(document: Document) -> bytes:
    return b"".join(write_table(list(_HEADINGS), map(_cells, document.terms.values())))


def _cells(term: Record) -> list[object]:
    def synonyms(scope: str | None) -> list[str]:
        return [text for text in term.synonyms if term.scopes.get(text) == scope]

    special: dict[str, object] = {
        "id": term.code,
        "synonyms": synonyms(None),
        **{f"{scope}_synonyms": synonyms(scope) for scope in SCOPES},
        "associations": [" -> ".join(pair) for pair in term.associations],
        "obsolete": "true" if term.obsolete else "",
    }
    return [special[name] if name in special else getattr(term, name) for name in _HEADINGS]
