import numpy as np
from numpy.typing import NDArray

MOST_ROUNDS = 30


def kernel_k_means(
    similar: NDArray[np.floating], clusters: int, random: np.random.Generator
) -> NDArray[np.intp]:
    """Return each item's cluster, given only how similar each item is to each.

    Relatedness has no coordinates to average, so the distance to a cluster's centre is taken from
    the similarities: mean(within the cluster) − 2 × mean(item to the cluster). The first centres
    are random items.
    """
    members = np.zeros((len(similar), clusters), similar.dtype)
    members[random.choice(len(similar), clusters, replace=False), np.arange(clusters)] = 1
    # An item related to no first centre must not fall to the first cluster for being first.
    jitter = random.random(members.shape) * 1e-9
    assigned = np.argmax(similar @ members + jitter, axis=1)
    for _round in range(MOST_ROUNDS):
        members = np.eye(clusters, dtype=similar.dtype)[assigned]
        sizes = members.sum(axis=0)
        members /= np.maximum(sizes, 1)
        to_cluster = similar @ members
        distances = (members * to_cluster).sum(axis=0) - 2 * to_cluster
        moved = np.argmin(np.where(sizes > 0, distances, np.inf), axis=1)
        if np.array_equal(moved, assigned):
            break
        assigned = moved
    return assigned
