import numpy as np
import pytest

from apps.engine.arrays import largest


@pytest.mark.parametrize("above", [-np.inf, 0.5])
@pytest.mark.parametrize("kind", ["random", "rising", "mostly hidden", "all equal", "many ties"])
def test_largest_agrees_with_a_full_sort(kind, above):
    values = np.random.default_rng(0).random(5000, np.float32)
    values = {
        "random": values,
        "rising": np.sort(values),
        "mostly hidden": np.where(values > 0.998, values, -np.inf),
        "all equal": np.ones_like(values),
        "many ties": (values * 400).astype(int),
    }[kind]
    ranked = sorted(range(len(values)), key=lambda place: -values[place])
    expected = [place for place in ranked if values[place] > above][:20]
    assert largest(values, 20, above).tolist() == expected
