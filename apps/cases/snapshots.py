"""What a request searches: the published model with the base's cases as they are now."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from itertools import count
from uuid import UUID

import numpy as np
from scipy.sparse import vstack

from apps.cases import learning
from apps.cases.learnt import BASES_IN_MEMORY, Learnt, store_of
from apps.cases.models import CaseBase, CaseChange
from tagsite.methods.ontology.hierarchy import Indices
from tagsite.methods.ontology.ranking import Ranker


@dataclass(frozen=True)
class BaseSnapshot:
    learnt: Learnt
    ranker: Ranker
    case_ids: Indices  # of the ranker's rows, ascending
    revisions: tuple[int, int]  # of the base and of its ontology

    @property
    def is_learning(self) -> bool:
        # A worker may also be ahead of a request that read the base a moment ago.
        return self.learnt.position.base < self.revisions[0] or self.has_old_ontology

    @property
    def has_old_ontology(self) -> bool:
        return self.learnt.position.ontology < self.revisions[1]


def snapshot_of(base: CaseBase, *, needing: Iterable[str] = ()) -> BaseSnapshot:
    """`needing` lists term ids that may be newer than the published model."""
    revisions = (base.revision, base.ontology.revision)
    learnt = store_of(base.uid).current()
    is_published = learnt is not None and all(code in learnt.vocabulary.index for code in needing)
    kept = _last_snapshots(base.uid)
    last = kept.get(is_published)
    if learnt is None or not is_published:
        is_current = last is not None and last.revisions[1] == revisions[1]
        learnt = last.learnt if last and is_current else learning.unlearnt(base)
    if last is None or last.learnt is not learnt or last.revisions != revisions:
        last = kept[is_published] = BaseSnapshot(learnt, *_cases_now(base, learnt), revisions)
    return last


@lru_cache(BASES_IN_MEMORY)
def _last_snapshots(uid: UUID) -> dict[bool, BaseSnapshot]:
    """A place for one base's, by whether their model is a published one."""
    return {}


def _cases_now(base: CaseBase, learnt: Learnt) -> tuple[Ranker, Indices]:
    """Only the cases that changed since the model was learnt have their terms read again."""
    rows = list(base.cases.values_list("pk", "outcome", "patient"))
    changes = CaseChange.objects.filter(pk__gt=learnt.position.change)
    fresh = learning.findings_of(base.cases.filter(pk__in=changes.values("case")), learnt.levels)
    terms = vstack([learnt.terms, learnt.vocabulary.matrix(case.terms for case in fresh.values())])
    row_of = dict(zip([*learnt.case_ids.tolist(), *fresh], count()))
    # A new case may have been deleted between the two readings.
    rows = [row for row in rows if row[0] in row_of]
    ids = [row[0] for row in rows]
    cases = learnt.vocabulary.cases_with(terms[[row_of[pk] for pk in ids]], [r[1:] for r in rows])
    return Ranker(learnt.model, cases), np.array(ids, np.int64)
