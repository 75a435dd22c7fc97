"""Finding cases by their text and their terms, with the operators of the photo search."""

from collections.abc import Iterable

import numpy as np
from django.db.models import QuerySet

from apps.cases.models import Case, CaseBase
from apps.cases.snapshots import snapshot_of
from apps.core.query import And, Clause, Filter, Not, Or, Phrase, Words, parse
from apps.ontologies.browsing import codes_holding, holding
from apps.ontologies.names import name_key
from apps.ontologies.selectors import resolve


def search(base: CaseBase, text: str, patient: str = "") -> list[int]:
    """Return the ids of the cases that match."""
    cases = base.cases.filter(patient=patient) if patient else base.cases.all()
    everything = _ids(cases)

    def matching(clause: Clause) -> set[int]:
        match clause:
            case And(clauses):
                return everything.intersection(*map(matching, clauses))
            case Or(clauses):
                return set().union(*map(matching, clauses))
            case Not(inner):
                return everything - matching(inner)
            case Phrase(phrase):
                return _with_text(base, cases, phrase, [name_key(phrase)])
            case Words() | Filter():  # An id such as HP:0001250 has the form of a filter.
                return _with_text(base, cases, str(clause), name_key(str(clause)).split())

    # A label or a reference may hold brackets, which are then no operators.
    is_label = not text.lstrip().startswith("-") and resolve(base.ontology, [text]).found
    is_name = is_label or cases.filter(reference=text.strip()).exists()
    return sorted(matching(Phrase(text) if is_name else parse(text)))


def _with_text(base: CaseBase, cases: QuerySet[Case], text: str, parts: list[str]) -> set[int]:
    """Return the cases that have the term that the text names, or else all of its parts."""
    term = resolve(base.ontology, [text]).found.get(text)
    found = [
        _having(base, [term.code] if term else codes_holding(base.ontology, part), bool(term))
        | _ids(cases.filter(holding("searchable", part)))
        for part in ([name_key(text)] if term else parts)
    ]
    return set.intersection(*found) if found else set()


def _ids(cases: QuerySet[Case]) -> set[int]:
    return set(cases.order_by().values_list("pk", flat=True))


def _having(base: CaseBase, codes: Iterable[str], are_needed: bool) -> set[int]:
    """Return the cases with any of these terms, or with one below them."""
    snapshot = snapshot_of(base, needing=codes if are_needed else [])
    named = snapshot.learnt.vocabulary.matrix([codes]).toarray()[0]
    wanted = snapshot.learnt.model.hierarchy.implied @ named
    return set(snapshot.case_ids[np.flatnonzero(snapshot.ranker.cases.terms @ wanted)].tolist())
