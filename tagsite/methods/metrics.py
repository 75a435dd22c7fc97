"""How good a ranking or a clustering is."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import entr


def average_precision(
    is_relevant: NDArray[np.bool_], relevant: int, depth: int | None = None
) -> float:
    """Return the mean of the precision at each relevant result of a ranking.

    `relevant` counts all the relevant items that exist. One that the ranking misses scores 0,
    unless `depth` results could not have held it.
    """
    ranks = np.flatnonzero(is_relevant[:depth]) + 1
    reachable = min(relevant, depth or relevant)
    return float((np.arange(1, len(ranks) + 1) / ranks).sum() / max(reachable, 1))


def precision_at(is_relevant: NDArray[np.bool_], depth: int) -> float:
    """Return the relevant share of the first `depth` places. An empty place counts as wrong."""
    return float(is_relevant[:depth].sum() / depth)


def clustering_quality(classes: NDArray[np.intp], clusters: NDArray[np.intp]) -> dict[str, float]:
    """Return the F-measure, purity and entropy (in bits; lower is better) of a clustering."""
    table = np.zeros((classes.max() + 1, clusters.max() + 1))
    np.add.at(table, (classes, clusters), 1)
    class_sizes, cluster_sizes = table.sum(axis=1), table.sum(axis=0)
    f_scores = 2 * table / np.maximum(class_sizes[:, None] + cluster_sizes, 1)
    entropies = entr(table / np.maximum(cluster_sizes, 1)).sum(axis=0) / np.log(2)
    return {
        "F-measure": float(class_sizes @ f_scores.max(axis=1) / len(classes)),
        "purity": float(table.max(axis=0).sum() / len(classes)),
        "entropy": float(cluster_sizes @ entropies / len(classes)),
    }
