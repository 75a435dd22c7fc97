"""All that is learnt from a base's cases."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields
from functools import cached_property, lru_cache
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from tagsite.methods.ontology import network
from tagsite.methods.ontology.cases import NO_OUTCOME, Cases, Domain, term_matrix
from tagsite.methods.ontology.hierarchy import Hierarchy
from tagsite.methods.ontology.outcomes import OutcomeTables, learn_outcomes
from tagsite.methods.ontology.similarity import Row, Similarity

CACHED_ROW_ENTRIES = 500_000
SPARSE_PARTS = ("data", "indices", "indptr")


@dataclass(frozen=True)
class Model:
    hierarchy: Hierarchy
    edges: network.EdgeProbabilities
    outcomes: OutcomeTables | None
    is_inferred: bool  # whether `edges` come from the junction tree rather than from counts
    first_visual: int  # terms from this number on are read from images

    @cached_property
    def row(self) -> Callable[[int], Row]:
        similarity = Similarity(self.hierarchy, self.edges)
        return lru_cache(CACHED_ROW_ENTRIES // self.hierarchy.size)(similarity.row)

    def arrays(self) -> dict[str, np.ndarray]:
        return {
            "is_a": self.hierarchy.is_a,
            "associations": self.hierarchy.associations,
            **sparse_arrays(self.hierarchy.ancestors, "ancestors"),
            "numbers": np.array([self.hierarchy.size, self.is_inferred, self.first_visual]),
            **vars(self.edges),
            **(vars(self.outcomes) if self.outcomes else {}),
        }

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> Self:
        size, is_inferred, first_visual = arrays["numbers"].tolist()
        ancestors = sparse_from(arrays, "ancestors", size)
        hierarchy = Hierarchy(size, arrays["is_a"], arrays["associations"], ancestors)
        outcomes = None
        if "totals" in arrays:
            outcomes = OutcomeTables(*(arrays[each.name] for each in fields(OutcomeTables)))
        edges = network.EdgeProbabilities(arrays["up"], arrays["down"])
        return cls(hierarchy, edges, outcomes, bool(is_inferred), first_visual)


def sparse_arrays(matrix: csr_array, name: str) -> dict[str, np.ndarray]:
    return {f"{name}_{part}": getattr(matrix, part) for part in SPARSE_PARTS}


def sparse_from(arrays: Mapping[str, np.ndarray], name: str, columns: int) -> csr_array:
    data, indices, starts = (arrays[f"{name}_{part}"] for part in SPARSE_PARTS)
    return csr_array((data, indices, starts), shape=(len(starts) - 1, columns))


def learn(domain: Domain, cases: Cases) -> Model:
    hierarchy, count = domain.hierarchy, domain.outcome_count
    # As in the paper, outcomes are nodes of the network, though no case is matched by its own.
    outcomes = term_matrix([[] if each == NO_OUTCOME else [each] for each in cases.outcomes], count)
    seen = network.Observations(hierarchy, cases.terms + outcomes @ domain.outcomes)
    counted = network.counted_edges(hierarchy, seen)
    net = network.learn_network(hierarchy, seen) if cases.terms.nnz else None
    inferred = net and network.inferred_edges(hierarchy, net, counted)
    tables = learn_outcomes(hierarchy, cases, count, domain.first_visual) if count else None
    return Model(hierarchy, inferred or counted, tables, inferred is not None, domain.first_visual)
