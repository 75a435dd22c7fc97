"""A force-directed layout that keeps its shape from one run to the next."""

import numba
import numpy as np
from numpy.typing import NDArray
from scipy.linalg import eigh, orthogonal_procrustes
from scipy.sparse import csr_array

from tagsite.methods.visual.graph import Distances, affinities

ROUNDS = 120
# Links inside a cluster pull this many times as hard, so that its colour stays in one piece.
TOGETHERNESS = 4.0
# Each stage's gravity and firmness. Loose and soft, concepts can pass each other and find their
# places; then they are drawn together until ELBOW_ROOM, which a dot and its name need, stops them.
UNTANGLING, PACKING = (0.1, 0.0), (0.36, 40.0)
ELBOW_ROOM = 2.3
# Gravity is this much stronger upright than across, which gives the net the shape of a screen.
FLATTENING = 1.35
# Each concept is tied to its earlier place by a spring this strong.
ANCHOR = 2.0
# The earlier shape is given up once its links are this many times as long as in a new one.
WORST_STRETCH = 1.2

Places = NDArray[np.floating]


def lay_out(distances: Distances, clusters: NDArray[np.intp], earlier: Places) -> Places:
    """Return (concepts, 2) places around the origin, neighbours about two units apart.

    `earlier` holds the places of the last run, NaN for a newcomer. Time is O(ROUNDS × concepts²).
    """
    if len(distances) < 2:
        return np.zeros((len(distances), 2), np.float32)
    pulls = affinities(distances) * np.where(clusters[:, None] == clusters, 1, 1 / TOGETHERNESS)
    links, free = csr_array(pulls.astype(np.float32)), np.zeros(len(pulls))
    is_placed = ~np.isnan(earlier[:, 0])
    loose = _settled(links, _spectral_places(pulls), free, UNTANGLING)
    if is_placed.sum() < 2:
        return _settled(links, loose, free, PACKING)
    turn = orthogonal_procrustes(loose[is_placed], earlier[is_placed])[0]
    afresh = _settled(links, loose @ turn, free, PACKING)
    anchored = _settled(links, _beside_neighbours(pulls, earlier), is_placed * ANCHOR, PACKING)
    is_still_good = _stretch(links, anchored) <= WORST_STRETCH * _stretch(links, afresh)
    return anchored if is_still_good else afresh


def _settled(
    links: csr_array, start: Places, anchors: NDArray, stage: tuple[float, float]
) -> NDArray[np.float32]:
    # Concepts on the very same spot would have no direction to part in.
    start = start + np.random.default_rng(0).normal(0, 0.01, start.shape)
    x, y = np.ascontiguousarray(start.T, np.float32)
    _settle(x, y, anchors, links.indptr, links.indices, links.data, *stage)
    return np.c_[x, y]


def _stretch(links: csr_array, places: Places) -> float:
    a, b = links.nonzero()
    return float(links.data @ np.hypot(*(places[a] - places[b]).T))


def _beside_neighbours(pulls: NDArray[np.float64], earlier: Places) -> Places:
    is_new = np.isnan(earlier[:, 0])
    places, links = earlier.astype(np.float64), pulls[np.ix_(is_new, ~is_new)]
    places[is_new] = links @ places[~is_new] / (links.sum(axis=1, keepdims=True) + 1e-9)
    return places


def _spectral_places(pulls: NDArray[np.float64]) -> Places:
    count = len(pulls)
    # A faint pull between all concepts joins the parts of a broken graph.
    joined = pulls + 0.1 / count
    degrees = np.diag(joined.sum(axis=1))
    vectors = eigh(joined, degrees, subset_by_index=(max(count - 3, 0), count - 1))[1][:, 1::-1]
    return vectors / (vectors.std() + 1e-9) * count**0.5


@numba.njit(cache=True, nogil=True, error_model="numpy", fastmath=True)
def _settle(
    x: NDArray,
    y: NDArray,
    anchors: NDArray,
    starts: NDArray,
    others: NDArray,
    pulls: NDArray,
    gravity: float,
    firmness: float,
) -> None:
    """Links pull like springs, all pairs repel with 1/distance, and crowded ones push apart.

    Fast math lets the sum over all pairs be vectorised, and no place depends on the last bit.
    """
    zero, one, tiny = np.float32(0), np.float32(1), np.float32(0.01)
    room, firm = np.float32(ELBOW_ROOM), np.float32(firmness)
    home_x, home_y = x.copy(), y.copy()
    for round_number in range(ROUNDS):
        longest_step = 0.15 * len(x) ** 0.5 * (1 - round_number / ROUNDS) ** 2
        for node in range(len(x)):
            push_x, push_y, touching = zero, zero, zero
            for other in range(len(x)):
                dx, dy = x[node] - x[other], y[node] - y[other]
                nearness = one / np.sqrt(dx * dx + dy * dy + tiny)
                crowding = max(room * nearness - one, zero)
                push_x += dx * (nearness * nearness + firm * crowding)
                push_y += dy * (nearness * nearness + firm * crowding)
                touching += np.float32(crowding > zero)
            across = push_x - gravity * x[node] + anchors[node] * (home_x[node] - x[node])
            homeward = anchors[node] * (home_y[node] - y[node])
            down = push_y - FLATTENING * gravity * y[node] + homeward
            stiffness = 1 + anchors[node] + firmness * (touching - 1) / 2
            for link in range(starts[node], starts[node + 1]):
                across += pulls[link] * (x[others[link]] - x[node])
                down += pulls[link] * (y[others[link]] - y[node])
                stiffness += pulls[link]
            scale = min(1 / stiffness, longest_step / (np.hypot(across, down) + 1e-9))
            x[node] += across * scale
            y[node] += down * scale
