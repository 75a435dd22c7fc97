"""The hierarchy as a Bayesian network: its tables (eq. 3 to 5) and each edge's probabilities."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from tagsite.methods.ontology.hierarchy import Floats, Hierarchy, Indices, members, off_cycles
from tagsite.methods.ontology.junction_tree import JunctionTree, Network

# Cases added to each cell. With 0 the estimate is the paper's, and one unseen pair cuts every path.
PRIOR = 0.5
MAX_NODES = 400
MAX_PARENTS = 10
MAX_IN_A_CLIQUE = 18


@dataclass(frozen=True)
class EdgeProbabilities:
    """For each of `Hierarchy.edges`: P(upper | lower) and P(lower | upper)."""

    up: Floats
    down: Floats


class Observations:
    """What the cases say of each term. A term is absent, unless its whole group is blank."""

    def __init__(self, hierarchy: Hierarchy, terms: csr_array) -> None:
        self.present = (terms @ hierarchy.implied).sign().T.tocsr()  # (term, case)
        self._groups = hierarchy.implied[:, hierarchy.groups].tocsr()
        self._filled = self.present[hierarchy.groups]

    def states(self, term: int) -> Indices:
        """Return 1 for each case with the term, 0 for one without, and -1 where unknown."""
        groups = members(self._groups, term)
        states = np.full(self.present.shape[1], -1 if len(groups) else 0)
        for group in groups:
            states[members(self._filled, group)] = 0
        states[members(self.present, term)] = 1
        return states


def learn_network(hierarchy: Hierarchy, seen: Observations, prior: float = PRIOR) -> Network | None:
    """Estimate the tables of the terms in use. Return None if they would be too large."""
    nodes = np.flatnonzero(np.diff(seen.present.indptr))
    if len(nodes) > MAX_NODES:
        return None
    arcs = hierarchy.edges[np.isin(hierarchy.edges, nodes).all(axis=1)]
    arcs = arcs[off_cycles(arcs, hierarchy.size)]
    parents = {node: np.unique(arcs[arcs[:, 0] == node, 1]).tolist() for node in nodes.tolist()}
    if any(len(above) > MAX_PARENTS for above in parents.values()):
        return None
    states = {node: seen.states(node) for node in parents}
    tables = {}
    for node, above in parents.items():
        family = np.array([states[each] for each in [*above, node]])
        counts = np.zeros((2,) * len(family))
        np.add.at(counts, tuple(family[:, (family >= 0).all(axis=0)]), 1)
        # The prior leans to the term's overall rate, which then also fills rows that no case has.
        overall = counts.reshape(-1, 2).sum(axis=0) + 0.5
        counts += 2 * max(prior, 1e-12) * overall / overall.sum()
        for axis, parent in enumerate(above):
            if parent in members(hierarchy.parents, node):
                # No prior may let a term occur without what it implies.
                np.moveaxis(counts, axis, 0)[0] = [1, 0]
        tables[node] = counts / counts.sum(axis=-1, keepdims=True)
    return Network(parents, tables)


def counted_edges(
    hierarchy: Hierarchy, seen: Observations, prior: float = PRIOR
) -> EdgeProbabilities:
    """Take each edge's probabilities straight from the counts of its two terms."""
    counts = np.diff(seen.present.indptr).astype(np.float64)
    lower, upper = counts[hierarchy.edges].T
    both = lower.copy()
    first = len(hierarchy.is_a)
    for at in first + np.flatnonzero((lower * upper)[first:]):
        pair = np.array([seen.states(term) for term in hierarchy.edges[at]])
        pair = pair[:, (pair >= 0).all(axis=0)]
        lower[at], upper[at], both[at] = pair[0].sum(), pair[1].sum(), pair[0] @ pair[1]
    both = np.minimum(both, upper)
    up, down = ((both + prior) / np.maximum(given + 2 * prior, 1e-12) for given in (lower, upper))
    up[:first] = 1
    return EdgeProbabilities(up, down)


def inferred_edges(
    hierarchy: Hierarchy, network: Network, counted: EdgeProbabilities
) -> EdgeProbabilities | None:
    """Replace the counts by the network's posteriors. Return None if its tree is too wide."""
    tree = JunctionTree(network)
    if tree.width > MAX_IN_A_CLIQUE:
        return None
    inferred = EdgeProbabilities(counted.up.copy(), counted.down.copy())
    inside = np.flatnonzero(np.isin(hierarchy.edges, list(network.tables)).all(axis=1))
    for edge in inside:
        pair = hierarchy.edges[edge].tolist()
        inferred.up[edge], inferred.down[edge] = tree.given_each_other(*pair)
    return inferred
