"""Cross-validation by patient. A case is relevant to a query that has the same outcome."""

from dataclasses import dataclass, field

import numpy as np

from tagsite.methods.metrics import average_precision, precision_at
from tagsite.methods.ontology.cases import NO_OUTCOME, Cases, Domain, term_matrix
from tagsite.methods.ontology.hierarchy import Floats, Indices, members
from tagsite.methods.ontology.model import learn
from tagsite.methods.ontology.ranking import Method, Ranker

FOLDS = 5
OVERLAP = "set overlap"
RECALLS = np.linspace(0, 1, 11)
NEIGHBOURS = 20


@dataclass
class Retrieval:
    """One method's figures, with an entry for each query."""

    average_precisions: list[float] = field(default_factory=list)
    precisions_at_10: list[float] = field(default_factory=list)
    curves: list[Floats] = field(default_factory=list)  # precision at each of RECALLS
    votes: list[Floats] = field(default_factory=list)  # the outcomes among the nearest cases

    def add(self, ranked: Indices, outcome: int, outcome_count: int) -> None:
        is_relevant = ranked == outcome
        self.average_precisions.append(average_precision(is_relevant, is_relevant.sum()))
        self.precisions_at_10.append(precision_at(is_relevant, 10))
        self.votes.append(np.bincount(ranked[:NEIGHBOURS], minlength=outcome_count) / NEIGHBOURS)
        ranks = np.flatnonzero(is_relevant) + 1
        precisions = np.arange(1, len(ranks) + 1) / ranks
        places = np.maximum(np.ceil(RECALLS * len(ranks)).astype(int) - 1, 0)
        self.curves.append(precisions[places] if len(ranks) else np.zeros_like(RECALLS))


@dataclass
class Validation:
    methods: dict[str, Retrieval]
    outcomes: list[int] = field(default_factory=list)  # of each query
    folds: list[int] = field(default_factory=list)
    shares: list[Floats] = field(default_factory=list)  # what the site would have shown for it


def cross_validate(
    domain: Domain, cases: Cases, most_queries: int | None = None, seed: int = 0
) -> Validation:
    """Query with each fold's cases, learning from and searching the other folds only."""
    cases = cases.subset((cases.outcomes != NO_OUTCOME) & (np.diff(cases.terms.indptr) > 0))
    random = np.random.default_rng(seed)
    patients, patient_of = np.unique(cases.patients, return_inverse=True)
    folds = random.permutation(len(patients))[patient_of] % FOLDS
    is_query = random.permutation(len(cases)) < (most_queries or len(cases))
    result = Validation({name: Retrieval() for name in [*Method, OVERLAP]})
    for fold in range(FOLDS):
        known = cases.subset(folds != fold)
        ranker = Ranker(learn(domain, known), known)
        for query in np.flatnonzero(is_query & (folds == fold)).tolist():
            terms, outcome = members(cases.terms, query), int(cases.outcomes[query])
            orders: dict[str, Indices] = {
                method: ranker.score(terms, method).best(len(known)) for method in Method
            }
            orders[OVERLAP] = np.argsort(-set_overlap(known, terms), kind="stable")
            for name, order in orders.items():
                result.methods[name].add(known.outcomes[order], outcome, domain.outcome_count)
            shares = ranker.shares(terms)
            assert shares is not None
            result.outcomes.append(outcome)
            result.folds.append(fold)
            result.shares.append(shares.shares)
    return result


def set_overlap(cases: Cases, terms: Indices) -> Floats:
    """Return the Jaccard overlap of the terms with each case's, ignoring the hierarchy."""
    shared = cases.terms @ term_matrix([terms], cases.terms.shape[1]).toarray()[0]
    return shared / (np.diff(cases.terms.indptr) + len(terms) - shared)
