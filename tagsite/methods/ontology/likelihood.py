"""The default match: how much likelier a query's terms are for one case than for the base."""

from collections.abc import Callable

import numpy as np
from scipy.sparse import csr_array

from tagsite.methods.ontology.cases import term_matrix
from tagsite.methods.ontology.hierarchy import Floats, Hierarchy, Indices, entries, members

# What a term's ancestor counts for, against the term one step below it.
STEP_UP = 0.15
# What a case's term counts for in an ancestor's share, against the step before.
STEP_DOWN = 0.5
# The likelihood ratio of a term that has nothing to do with the case.
NOISE = 0.3


class LikelihoodMatch:
    """A term q scores log(1 + Σ STEP_UP^steps(q, a) · share(case, a) / share(base, a) / NOISE).

    The sum is over q and its ancestors a, and a share is the part of the terms at or below a,
    each faded by STEP_DOWN for every step.
    A case's share counts only up to the query's own, so nothing beats the query's twin.
    """

    def __init__(self, hierarchy: Hierarchy, terms: csr_array, first_visual: int) -> None:
        self.hierarchy, self._first_visual = hierarchy, first_visual
        self._fading = hierarchy.ancestors.copy()
        self._fading.data = STEP_DOWN ** (self._fading.data - 1)
        self._shares = self._shares_of(terms).T.tocsr()  # (term, case)
        is_visual = np.arange(hierarchy.size) >= first_visual
        described = [np.count_nonzero(terms @ kind) for kind in (~is_visual, is_visual)]
        cases = np.where(is_visual, described[1], described[0])
        self._base = (self._shares.sum(axis=1) + 1 / hierarchy.size) / (cases + 1)

    def scores(self, query: Indices) -> tuple[Floats, Floats]:
        """Return each term's score in each case, (case, term), and its score in the twin."""
        own = self._shares_of(term_matrix([query], self.hierarchy.size))
        own.sort_indices()
        weights = np.zeros((own.nnz, len(query)), np.float32)
        for column, term in enumerate(query):
            above, gains = self._gains(term)
            weights[np.searchsorted(own.indices, above), column] = gains
        shares = self._shares[own.indices]
        np.minimum(shares.data, np.repeat(own.data, np.diff(shares.indptr)), out=shares.data)
        return np.log1p(shares.T @ weights), np.log1p(own.data @ weights)

    def kinship(self, term: int) -> tuple[Floats, Callable[[int], list[int]]]:
        """Return how much each term shares with this one, and a way to get the path to it."""
        shared, meeting = self.hierarchy.best_common(*self._gains(term))
        # Of those that share as much, the highest is the nearest.
        shared *= 1 - 1e-6 * self.hierarchy.depths
        shared[term], meeting[term] = np.inf, term

        def path_to(other: int) -> list[int]:
            return self._climb(term, meeting[other]) + self._climb(other, meeting[other])[-2::-1]

        return shared, path_to

    def _climb(self, term: int, ancestor: int) -> list[int]:
        path = [term]
        while path[-1] != ancestor:
            parents = members(self.hierarchy.parents, path[-1]).tolist()
            if len(parents) > 1:
                parents.sort(key=lambda parent: self._steps(parent, ancestor))
            path.append(parents[0])
        return path

    def _steps(self, term: int, ancestor: int) -> float:
        ancestors = self.hierarchy.ancestors
        return entries(ancestors, term)[members(ancestors, term) == ancestor].min(initial=np.inf)

    def _gains(self, term: int) -> tuple[Indices, Floats]:
        above = members(self.hierarchy.ancestors, term)
        steps = entries(self.hierarchy.ancestors, term) - 1
        return above, STEP_UP**steps / self._base[above] / NOISE

    def _shares_of(self, terms: csr_array) -> csr_array:
        """Findings and visual terms are shared out apart, so an image does not dilute a case."""
        rows = np.repeat(np.arange(terms.shape[0]), np.diff(terms.indptr))
        parts = 2 * rows + (terms.indices >= self._first_visual)
        weights = (1 / np.bincount(parts)[parts]).astype(np.float32)
        spread = csr_array((weights, terms.indices, terms.indptr), shape=terms.shape)
        return spread @ self._fading
