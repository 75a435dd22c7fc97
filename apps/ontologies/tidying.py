"""Making a parsed file sound, whatever its format, and saying what that took."""

import re
import unicodedata
from collections.abc import Iterable, Mapping

from django.utils.translation import gettext as _

from apps.core.errors import RefusedError
from apps.ontologies.graph import parents_first
from apps.ontologies.records import MAX_ID_LENGTH, MAX_TITLE_LENGTH, Document, Record

EXAMPLES = 12
# Neither XML nor PostgreSQL can hold these.
_UNSTORABLE = re.compile("[\0-\x08\x0e-\x1b\ud800-\udfff\ufffe\uffff]")


def tidy(document: Document) -> Document:
    terms = document.terms
    if not terms:
        raise RefusedError(_("The file declares no terms."))
    unlabelled = [code for code, term in terms.items() if not term.label.strip()]
    for term in terms.values():
        normalise(term)
    _lead_retired_ids_to_their_heirs(terms)
    _tidy_header(document)
    undeclared = {parent for term in terms.values() for parent in term.parents} - terms.keys()
    warn(document, _("Imports that were not fetched"), document.imports)
    warn(document, _("Terms without a label, shown by their id"), unlabelled)
    warn(document, _("Parents that the file does not declare"), sorted(undeclared))
    warn(document, _("Is-a links left out, as they close a cycle"), break_cycles(terms))
    return document


def normalise(term: Record) -> Record:
    """Give equal terms one form: single-line names, and lists sorted without repeats."""
    term.label = one_line(term.label) or term.code
    term.definition, term.comment = lines(term.definition), lines(term.comment)
    if term.synonyms:
        term.synonyms = _sorted(map(one_line, term.synonyms))
        term.scopes = {one_line(text): scope for text, scope in term.scopes.items()}
    if term.scopes:
        term.scopes = {text: term.scopes[text] for text in term.synonyms if text in term.scopes}
    if term.xrefs:
        term.xrefs = _sorted(map(one_line, term.xrefs))
    for name in ("alt_ids", "parents", "replaced_by", "consider"):
        if len(codes := getattr(term, name)) > 1:
            setattr(term, name, _sorted(codes))
    if term.associations:
        pairs = {("_".join(relation.split()), target) for relation, target in term.associations}
        term.associations = [list(pair) for pair in sorted(pairs)]
    codes = [term.code, *term.parents, *term.alt_ids, *term.replaced_by, *term.consider]
    for code in (*codes, *(part for pair in term.associations for part in pair)):
        if not code or len(code) > MAX_ID_LENGTH or not code.isprintable():
            message = _("The id %(id)r is not one line of 1 to %(limit)d characters.")
            raise RefusedError(message % {"id": code[:60], "limit": MAX_ID_LENGTH})
    return term


def break_cycles(terms: Mapping[str, Record]) -> list[str]:
    """Remove the is-a edges that close a cycle, and name them."""
    closing = parents_first({code: term.parents for code, term in terms.items()})[1]
    for child, parent in closing:
        terms[child].parents = [code for code in terms[child].parents if code != parent]
    return [f"{child} → {parent}" for child, parent in closing]


def warn(document: Document, what: str, items: list[str]) -> None:
    if items:
        examples = ", ".join(items[:EXAMPLES]) + (", …" if len(items) > EXAMPLES else "")
        document.warnings.append(f"{what} ({len(items):,}): {examples}")


def one_line(text: str) -> str:
    return " ".join(_storable(text).split())


def lines(text: str) -> str:
    return "\n".join(_storable(text).replace("\x1f", " ").strip().splitlines()) if text else ""


def _storable(text: str) -> str:
    return unicodedata.normalize("NFC", _UNSTORABLE.sub("", text))


def _sorted(texts: Iterable[str]) -> list[str]:
    return sorted(set(texts) - {""})


def _tidy_header(document: Document) -> None:
    document.title = one_line(document.title)[:MAX_TITLE_LENGTH]
    document.description = lines(document.description)
    document.version, document.licence = one_line(document.version), one_line(document.licence)
    document.imports = _sorted(map(one_line, document.imports))
    document.prefixes = {one_line(key): one_line(iri) for key, iri in document.prefixes.items()}
    used = {relation for term in document.terms.values() for relation, _ in term.associations}
    labels = document.relations.items()
    document.relations = {code: one_line(label) for code, label in labels if code in used}


def _lead_retired_ids_to_their_heirs(terms: Mapping[str, Record]) -> None:
    for heir in terms.values():
        for alt_id in heir.alt_ids:
            old = terms.get(alt_id)
            if old and old is not heir and old.obsolete and not old.replaced_by:
                old.replaced_by = [heir.code]
