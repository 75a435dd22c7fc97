"""A force-directed layout that keeps its shape from one run to the next."""

import numba
import numpy as np
from numpy.typing import NDArray
from scipy.linalg import eigh, orthogonal_procrustes
from scipy.sparse import csr_array

from apps.engine.visual.graph import Distances, affinities

ROUNDS = 250
ATTRACTION = 1.0
# Links inside a cluster pull this many times as hard, so that its colour stays in one piece.
TOGETHERNESS = 4.0
GRAVITY = 0.1
# Concepts nearer than this push each other off firmly, which leaves room for their dots.
ELBOW_ROOM = 1.6
# Each concept is tied to its earlier place by a spring this strong.
ANCHOR = 2.0
# The earlier shape is given up once its links are this many times as long as in a new one.
WORST_STRETCH = 1.25


def lay_out(
    distances: Distances, clusters: NDArray[np.intp], earlier: NDArray[np.floating]
) -> NDArray[np.float32]:
    """Return (concepts, 2) places around the origin, neighbours a few units apart.

    `earlier` holds the places of the last run, NaN for a newcomer. Time is O(ROUNDS × concepts²).
    """
    if len(distances) < 2:
        return np.zeros((len(distances), 2), np.float32)
    pulls = affinities(distances) * ATTRACTION
    pulls *= np.where(clusters[:, None] == clusters, 1, 1 / TOGETHERNESS)
    links = csr_array(pulls.astype(np.float32))
    afresh = _settled(links, _spectral_places(pulls), np.zeros(len(pulls)))
    is_placed = ~np.isnan(earlier[:, 0])
    if is_placed.sum() < 2:
        return afresh
    anchored = _settled(links, _beside_neighbours(pulls, earlier), is_placed * ANCHOR)
    if _stretch(links, anchored) <= WORST_STRETCH * _stretch(links, afresh):
        return anchored
    turn = orthogonal_procrustes(afresh[is_placed], earlier[is_placed])[0]
    return _settled(links, afresh @ turn, np.zeros(len(pulls)))


def _settled(links: csr_array, start: NDArray, anchors: NDArray) -> NDArray[np.float32]:
    # Concepts on the very same spot would have no direction to part in.
    start = start + np.random.default_rng(0).normal(0, 0.01, start.shape)
    x, y = np.ascontiguousarray(start.T, np.float32)
    _settle(x, y, anchors, links.indptr, links.indices, links.data)
    return np.c_[x, y]


def _stretch(links: csr_array, places: NDArray[np.float32]) -> float:
    a, b = links.nonzero()
    return float(links.data @ np.hypot(*(places[a] - places[b]).T) / places.std())


def _beside_neighbours(pulls: NDArray[np.float64], earlier: NDArray[np.floating]) -> NDArray:
    is_new = np.isnan(earlier[:, 0])
    places, links = earlier.astype(np.float64), pulls[np.ix_(is_new, ~is_new)]
    places[is_new] = links @ places[~is_new] / (links.sum(axis=1, keepdims=True) + 1e-9)
    return places


def _spectral_places(pulls: NDArray[np.float64]) -> NDArray:
    count = len(pulls)
    # A faint pull between all concepts joins the parts of a broken graph.
    joined = pulls + 0.1 / count
    degrees = np.diag(joined.sum(axis=1))
    vectors = eigh(joined, degrees, subset_by_index=(max(count - 3, 0), count - 1))[1][:, :2]
    return vectors / (vectors.std() + 1e-9) * count**0.5


@numba.njit(cache=True, nogil=True, error_model="numpy", fastmath={"contract", "reassoc"})
def _settle(
    x: NDArray, y: NDArray, anchors: NDArray, starts: NDArray, others: NDArray, pulls: NDArray
) -> None:
    """Links pull like springs, and all pairs repel with 1/distance."""
    room, tiny = np.float32(ELBOW_ROOM**2), np.float32(0.01)
    home_x, home_y = x.copy(), y.copy()
    for round_number in range(ROUNDS):
        longest_step = 0.1 * len(x) ** 0.5 * (1 - round_number / ROUNDS) ** 2
        for node in range(len(x)):
            force_x, force_y = np.float32(0), np.float32(0)
            for other in range(len(x)):
                dx, dy = x[node] - x[other], y[node] - y[other]
                nearness = np.float32(1) / (dx * dx + dy * dy + tiny)
                push = nearness * (np.float32(1) + room * nearness)
                force_x += dx * push
                force_y += dy * push
            # Stronger upright than across, which gives the net the shape of a screen.
            across, down = force_x - GRAVITY * x[node], force_y - 1.6 * GRAVITY * y[node]
            across += anchors[node] * (home_x[node] - x[node])
            down += anchors[node] * (home_y[node] - y[node])
            stiffness = 2 + anchors[node]
            for link in range(starts[node], starts[node + 1]):
                across += pulls[link] * (x[others[link]] - x[node])
                down += pulls[link] * (y[others[link]] - y[node])
                stiffness += pulls[link]
            scale = min(1 / stiffness, longest_step / (np.hypot(across, down) + 1e-9))
            x[node] += across * scale
            y[node] += down * scale
