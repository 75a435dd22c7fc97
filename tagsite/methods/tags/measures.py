"""Relatedness from page counts: Xu et al., eq. 2 to 5, and Wu et al., eq. 1."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike, NDArray

Counts = NDArray[np.float64]

# Each takes N(a), N(b), N(a and b) and N.
FORMULAS: dict[str, Callable[[Counts, Counts, Counts, Counts], Counts]] = {
    "jaccard": lambda a, b, both, total: both / (a + b - both),
    "overlap": lambda a, b, both, total: both / np.minimum(a, b),
    "dice": lambda a, b, both, total: 2 * both / (a + b),
    "pmi": lambda a, b, both, total: np.log(total * both / (a * b)) / np.log(total),
    "ngd": lambda a, b, both, total: (
        1 - np.log(np.maximum(a, b) / both) / np.log(total / np.minimum(a, b))
    ),
}


def relatedness(
    measure: str, a: ArrayLike, b: ArrayLike, both: ArrayLike, total: ArrayLike
) -> Counts:
    """Return a measure in [0, 1], element by element. Tags that never meet score 0.

    Estimated counts can contradict each other, so they are first made consistent.
    """
    a, b, both, total = (np.asarray(count, dtype=np.float64) for count in (a, b, both, total))
    both = np.minimum(both, np.minimum(a, b))
    total = np.maximum(total, np.maximum(a, b))
    with np.errstate(divide="ignore", invalid="ignore"):
        scores = FORMULAS[measure](a, b, both, total)
    # 0/0 arises only for two tags that are on everything: no distance, but no information either.
    scores = np.nan_to_num(scores, nan=float(measure == "ngd"))
    return np.where(both > 0, scores.clip(0, 1), 0.0)
