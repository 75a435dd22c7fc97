from itertools import permutations

import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment

from tagsite.methods.tags.matching import max_rel, max_rel_scores


def by_trying_every_matching(table):
    """Eq. 14 over the heaviest matching, and among equals the one with the earliest tags."""
    table = table if table.shape[0] <= table.shape[1] else table.T
    rows, columns = table.shape
    candidates = []
    for partners in permutations(range(columns), rows):
        values = [table[i, j] for i, j in enumerate(partners)]
        weights = [(rows - i) / rows * (columns - j) / columns for i, j in enumerate(partners)]
        rank = (round(sum(values), 9), round(sum(weights), 9))
        candidates.append((rank, np.average(values, weights=weights)))
    best = max(rank for rank, _ in candidates)
    return [score for rank, score in candidates if rank == best]


def test_the_papers_worked_example():
    table = np.array([[1.0, 0, 0, 0], [0, 0.8, 0.3, 0], [0, 0.9, 0, 0.7]])
    assert max_rel(table, False) == pytest.approx(0.8333, abs=5e-5)
    assert max_rel(table, True) == pytest.approx(0.92105, abs=5e-6)


@pytest.mark.parametrize("seed", range(30))
def test_the_unordered_score_equals_scipys(seed):
    random = np.random.default_rng(seed)
    table = random.random(random.integers(1, 25, 2))
    table[table < seed / 40] = 0
    expected = table[linear_sum_assignment(table, maximize=True)].mean()
    assert max_rel(table, False) == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(30))
def test_ties_go_to_early_positions_and_zero_pairs_count(seed):
    random = np.random.default_rng(seed)
    table = random.choice([0, 0, 0.5, 1], random.integers(1, 6, 2))
    assert np.isclose(max_rel(table, True), by_trying_every_matching(table)).any()


def test_an_empty_list_scores_nothing():
    assert max_rel(np.empty((0, 3)), True) == max_rel(np.empty((3, 0)), True) == 0


@pytest.mark.parametrize("ordered", [False, True])
@pytest.mark.parametrize("query_length", [1, 4, 12])
def test_skipping_by_bounds_leaves_the_top_exact(ordered, query_length):
    random = np.random.default_rng(query_length)
    lists = [random.choice(60, random.integers(0, 9), replace=False) for _ in range(800)]
    to_query = (random.random((60, query_length)) ** 3).astype(np.float32)
    to_query[to_query < 0.3] = 0
    offsets = np.cumsum([0, *map(len, lists)])
    tags = np.concatenate(lists).astype(np.int32)
    scores = max_rel_scores(offsets, tags, np.arange(800), to_query, ordered, 20)
    full = np.array([max_rel(to_query[each].T.astype(float, order="C"), ordered) for each in lists])
    top = np.argsort(-scores)[:20]
    np.testing.assert_allclose(scores[top], np.sort(full)[::-1][:20], atol=1e-6)
    np.testing.assert_allclose(scores[top], full[top], atol=1e-6)
    np.testing.assert_array_equal(scores > 0, full > 0)
