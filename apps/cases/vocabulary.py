"""From the ids and words that cases hold to the methods' numbers. No database is needed."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

import numpy as np
from django.utils.translation import gettext as _
from scipy.sparse import csr_array

from apps.ontologies.graph import Graph
from tagsite.methods.ontology.cases import NO_OUTCOME, Cases, Domain, term_matrix
from tagsite.methods.ontology.hierarchy import Hierarchy, members
from tagsite.methods.ontology.visual import SCALES

MAX_OUTCOMES = 50
OTHER_OUTCOMES = "(other)"
VISUAL = "visual"


@dataclass(frozen=True)
class Findings:
    """A case, as far as learning and ranking need it."""

    terms: Sequence[str]
    outcome: str = ""
    patient: str = ""


@dataclass(frozen=True)
class CaseVocabulary:
    """An ontology's live terms, then the visual ones, and a base's outcomes."""

    ids: list[str]
    labels: list[str]
    index: dict[str, int]  # by id, replaced and alternative ones included
    outcomes: list[str]
    outcome_terms: list[list[int]]  # for each outcome, the ontology's term for it, if any
    # Terms that only restate an outcome, by which no case is matched.
    outcome_like: list[int] = field(default_factory=list)

    @classmethod
    def with_domain(
        cls, graph: Graph, outcomes: Iterable[str], outcome_ids: Mapping[str, str]
    ) -> tuple[Self, Domain]:
        """`outcomes` has an entry for each case, and `outcome_ids` the terms that they name."""
        ids, labels = list(graph.ids), list(graph.labels)
        index = dict(graph.index)
        is_a = [(child, parent) for child, above in enumerate(graph.parents) for parent in above]
        for code, label, parent in _visual_terms():
            index[code] = len(ids)
            is_a += [(len(ids), index[parent])] if parent else []
            ids.append(code)
            labels.append(label)
        edges = (np.array(each, np.int32).reshape(-1, 2) for each in (is_a, graph.associations))
        hierarchy = Hierarchy(len(ids), *edges)
        names = [name for name, _count in Counter(filter(None, outcomes)).most_common()]
        if len(names) > MAX_OUTCOMES:
            names[MAX_OUTCOMES - 1 :] = [OTHER_OUTCOMES]
        terms = [[index[outcome_ids[n]]] if outcome_ids.get(n) in index else [] for n in names]
        like = [members(hierarchy.descendants, term).tolist() for own in terms for term in own]
        vocabulary = cls(ids, labels, index, names, terms, sorted(set().union(*like)))
        return vocabulary, Domain(hierarchy, len(graph.ids), term_matrix(terms, len(ids)))

    def numbers(self, ids: Iterable[str]) -> list[int]:
        """Return the terms to match by. Retired ones that nothing replaces drop out."""
        return [*dict.fromkeys(self._matchable[code] for code in ids if code in self._matchable)]

    def matrix(self, term_lists: Iterable[Iterable[str]]) -> csr_array:
        return term_matrix([self.numbers(ids) for ids in term_lists], len(self.ids))

    def cases(self, findings: Sequence[Findings]) -> Cases:
        terms = self.matrix(case.terms for case in findings)
        return self.cases_with(terms, [(case.outcome, case.patient) for case in findings])

    def cases_with(self, terms: csr_array, rows: Sequence[Sequence[str]]) -> Cases:
        """`rows` has an outcome and a patient code for each row of `terms`."""
        codes = {name: number for number, name in enumerate(self.outcomes)} | {"": NO_OUTCOME}
        other = codes.get(OTHER_OUTCOMES, NO_OUTCOME)
        outcomes = [codes.get(outcome, other) for outcome, _patient in rows]
        seen: dict[str | int, int] = {}
        # A case without a patient code is taken for a patient of its own.
        patients = [seen.setdefault(row[1] or at, len(seen)) for at, row in enumerate(rows)]
        return Cases(terms, np.array(outcomes, np.int32), np.array(patients, np.int32))

    @cached_property
    def _matchable(self) -> dict[str, int]:
        left_out = set(self.outcome_like)
        return {code: number for code, number in self.index.items() if number not in left_out}


def _level_id(scale: str, level: int | str) -> str:
    return f"{VISUAL}:{scale}:{level}"


def level_ids(levels: Mapping[str, int]) -> list[str]:
    return [_level_id(scale, level) for scale, level in levels.items()]


def scale_labels() -> dict[str, tuple[str, str, str]]:
    """Return each scale's name, and those of its low and high halves."""
    return {
        "roughness": (_("roughness"), _("small roughness"), _("great roughness")),
        "uniformity": (_("grey uniformity"), _("non-uniform grey"), _("uniform grey")),
        "density": (_("cluster density"), _("low cluster density"), _("high cluster density")),
    }


def _visual_terms() -> Iterable[tuple[str, str, str | None]]:
    """Yield (id, label, parent's id), parents first."""
    top = f"{VISUAL}:all"
    yield top, _("visual semantics"), None
    for scale in SCALES:
        name, low, high = scale_labels()[scale.name]
        head = f"{VISUAL}:{scale.name}"
        yield head, name, top
        yield _level_id(scale.name, "low"), low, head
        yield _level_id(scale.name, "high"), high, head
        for level in range(1, scale.levels + 1):
            half = _level_id(scale.name, "low" if level <= scale.lower else "high")
            yield _level_id(scale.name, level), f"{name} {level}", half
