"""What a request searches: the published model with the base's cases as they are now."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from uuid import UUID

import numpy as np
from numpy.typing import NDArray

from apps.cases import learning
from apps.cases.models import CaseBase
from apps.engine.ontology.ranking import Ranker


@dataclass(frozen=True)
class Snapshot:
    learnt: learning.Learnt
    ranker: Ranker
    case_ids: NDArray[np.int64]  # of the ranker's rows, ascending
    is_learning: bool  # whether a worker has yet to catch up


def snapshot_of(base: CaseBase, *, needing: Iterable[str] = ()) -> Snapshot:
    """`needing` lists term ids that may be newer than the published model."""
    snapshot = _snapshot(base, learning.shelf_of(base.uid).current())
    if snapshot.is_learning and not snapshot.learnt.vocabulary.index.keys() >= set(needing):
        return _snapshot(base, None)
    return snapshot


def _snapshot(base: CaseBase, published: learning.Learnt | None) -> Snapshot:
    revisions = [base.revision, base.ontology.revision]
    kept = _kept(base.uid, published is None)
    for at, snapshot in kept:
        if at == revisions and (published is None or published is snapshot.learnt):
            return snapshot
    learnt = published or learning.unlearnt(base)
    findings = learning.findings_of(base, learnt.classifiers)
    snapshot = Snapshot(
        learnt,
        Ranker(learnt.model, learnt.vocabulary.cases(list(findings.values()))),
        np.fromiter(findings, np.int64),
        # A worker may be ahead of a request that read the base a moment ago.
        learnt.revisions < revisions,
    )
    kept[:] = [(revisions, snapshot)]
    return snapshot


@lru_cache(learning.BASES_IN_MEMORY)
def _kept(uid: UUID, is_unlearnt: bool) -> list[tuple[list[int], Snapshot]]:
    """A place for a base's last snapshot, with the revisions that it was made at."""
    return []
