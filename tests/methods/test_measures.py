from math import log

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tagsite.methods.tags.measures import FORMULAS, relatedness


def test_each_measure_follows_its_equation():
    expected = {
        "jaccard": 10 / 50,
        "overlap": 10 / 20,
        "dice": 20 / 60,
        "pmi": log(1000 * 10 / (40 * 20)) / log(1000),
        "ngd": 1 - (log(40) - log(10)) / (log(1000) - log(20)),
    }
    assert {name: relatedness(name, 40, 20, 10, 1000) for name in FORMULAS} == pytest.approx(
        expected
    )


@given(st.sampled_from(list(FORMULAS)), *[st.integers(0, 6)] * 4)
def test_any_counts_give_a_symmetric_score_in_range(measure, a, b, both, total):
    score = relatedness(measure, a, b, both, total)
    assert 0 <= score <= 1
    assert score == relatedness(measure, b, a, both, total)
    assert both or score == 0
