"""Finding cases by their text and their terms."""

from collections.abc import Iterable
from functools import partial

import numpy as np
from django.db.models import QuerySet

from apps.cases.models import Case, CaseBase
from apps.cases.snapshots import Snapshot, snapshot_of
from apps.ontologies.browsing import MAX_SEARCH_WORDS, codes_holding, holding
from apps.ontologies.names import key_of
from apps.ontologies.selectors import resolve


def search(base: CaseBase, text: str, patient: str = "") -> list[int]:
    """Return the ids of the cases that have the term that the text names, or all of its words."""
    cases = base.cases.filter(patient=patient) if patient else base.cases.all()
    found = _ids(cases)
    if not text.strip():
        return sorted(found)
    term = resolve(base.ontology, [text]).found.get(text)
    having = partial(_having, snapshot_of(base, needing=[term.code] if term else []))
    for word in [key_of(text)] if term else key_of(text).split()[:MAX_SEARCH_WORDS]:
        codes = [term.code] if term else codes_holding(base.ontology, word)
        found &= having(codes) | _ids(cases.filter(holding("searchable", word)))
    return sorted(found)


def _ids(cases: QuerySet[Case]) -> set[int]:
    return set(cases.order_by().values_list("pk", flat=True))


def _having(snapshot: Snapshot, codes: Iterable[str]) -> set[int]:
    """Return the cases with any of these terms, or with one below them."""
    named = snapshot.learnt.vocabulary.matrix([codes]).toarray()[0]
    wanted = snapshot.learnt.model.hierarchy.implied @ named
    return set(snapshot.case_ids[np.flatnonzero(snapshot.ranker.cases.terms @ wanted)].tolist())
