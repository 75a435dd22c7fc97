from collections import Counter
from itertools import chain

import numpy as np
import pytest
from numpy.testing import assert_allclose

from tagsite.methods import threads
from tagsite.methods.tags.lists import count_tags, sum_over_tags


@pytest.mark.parametrize("share", [0, 0.3, 0.9, 1])
def test_scans_shared_between_threads_agree_with_plain_loops(share, monkeypatch):
    monkeypatch.setattr(threads, "ROWS_PER_THREAD", 100)
    monkeypatch.setattr(threads, "THREADS", 3)
    random = np.random.default_rng(0)
    lists = [random.choice(50, size, replace=False) for size in random.integers(12, size=2000)]
    offsets, tags = np.cumsum([0, *map(len, lists)]), np.concatenate(lists, dtype=np.int32)
    rows = np.flatnonzero(random.random(len(lists)) < share)
    values = (random.normal(size=50) * (random.random(50) < 0.3)).astype(np.float32)

    counts = Counter(chain.from_iterable(lists[row] for row in rows))
    assert count_tags(offsets, tags, rows, 50).tolist() == [counts[tag] for tag in range(50)]
    expected = [sum(map(float, values[lists[row]])) for row in rows]
    assert_allclose(sum_over_tags(offsets, tags, rows, values), expected, rtol=1e-6)
