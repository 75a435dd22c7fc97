"""Scoring a base's cases against a query, and saying why."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from enum import StrEnum
from functools import cache, cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from tagsite.methods.ontology.agreement import Agreement
from tagsite.methods.ontology.cases import NO_OUTCOME, Cases
from tagsite.methods.ontology.hierarchy import Floats, Indices, members
from tagsite.methods.ontology.likelihood import LikelihoodMatch
from tagsite.methods.ontology.model import Model
from tagsite.methods.ontology.outcomes import OutcomeTables, Shares, learn_outcomes, shares_given

AGREEMENT_POWER = 2


class Method(StrEnum):
    LIKELIHOOD = "likelihood"
    WEIGHTED = "weighted"
    DISTANCE = "distance"


@dataclass(frozen=True)
class Scored:
    method: Method
    query: Indices
    scores: Floats  # (case,), in [0, 1]
    strengths: Floats  # (case, query term), in [0, 1]
    agreement: Floats | None = None  # (case,): the factor that the outcome posteriors gave

    def best(self, limit: int, allowed: NDArray[np.bool_] | None = None) -> Indices:
        """Return the best cases in order. Ties keep the order of the base."""
        rows = np.arange(len(self.scores)) if allowed is None else np.flatnonzero(allowed)
        # Rounding keeps the order of a float sum from separating equal cases.
        scores = self.scores[rows].round(6)
        if limit < len(rows):
            kept = scores >= np.partition(scores, -limit)[-limit]
            rows, scores = rows[kept], scores[kept]
        return rows[np.argsort(-scores, kind="stable")[:limit]]


class Ranker:
    """A model with the cases to search, which may be newer than those it was learnt from."""

    def __init__(self, model: Model, cases: Cases) -> None:
        self.model, self.cases = model, cases

    def score(
        self,
        terms: Collection[int],
        method: Method,
        outcomes: Collection[int] = (),
        allowed: NDArray[np.bool_] | None = None,
    ) -> Scored:
        """Score every case. Stored outcomes count only if `outcomes` asks, as one more term."""
        query = np.array(list(dict.fromkeys(terms)), dtype=np.int32)
        factor = None
        if not len(query):
            scores, strengths = np.zeros(len(self.cases)), np.zeros((len(self.cases), 0))
        elif method == Method.LIKELIHOOD:
            found, twin = self._likelihood.scores(query)
            scores, strengths = found @ np.full_like(twin, 1 / twin.sum()), found / twin
            factor = self._factor(query, allowed)
            scores = np.minimum(scores if factor is None else scores * factor, 1)
        else:
            strengths = np.stack([self._best_in_cases(term, method) for term in query], axis=1)
            scores = strengths.mean(axis=1)
        if outcomes:
            is_named = np.isin(self.cases.outcomes, list(outcomes))
            scores = (scores * len(query) + is_named) / (len(query) + 1)
        return Scored(method, query, scores, strengths, factor)

    def paths(self, method: Method, term: int, cases: Iterable[int]) -> list[list[int]]:
        """Return, for each case, the terms from a query's term to the one that it matched."""
        if method == Method.LIKELIHOOD:
            values, path_to = self._likelihood.kinship(term)
        else:
            values, path_to = self._values(term, method), self.model.row(term).path_to
        path_to = cache(path_to)
        return [
            path_to(int(own[values[own].argmax()])) if values[own].any() else []
            for own in (members(self.cases.terms, case) for case in cases)
        ]

    def shares(
        self, terms: Collection[int], allowed: NDArray[np.bool_] | None = None
    ) -> Shares | None:
        """Return the outcomes' shares given the terms, or None for a base without outcomes."""
        tables = self._tables(allowed)
        if tables is None:
            return None
        known = self.cases.outcomes != NO_OUTCOME
        if allowed is not None:
            known &= allowed
        having = [rows[known[rows]] for rows in (members(self._present, t) for t in terms)]
        matching = np.flatnonzero(known)
        for rows in having:
            matching = np.intersect1d(matching, rows, assume_unique=True)
        patients = self.cases.patients
        support = min((len(np.unique(patients[rows])) for rows in having), default=0)
        posterior = tables.posterior(self.model.hierarchy, set(terms))
        return shares_given(posterior, self.cases.outcomes[matching], patients[matching], support)

    @cached_property
    def _likelihood(self) -> LikelihoodMatch:
        return LikelihoodMatch(self.model.hierarchy, self.cases.terms, self.model.first_visual)

    @cached_property
    def _present(self) -> csr_array:
        return (self.cases.terms @ self.model.hierarchy.implied).T.tocsr()

    @cached_property
    def _agreement(self) -> Agreement:
        return Agreement(self.model.hierarchy, self.cases.terms, self.model.first_visual)

    def _factor(self, query: Indices, allowed: NDArray[np.bool_] | None) -> Floats | None:
        findings, tables = query[query < self.model.first_visual], self._tables(allowed)
        if tables is None or not len(findings):
            return None
        return self._agreement.of(tables, findings) ** AGREEMENT_POWER

    def _tables(self, allowed: NDArray[np.bool_] | None) -> OutcomeTables | None:
        """Cases that are left out have no vote, or a query would be told its own outcome."""
        model, tables = self.model, self.model.outcomes
        if tables is None or allowed is None or allowed.all():
            return tables
        count = len(tables.totals)
        rest = learn_outcomes(model.hierarchy, self.cases, count, model.first_visual, only=~allowed)
        return tables.without(rest)

    def _values(self, term: int, method: Method) -> Floats:
        row = self.model.row(int(term))
        return row.sim if method == Method.WEIGHTED else row.s

    def _best_in_cases(self, term: int, method: Method) -> Floats:
        terms = self.cases.terms
        filled = np.flatnonzero(np.diff(terms.indptr))
        best = np.zeros(len(self.cases))
        values = self._values(term, method)[terms.indices]
        best[filled] = np.maximum.reduceat(values, terms.indptr[filled])
        return best
