"""Cases as arrays."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from tagsite.methods.ontology.hierarchy import Hierarchy, Indices

NO_OUTCOME = -1


@dataclass(frozen=True)
class Domain:
    """What cases can be described with."""

    hierarchy: Hierarchy
    first_visual: int  # the top of the terms that are read from images, which come last
    outcomes: csr_array  # (outcome, term): 1 where the ontology has a term for the outcome

    @property
    def outcome_count(self) -> int:
        return self.outcomes.shape[0]


@dataclass(frozen=True)
class Cases:
    terms: csr_array  # (case, term): 1 for the terms as recorded, without what they imply
    outcomes: Indices  # from 0, or NO_OUTCOME
    patients: Indices  # from 0, equal for one patient's cases

    def __len__(self) -> int:
        return len(self.outcomes)

    def subset(self, rows: np.ndarray) -> Self:
        return type(self)(self.terms[rows], self.outcomes[rows], self.patients[rows])


def term_matrix(term_sets: Sequence[Collection[int]], size: int) -> csr_array:
    starts = np.cumsum([0, *map(len, term_sets)], dtype=np.int32)
    columns = np.fromiter(chain.from_iterable(term_sets), np.int32, starts[-1])
    ones = np.ones(len(columns), np.float32)
    return csr_array((ones, columns, starts), shape=(len(term_sets), size))
