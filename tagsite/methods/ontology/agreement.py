"""How far a case's findings point to the same outcome as a query's, blind to its own."""

import numpy as np
from scipy.sparse import csr_array

from tagsite.methods.ontology import outcomes
from tagsite.methods.ontology.hierarchy import Floats, Hierarchy, Indices
from tagsite.methods.ontology.outcomes import OutcomeTables


class Agreement:
    """Each case is judged by tables that lack its own vote, and those of its twins.

    With its vote in, a rare term would stand for the case's outcome. With only its own taken out,
    twins with different outcomes would be judged by different tables.
    """

    def __init__(self, hierarchy: Hierarchy, terms: csr_array, first_visual: int) -> None:
        self._hierarchy = hierarchy
        self._keys, firsts, self._key_of = np.unique(
            outcomes.findings_keys(terms, first_visual), return_index=True, return_inverse=True
        )
        findings = terms[firsts][:, :first_visual]
        self._sizes = np.diff(findings.indptr)[:, None]
        self._present = (findings @ hierarchy.implied[:first_visual]).sign().T.tocsr()
        self._last: tuple[OutcomeTables, Floats, Floats] | None = None

    def of(self, tables: OutcomeTables, query: Indices) -> Floats:
        """Return each case's chance of sharing the query's outcome, over a twin's, up to 1."""
        votes, own = self._votes_and_posteriors(tables)
        terms = outcomes.with_ancestors(self._hierarchy, query)
        whole = tables.log_likelihoods(terms)
        evidence = np.tile(whole.sum(axis=0), (len(votes), 1))
        parents, has = self._hierarchy.parents[terms][:, terms], self._present[terms].toarray()
        could_have = parents @ has == np.diff(parents.indptr)[:, None]
        for at, term in enumerate(terms):
            rows = np.flatnonzero(could_have[at])
            having = tables.having[term] - has[at, rows, None] * votes[rows]
            able = tables.able[term] - votes[rows]
            evidence[rows] += outcomes.log_likelihoods(having, able) - whole[at]
        asked = outcomes.posteriors(tables.totals - votes, evidence, len(query))
        return np.minimum((own * asked).sum(axis=1) / (asked**2).sum(axis=1), 1)[self._key_of]

    def _votes_and_posteriors(self, tables: OutcomeTables) -> tuple[Floats, Floats]:
        last = self._last
        if last is None or last[0] is not tables:
            votes, (terms, rows) = tables.votes_of(self._keys), self._present.nonzero()
            evidence = np.zeros_like(votes)
            having, able = tables.having[terms] - votes[rows], tables.able[terms] - votes[rows]
            np.add.at(evidence, rows, outcomes.log_likelihoods(having, able))
            own = outcomes.posteriors(tables.totals - votes, evidence, self._sizes)
            self._last = last = tables, votes, own
        return last[1:]
