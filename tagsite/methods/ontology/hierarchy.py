"""Terms and their edges, as the numbered graph that the other modules walk."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numba import njit
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

Indices = NDArray[np.integer]
Floats = NDArray[np.floating]

# Published ontologies leave strays beside their one top term, and the visual terms add another.
SOLE_TOP_COVERS = 0.5


@dataclass(frozen=True)
class Hierarchy:
    """`size` terms. Edges are (k, 2) arrays of (lower, upper) pairs.

    A term implies its ancestors along `is_a`. An association implies nothing.
    """

    size: int
    is_a: Indices
    associations: Indices
    stored_ancestors: csr_array | None = None  # spares a loaded model the walk

    @cached_property
    def edges(self) -> Indices:
        return np.concatenate([self.is_a, self.associations])

    @cached_property
    def parents(self) -> csr_array:
        return adjacency(self.is_a, self.size)

    @cached_property
    def ancestors(self) -> csr_array:
        """(term, ancestor): one more than the fewest steps between them. A term is its own."""
        if self.stored_ancestors is not None:
            return self.stored_ancestors
        steps, columns, starts = _walked_up(self.parents.indptr, self.parents.indices)
        reached = csr_array((steps, columns, starts), shape=(self.size, self.size))
        reached.sort_indices()
        return reached

    @cached_property
    def implied(self) -> csr_array:
        """(term, ancestor): 1."""
        return self.ancestors.sign()

    @cached_property
    def descendants(self) -> csr_array:
        return self.implied.T.tocsr()

    @cached_property
    def child_counts(self) -> Indices:
        return np.bincount(self.is_a[:, 1], minlength=self.size)

    @cached_property
    def depths(self) -> Floats:
        """Each term's level: 1 at the top."""
        return self.ancestors.max(axis=1).toarray()

    @cached_property
    def groups(self) -> Indices:
        """The terms that head a group: the top ones, or the children of a sole top term."""
        is_top = np.diff(self.parents.indptr) == 0
        heads = is_top & (np.diff(self.descendants.indptr) <= self.size * SOLE_TOP_COVERS)
        below_sole_top = self.parents @ (is_top & ~heads) > 0
        return np.flatnonzero((heads | below_sole_top) & (self.child_counts > 0))

    def best_common(self, ancestors: Indices, values: Floats) -> tuple[Floats, Indices]:
        """Return, for every term, the highest value among those of `ancestors` that it lies at or
        below, and which one has it. Both are 0 for a term below none."""
        best, common = np.zeros(self.size, values.dtype), np.zeros(self.size, int)
        for at in np.argsort(values):
            below = members(self.descendants, ancestors[at])
            best[below], common[below] = values[at], ancestors[at]
        return best, common


@njit(cache=True, nogil=True)
def _walked_up(starts: Indices, parents: Indices) -> tuple[Floats, Indices, Indices]:
    """Search breadth first from each term. The result, in CSR form, is also the search's queue."""
    size = len(starts) - 1
    reached, steps = [np.int32(0)] * 0, [np.float32(0)] * 0
    ends, seen_from = np.zeros(size + 1, np.int32), np.full(size, -1)
    for term in range(size):
        at, seen_from[term] = len(reached), term
        reached.append(np.int32(term))
        steps.append(np.float32(1))
        while at < len(reached):
            for parent in parents[starts[reached[at]] : starts[reached[at] + 1]]:
                if seen_from[parent] != term:
                    seen_from[parent] = term
                    reached.append(np.int32(parent))
                    steps.append(np.float32(steps[at] + 1))
            at += 1
        ends[term + 1] = at
    return np.array(steps), np.array(reached), ends


def adjacency(edges: Indices, size: int) -> csr_array:
    ones = np.ones(len(edges), np.float32)
    return csr_array((ones, (edges[:, 0], edges[:, 1])), shape=(size, size)).sign()


def off_cycles(edges: Indices, size: int) -> NDArray[np.bool_]:
    """Mark the edges that lie on no directed cycle."""
    _, component = connected_components(adjacency(edges, size), connection="strong")
    return component[edges[:, 0]] != component[edges[:, 1]]


def members(matrix: csr_array, row: int) -> Indices:
    """Return the columns that one row fills."""
    return matrix.indices[matrix.indptr[row] : matrix.indptr[row + 1]]


def entries(matrix: csr_array, row: int) -> Floats:
    return matrix.data[matrix.indptr[row] : matrix.indptr[row + 1]]
