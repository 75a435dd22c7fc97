import numpy as np
import pytest

from tagsite.methods.arrays import largest


@pytest.mark.parametrize("most", [1, 20])
@pytest.mark.parametrize("size", [1, 2, 65, 5000])
@pytest.mark.parametrize("above", [-np.inf, 0.5])
@pytest.mark.parametrize("kind", ["random", "rising", "mostly hidden", "all equal", "many ties"])
def test_largest_agrees_with_a_full_sort(kind, above, size, most):
    values = np.random.default_rng(0).random(size, np.float32)
    values = {
        "random": values,
        "rising": np.sort(values),
        "mostly hidden": np.where(values > 0.998, values, -np.inf),
        "all equal": np.ones_like(values),
        "many ties": (values * 400).astype(int),
    }[kind]
    ranked = sorted(range(len(values)), key=lambda place: -values[place])
    expected = [place for place in ranked if values[place] > above][:most]
    assert largest(values, most, above).tolist() == expected
