"""What share of each outcome goes with a set of findings."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.special import betaincinv, softmax

from tagsite.methods.ontology.cases import NO_OUTCOME, Cases
from tagsite.methods.ontology.hierarchy import Floats, Hierarchy, Indices

# How many patients' worth of a term's overall frequency each outcome starts from.
POOLING_PATIENTS = 2
# The network counts related findings twice, so k of them weigh as k ** (1 - OVERLAP) would.
OVERLAP = 0.3
# How many patients the network's posterior is worth beside those who have the very findings.
NETWORK_PATIENTS = 60
# The same for the interval, which should rather be too wide than too narrow.
INTERVAL_PATIENTS = 20
CONFIDENCE = 0.95
# What may be left of a count after all its votes are taken out.
ROUNDING = 1e-6

Keys = NDArray[np.uint64]


@dataclass(frozen=True)
class OutcomeTables:
    """The is-a network with the outcome as one more parent of every term.

    It is kept as counts of patients, so that some cases' votes can be taken out again.
    """

    totals: Floats  # (outcome,)
    having: Floats  # (term, outcome)
    able: Floats  # (term, outcome): those who have all of the term's parents
    keys: Keys  # ascending, one for each set of findings
    votes: Floats  # (key, outcome)

    @property
    def base_rates(self) -> Floats:
        return rates(self.totals)

    def log_likelihoods(self, terms: Indices) -> Floats:
        return log_likelihoods(self.having[terms], self.able[terms])

    def posterior(
        self, hierarchy: Hierarchy, terms: Collection[int], overlap: float = OVERLAP
    ) -> Floats:
        """Return each outcome's probability, given the terms with all others unknown.

        The evidence holds every ancestor of its terms, so the junction tree's answer reduces to a
        product of table entries. That is exact for `overlap` 0.
        """
        evidence = self.log_likelihoods(with_ancestors(hierarchy, terms)).sum(axis=0)
        return posteriors(self.totals, evidence, len(terms), overlap)

    def votes_of(self, keys: Keys) -> Floats:
        """Return (key, outcome), with no votes for findings that were not learnt from."""
        votes = np.zeros((len(keys), len(self.totals)))
        _, asked, known = np.intersect1d(keys, self.keys, assume_unique=True, return_indices=True)
        votes[asked] = self.votes[known]
        return votes

    def without(self, part: Self) -> Self:
        return type(self)(
            np.maximum(self.totals - part.totals, 0),
            np.maximum(self.having - part.having, 0),
            np.maximum(self.able - part.able, 0),
            self.keys,
            np.maximum(self.votes - part.votes_of(self.keys), 0),
        )


@dataclass(frozen=True)
class Shares:
    """Each outcome's share with its interval, and the patients who have all the findings."""

    shares: Floats
    low: Floats
    high: Floats
    patients: int


def learn_outcomes(
    hierarchy: Hierarchy,
    cases: Cases,
    count: int,
    first_visual: int,
    only: NDArray[np.bool_] | bool = True,
) -> OutcomeTables:
    """Each patient counts once, however many rows they have. `only` picks the rows to count."""
    is_known = cases.outcomes != NO_OUTCOME
    known = cases.subset(is_known & only)
    rows = np.bincount(cases.patients[is_known])[known.patients, None]
    outcomes = np.eye(count)[known.outcomes] / rows
    present = (known.terms @ hierarchy.implied).sign()
    parent_counts = np.diff(hierarchy.parents.indptr)
    possible = present @ hierarchy.parents.T
    possible.data = 1.0 * (possible.data == parent_counts[possible.indices])
    having, able, totals = present.T @ outcomes, possible.T @ outcomes, outcomes.sum(axis=0)
    able[parent_counts == 0] = totals
    # Having an image says nothing.
    having[first_visual : first_visual + 1] = 0
    keys, name_key = np.unique(findings_keys(known.terms, first_visual), return_inverse=True)
    votes = np.zeros((len(keys), count))
    np.add.at(votes, name_key, outcomes)
    return OutcomeTables(totals, having, able, keys, votes)


def findings_keys(terms: csr_array, first_visual: int) -> Keys:
    """Return a 64-bit hash of each row's findings, whatever their order and visual terms."""
    return terms[:, :first_visual].astype(np.uint64) @ np.random.PCG64(0).random_raw(first_visual)


def with_ancestors(hierarchy: Hierarchy, terms: Collection[int]) -> Indices:
    return np.unique(hierarchy.implied[list(terms)].indices)


def rates(totals: Floats) -> Floats:
    floored = np.maximum(totals, 0.5)
    return floored / floored.sum(axis=-1, keepdims=True)


def log_likelihoods(having: Floats, able: Floats) -> Floats:
    """Return log P(term | all its parents, outcome). A term that no case has says nothing."""
    having, able = np.maximum(having, 0), np.maximum(able, 0)
    seen = having.sum(axis=-1, keepdims=True)
    pooled = (seen + 0.5) / (able.sum(axis=-1, keepdims=True) + 1)
    logs = np.log((having + POOLING_PATIENTS * pooled) / (able + POOLING_PATIENTS))
    return logs * (seen > ROUNDING)


def posteriors(
    totals: Floats, evidence: Floats, term_counts: Indices | int, overlap: float = OVERLAP
) -> Floats:
    """The last axis is the outcome's."""
    weights = np.maximum(term_counts, 1.0) ** -overlap
    return softmax(np.log(rates(totals)) + weights * evidence, axis=-1)


def shares_given(posterior: Floats, outcomes: Indices, patients: Indices, support: int) -> Shares:
    """Correct the network's posterior by the cases that have all the findings.

    Each patient has one vote, split among their cases. `support` is the number of patients behind
    the rarest finding: the interval (Jeffreys') credits the network with no more than those.
    """
    codes, patient_of, rows = np.unique(patients, return_inverse=True, return_counts=True)
    votes = np.bincount(outcomes, 1 / rows[patient_of], len(posterior))
    shares = (votes + NETWORK_PATIENTS * posterior) / (len(codes) + NETWORK_PATIENTS)
    evidence = max(len(codes), min(INTERVAL_PATIENTS, support))
    tail = (1 - CONFIDENCE) / 2
    with_it, without = shares * evidence + 0.5, (1 - shares) * evidence + 0.5
    low, high = (betaincinv(with_it, without, quantile) for quantile in (tail, 1 - tail))
    return Shares(shares, np.minimum(low, shares), np.maximum(high, shares), len(codes))
