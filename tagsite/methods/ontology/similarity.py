"""The paper's S, W and Sim, a row at a time, so that no ontology needs a dense matrix."""

from dataclasses import dataclass

import numpy as np

from tagsite.methods.ontology.hierarchy import Floats, Hierarchy, Indices, members
from tagsite.methods.ontology.network import EdgeProbabilities

LAMBDA = 0.5
DEPTH_GAIN = 0.6
PATH_DECAY = 0.2
DENSITY_LOSS = 0.1


@dataclass(frozen=True)
class Row:
    """From one term to every term. Where no path leads, all is 0 and `previous` is -1."""

    s: Floats
    w: Floats
    previous: Indices

    @property
    def sim(self) -> Floats:
        return weighted(self.w, self.s)

    def path_to(self, term: int) -> list[int]:
        """Return the shortest path that gave W, with both its ends."""
        path = [term]
        while self.previous[path[-1]] >= 0:
            path.append(int(self.previous[path[-1]]))
        return path[::-1]


def weighted(w: Floats, s: Floats) -> Floats:
    """Eq. 8, which is element by element."""
    return w * s


class Similarity:
    def __init__(self, hierarchy: Hierarchy, probabilities: EdgeProbabilities) -> None:
        self.hierarchy = hierarchy
        steps = np.concatenate([hierarchy.edges, hierarchy.edges[:, ::-1]])
        order = np.argsort(steps[:, 0], kind="stable")
        self._from, self._to = steps[order].T.copy()
        self._chance = np.concatenate([probabilities.up, probabilities.down])[order]
        self._starts = np.searchsorted(self._from, np.arange(hierarchy.size + 1))
        # g(dep(c)) f(den(c)) of eq. 1, for each term as a common ancestor c.
        density = 1 + DENSITY_LOSS * np.log(np.maximum(hierarchy.child_counts, 1))
        self._closeness = np.tanh(DEPTH_GAIN * hierarchy.depths) / density

    def row(self, term: int) -> Row:
        """S = λ g(dep(c)) f(l) f(den(c)) + (1 − λ) / (1 + l), and W by eq. 6 and 7.

        l is the shortest path over all edges, and c the common ancestor that scores best.
        Time is O(terms + edges).
        """
        lengths, w, previous = self._walk(term)
        above = members(self.hierarchy.implied, term)
        closeness, _ = self.hierarchy.best_common(above, self._closeness[above])
        s = LAMBDA * closeness * np.exp(-PATH_DECAY * lengths) + (1 - LAMBDA) / (1 + lengths)
        s[term] = 1
        return Row(s, w, previous)

    def _walk(self, term: int) -> tuple[Floats, Floats, Indices]:
        """Search breadth first, keeping the largest product among the shortest paths."""
        size = self.hierarchy.size
        lengths, w, previous = np.full(size, np.inf), np.zeros(size), np.full(size, -1)
        lengths[term], w[term] = 0, 1
        frontier, length = np.array([term]), 0
        while len(frontier):
            length += 1
            starts = self._starts[frontier]
            counts = self._starts[frontier + 1] - starts
            steps = np.repeat(starts - counts.cumsum() + counts, counts) + np.arange(counts.sum())
            steps = steps[np.isinf(lengths[self._to[steps]])]
            reached, products = self._to[steps], w[self._from[steps]] * self._chance[steps]
            np.maximum.at(w, reached, products)
            best = steps[products == w[reached]]
            previous[self._to[best]] = self._from[best]
            lengths[reached] = length
            frontier = np.unique(reached)
        return lengths, w, previous
