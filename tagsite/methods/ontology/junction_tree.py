"""Exact inference in a Bayesian network, by Hugin propagation on a tree of elimination cliques."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np

from tagsite.methods.ontology.hierarchy import Floats


@dataclass(frozen=True)
class Network:
    """Each node's table has an axis for each of its parents, in order, and its own last."""

    parents: dict[int, list[int]]
    tables: dict[int, Floats]


class JunctionTree:
    """Each node has a clique: itself, then its neighbours at the time that it was eliminated.

    A clique lists its nodes in the order of elimination. Its second node names its parent clique.
    Time and memory grow exponentially with `width`, so look at that before asking anything.
    """

    def __init__(self, network: Network) -> None:
        self._network = network
        self._families = {node: [*network.parents.get(node, []), node] for node in network.tables}
        neighbours = _eliminated(self._families)
        self._rank = {node: at for at, node in enumerate(neighbours)}
        self._cliques = {node: self._ordered({node, *rest}) for node, rest in neighbours.items()}
        self.width = max(map(len, self._cliques.values()), default=0)

    def posteriors(self, evidence: Mapping[int, int], nodes: list[int]) -> list[Floats]:
        """Return each node's distribution, given the state of each node in `evidence`."""
        beliefs = self._propagated(evidence)
        return [self._marginal(beliefs, node, [node]) for node in nodes]

    def given_each_other(self, lower: int, upper: int) -> tuple[float, float]:
        """Return P(upper | lower) and P(lower | upper), for two binary nodes."""
        first, second = self._ordered({lower, upper})
        if second not in self._cliques[first]:
            (up,) = self.posteriors({lower: 1}, [upper])
            (down,) = self.posteriors({upper: 1}, [lower])
            return up[1], down[1]
        # An arc lies within a clique, so one propagation without evidence serves them all.
        both = self._marginal(self._priors, first, [first, second])
        both = both if first == lower else both.T
        return both[1, 1] / both[1].sum(), both[1, 1] / both[:, 1].sum()

    @cached_property
    def _priors(self) -> dict[int, Floats]:
        return self._propagated({})

    def _propagated(self, evidence: Mapping[int, int]) -> dict[int, Floats]:
        """Return each clique's joint distribution: one pass up the tree, and one down."""
        beliefs: dict[int, Floats] = {
            node: np.ones([self._network.tables[each].shape[-1] for each in clique])
            for node, clique in self._cliques.items()
        }
        for node, family in self._families.items():
            table, ordered = self._network.tables[node], self._ordered(set(family))
            if node in evidence:
                table = table * (np.arange(table.shape[-1]) == evidence[node])
            table = table.transpose([family.index(each) for each in ordered])
            beliefs[ordered[0]] *= self._spread(table, ordered, ordered[0])
        for node, (_own, *shared) in self._cliques.items():
            message = beliefs[node].sum(axis=0)
            # The clique now holds its node's distribution given the shared nodes.
            np.divide(beliefs[node], message, out=beliefs[node], where=message > 0)
            if shared:
                beliefs[shared[0]] *= self._spread(message / message.sum(), shared, shared[0])
        for node, (_own, *shared) in reversed(self._cliques.items()):
            if shared:
                beliefs[node] *= self._marginal(beliefs, shared[0], shared)
        return beliefs

    def _marginal(self, beliefs: dict[int, Floats], clique: int, nodes: list[int]) -> Floats:
        return beliefs[clique].sum(axis=self._other_axes(clique, nodes))

    def _spread(self, table: Floats, nodes: list[int], clique: int) -> Floats:
        return np.expand_dims(table, self._other_axes(clique, nodes))

    def _other_axes(self, clique: int, nodes: list[int]) -> tuple[int, ...]:
        return tuple(at for at, node in enumerate(self._cliques[clique]) if node not in nodes)

    def _ordered(self, nodes: set[int]) -> list[int]:
        return sorted(nodes, key=self._rank.__getitem__)


def _eliminated(families: dict[int, list[int]]) -> dict[int, set[int]]:
    """Take out each time the node that needs the fewest new links. Return its neighbours then."""
    graph: dict[int, set[int]] = {node: set() for node in families}
    for family in families.values():
        for node in family:
            graph[node].update(set(family) - {node})

    def cost(node: int) -> tuple[int, int]:
        return sum(b not in graph[a] for a, b in combinations(graph[node], 2)), len(graph[node])

    costs, order = {node: cost(node) for node in graph}, {}
    while costs:
        node = min(costs, key=costs.__getitem__)
        del costs[node]
        order[node] = neighbours = graph.pop(node)
        for each in neighbours:
            graph[each] = (graph[each] | neighbours) - {each, node}
        costs.update({each: cost(each) for each in neighbours})
    return order
