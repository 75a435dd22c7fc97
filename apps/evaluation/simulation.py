"""Made-up patients for a base of disease profiles, and the baseline to compare with."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from tagsite.methods.ontology.hierarchy import Floats, Hierarchy, Indices, members


@dataclass(frozen=True)
class Patient:
    """How a patient is made from a profile."""

    own: int  # of the profile's terms
    foreign: int  # terms drawn from all profiles
    vaguer: float = 0.0  # the chance that an own term becomes a parent
    sideways: float = 0.0  # the chance that it becomes a child or a sibling instead
    steps: int = 1  # how far up a vaguer term goes


PATIENTS = {
    "vague": Patient(own=4, foreign=2, vaguer=0.5),
    "very vague": Patient(own=6, foreign=1, vaguer=0.75, steps=2),
    "exact": Patient(own=3, foreign=0),
    "mistaken": Patient(own=5, foreign=3, vaguer=0.25, sideways=0.5),
}


def simulate(
    hierarchy: Hierarchy, profiles: csr_array, chosen: Indices, kind: Patient
) -> Iterator[Indices]:
    """Yield a patient's terms for each chosen profile."""
    random = np.random.default_rng(0)
    children = hierarchy.parents.T.tocsr()

    def step(edges: csr_array, term: int) -> int:
        options = members(edges, term)
        return int(random.choice(options)) if len(options) else term

    def blurred(term: int) -> int:
        draw = random.random()
        if draw < kind.vaguer:
            for _ in range(kind.steps):
                term = step(hierarchy.parents, term)
            return term
        if draw < kind.vaguer + kind.sideways:
            has_children = hierarchy.child_counts[term] > 0
            return step(children, term if has_children else step(hierarchy.parents, term))
        return term

    for profile in chosen:
        own = random.permutation(members(profiles, profile))[: kind.own]
        yield np.unique([*map(blurred, own), *random.choice(profiles.indices, kind.foreign)])


class Resnik:
    """Best-match average of the information in the most informative common ancestor."""

    def __init__(self, hierarchy: Hierarchy, profiles: csr_array) -> None:
        self.hierarchy, self.profiles = hierarchy, profiles
        counts = (profiles @ hierarchy.implied).sign().sum(axis=0)
        self.information = -np.log2(np.maximum(counts, 1) / profiles.shape[0])

    def scores(self, query: Indices) -> tuple[Floats, Floats]:
        """Return each profile's score from the query's side alone, and from both sides."""
        starts = self.profiles.indptr[:-1]
        pairs = np.array([self._row(term)[self.profiles.indices] for term in query])
        forward = np.maximum.reduceat(pairs, starts, axis=1).mean(axis=0)
        backward = np.add.reduceat(pairs.max(axis=0), starts) / np.diff(self.profiles.indptr)
        return forward, (forward + backward) / 2

    def _row(self, term: int) -> Floats:
        above = members(self.hierarchy.implied, term)
        return self.hierarchy.best_common(above, self.information[above].astype(np.float32))[0]


def rank_of(scores: Floats, target: int) -> float:
    """Return the target's place, in the middle of those that tie with it."""
    scores = scores.round(6)
    return float((scores > scores[target]).sum() + ((scores == scores[target]).sum() + 1) / 2)
