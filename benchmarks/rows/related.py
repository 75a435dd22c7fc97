"""The exact top 20 by the paper's matching, beside SciPy's assignment solver on each photo."""

from functools import cache, partial

import numpy as np
from scipy.optimize import linear_sum_assignment

from apps.index.visible import VisibleIndex
from apps.search.ranking.maxrel import MaxRel
from apps.search.results import Ranking
from apps.search.selectors import match_related
from benchmarks.collection import FULL_SIZE, Collection
from benchmarks.harness import Row, best_time, time_on_every_core
from tagsite.methods.arrays import Rows
from tagsite.methods.tags.matching import TIE_BREAK

TOP = 20
QUERIES = 10
PEER_SAMPLE = 20_000


def run(scale: float) -> list[Row]:
    size = round(FULL_SIZE * scale)
    index, random = Collection.generate(size).index(), np.random.default_rng(1)
    sources = random.choice(index.visible_rows, QUERIES).tolist()
    sample = random.permutation(index.visible_rows)[:PEER_SAMPLE]
    rows = []
    for name, ordered in (("related", False), ("related-ordered", True)):
        method, ours, peer = MaxRel(ordered=ordered, depth=TOP), [], []
        for source in sources:
            ours.append(best_time(partial(_our_top, index, source, method)))
            to_query = method.table(index, index.snapshot.tags[source])
            solve = partial(_peer_scores, index, to_query, ordered)
            peer.append(time_on_every_core(solve, sample) * len(index.visible_rows) / len(sample))
            top, scores = _our_top(index, source, method)
            np.testing.assert_allclose(scores, solve(top), atol=1e-5)
            assert solve(np.setdiff1d(sample, [*top, source])).max() <= scores[-1] + 1e-5
        note = f"mean of {QUERIES} photos; the peer is scaled from {len(sample):,}, on all cores"
        rows.append(
            Row(name, np.mean(ours), np.mean(peer), "SciPy linear_sum_assignment", "ms", size, note)
        )
    return rows


def _our_top(index: VisibleIndex, source: int, method: MaxRel) -> tuple[Rows, np.ndarray]:
    ranking = Ranking(index, match_related(index, source, method))
    top = ranking.between(0, TOP)
    return top, ranking.scores_of(top)


def _peer_scores(
    index: VisibleIndex, to_query: np.ndarray, ordered: bool, rows: Rows
) -> np.ndarray:
    """The peer is given the relatedness table for free; our time includes making it."""
    offsets, tags, scores = index.snapshot.tags.offsets, index.snapshot.tags.terms, []
    for start, stop in zip(offsets[rows].tolist(), offsets[rows + 1].tolist(), strict=True):
        table = to_query[tags[start:stop]]
        if ordered:
            weights = _position_weights(*table.shape)
            pairs = linear_sum_assignment(table + TIE_BREAK * weights, maximize=True)
            scores.append(table[pairs] @ weights[pairs] / weights[pairs].sum())
        else:
            scores.append(
                table[linear_sum_assignment(table, maximize=True)].sum() / min(table.shape)
            )
    return np.array(scores)


@cache
def _position_weights(rows: int, columns: int) -> np.ndarray:
    return np.outer(np.arange(rows, 0, -1) / rows, np.arange(columns, 0, -1) / columns)
