"""Which concepts are linked, and how they fall into clusters.

Distances are symmetric and in [0, 1]. NaN is unknown and 1 is unrelated: neither makes an edge.
"""

import warnings
from enum import StrEnum

import numpy as np
from numpy.typing import NDArray

Distances = NDArray[np.floating]

NEIGHBOURS = 4
AFFINITY_NEIGHBOURS = 7
MOST_CLUSTERS = 16
UNCLUSTERED = -1


class EdgeRule(StrEnum):
    NEAREST = "nearest"
    TENTH = "tenth"
    MEAN = "mean"


def edges(distances: Distances, rule: EdgeRule) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Return both ends of each edge, the shortest edge first."""
    is_known = np.triu(~np.isnan(distances), 1)
    is_edge = is_known & (distances < 1)
    if rule == EdgeRule.NEAREST:
        is_near = nearest(distances, NEIGHBOURS)
        is_edge &= is_near | is_near.T
    elif is_edge.any() and rule == EdgeRule.MEAN:
        is_edge &= distances < distances[is_known].mean(dtype=np.float64)
    a, b = np.nonzero(is_edge)
    order = np.argsort(distances[a, b], kind="stable")
    if rule == EdgeRule.TENTH:
        order = order[: -(-is_known.sum() // 10)]
    return a[order], b[order]


def nearest(distances: Distances, count: int) -> NDArray[np.bool_]:
    """Mark each row's `count` nearest other concepts."""
    others = _to_others(distances)
    is_near = np.zeros(distances.shape, bool)
    if len(distances) > 1:
        count = min(count, len(distances) - 1)
        np.put_along_axis(is_near, others.argpartition(count - 1)[:, :count], True, axis=1)
    return is_near & np.isfinite(others)


def affinities(distances: Distances) -> NDArray[np.float64]:
    """Return a sparse, symmetric closeness that adapts to how crowded each neighbourhood is.

    Only ranks count, so every measure is treated alike, and a concept that is near everything
    pulls no harder than any other.
    """
    others = _to_others(distances)
    ranks = others.argsort(axis=1, kind="stable").argsort(axis=1)
    reach = min(AFFINITY_NEIGHBOURS, max(len(distances) // 4, 1))
    closeness = np.exp(-ranks / reach) * (np.isfinite(others) & (ranks < 3 * reach))
    return np.sqrt(closeness * closeness.T) + 0.05 * (closeness + closeness.T)


def spectral_clusters(distances: Distances, count: int | None = None) -> NDArray[np.intp]:
    """Return each concept's cluster. One with no known neighbour is UNCLUSTERED.

    Without a `count`, take the one in a range that suits the size after which the graph's
    spectrum has its widest gap.
    """
    from sklearn.cluster import spectral_clustering

    affinity = affinities(distances)
    linked = np.flatnonzero(affinity.any(axis=1))
    affinity = affinity[np.ix_(linked, linked)]
    clusters = np.full(len(distances), UNCLUSTERED)
    if len(linked) < 4:
        clusters[linked] = 0
        return clusters
    count = min(count or _natural_count(affinity), len(linked) - 1)
    with warnings.catch_warnings():
        # Groups that share no edge are the easiest clusters to find, not a fault.
        warnings.filterwarnings("ignore", "Graph is not fully connected")
        settings = {"n_clusters": count, "assign_labels": "cluster_qr", "random_state": 0}
        clusters[linked] = spectral_clustering(affinity, **settings)
    return clusters


def renumbered(clusters: NDArray[np.intp], earlier: NDArray[np.integer]) -> NDArray[np.intp]:
    """Give each cluster the number, and so the colour, of the earlier one that it is most like."""
    from scipy.optimize import linear_sum_assignment

    shared = np.zeros((MOST_CLUSTERS, MOST_CLUSTERS))
    in_both = (clusters != UNCLUSTERED) & (earlier != UNCLUSTERED)
    np.add.at(shared, (clusters[in_both], earlier[in_both]), 1)
    numbers = linear_sum_assignment(shared, maximize=True)[1]
    return np.where(clusters == UNCLUSTERED, UNCLUSTERED, numbers[clusters])


def _natural_count(affinity: NDArray[np.float64]) -> int:
    scale = affinity.sum(axis=1) ** -0.5
    spectrum = np.linalg.eigvalsh(affinity * scale * scale[:, None])[::-1]
    root = len(affinity) ** 0.5
    fewest = int(np.clip(root * 0.7, 2, MOST_CLUSTERS - 4))
    most = int(np.clip(root * 1.4, fewest, MOST_CLUSTERS))
    gaps = spectrum[fewest - 1 : most] - spectrum[fewest : most + 1]
    return fewest + int(gaps.argmax())


def _to_others(distances: Distances) -> Distances:
    others = np.where(distances < 1, distances, np.inf)
    np.fill_diagonal(others, np.inf)
    return others
