"""What share of each outcome goes with a set of findings."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from scipy.special import betaincinv, softmax

from apps.engine.ontology.cases import NO_OUTCOME, Cases
from apps.engine.ontology.hierarchy import Floats, Hierarchy, Indices

# How many patients' worth of a term's overall frequency each outcome starts from.
POOLING_PATIENTS = 2
# The network counts related findings twice, so k of them weigh as k ** (1 - OVERLAP) would.
OVERLAP = 0.3
# How many patients the network's posterior is worth beside those who have the very findings.
NETWORK_PATIENTS = 60
# The same for the interval, which should rather be too wide than too narrow.
INTERVAL_PATIENTS = 20
CONFIDENCE = 0.95


@dataclass(frozen=True)
class OutcomeTables:
    """The is-a network with the outcome as one more parent of every term."""

    base_rates: Floats  # (outcome,)
    log_likelihoods: Floats  # (term, outcome): log P(term | all its parents, outcome)

    def posteriors(
        self, hierarchy: Hierarchy, terms: csr_array, overlap: float = OVERLAP
    ) -> Floats:
        """Return (row, outcome), given each row's terms with all others unknown.

        The evidence holds every ancestor of its terms, so the junction tree's answer reduces to a
        product of table entries. That is exact for `overlap` 0.
        """
        evidence = (terms @ hierarchy.implied).sign() @ self.log_likelihoods
        weights = np.maximum(np.diff(terms.indptr), 1) ** -overlap
        return softmax(np.log(self.base_rates) + weights[:, None] * evidence, axis=1)


@dataclass(frozen=True)
class Shares:
    """Each outcome's share with its interval, and the patients who have all the findings."""

    shares: Floats
    low: Floats
    high: Floats
    patients: int


def learn_outcomes(
    hierarchy: Hierarchy, cases: Cases, count: int, first_visual: int
) -> OutcomeTables:
    """Each patient counts once, however many rows they have."""
    known = cases.subset(cases.outcomes != NO_OUTCOME)
    outcomes = np.eye(count)[known.outcomes] / np.bincount(known.patients)[known.patients, None]
    present = (known.terms @ hierarchy.implied).sign()
    possible = present @ hierarchy.parents.T
    possible.data = 1.0 * (possible.data == np.diff(hierarchy.parents.indptr)[possible.indices])
    having, able = present.T @ outcomes, possible.T @ outcomes
    pooled = (having.sum(axis=1, keepdims=True) + 0.5) / (able.sum(axis=1, keepdims=True) + 1)
    log_likelihoods = np.log((having + POOLING_PATIENTS * pooled) / (able + POOLING_PATIENTS))
    # A term that no case has says nothing, and neither does having an image.
    log_likelihoods[having.sum(axis=1) == 0] = 0
    log_likelihoods[first_visual : first_visual + 1] = 0
    totals = np.maximum(outcomes.sum(axis=0), 0.5)
    return OutcomeTables(totals / totals.sum(), log_likelihoods.astype(np.float32))


def agreement(query: Floats, cases: Floats) -> Floats:
    """Return each case's chance of sharing the query's outcome, over a twin's chance, up to 1."""
    return np.minimum(cases @ query / (query @ query), 1)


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
    low, high = (
        betaincinv(shares * evidence + 0.5, (1 - shares) * evidence + 0.5, quantile)
        for quantile in (tail, 1 - tail)
    )
    return Shares(shares, np.minimum(low, shares), np.maximum(high, shares), len(codes))
