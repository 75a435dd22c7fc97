"""Learning which tags keep company, and a vector for each tag, from tag lists."""

import numpy as np
from numba import njit
from numpy.typing import NDArray
from scipy import sparse

from tagsite.methods.arrays import Floats, Rows, unit

DIMENSIONS = 64
LONGEST_WHOLE_LIST, PIECE = 100, 50
# A list of n tags gives n² pairs. Each counts n^-0.75, so that long lists do not drown short ones.
LENGTH_DAMPING = 0.75
# Added to observed and expected counts alike, which shrinks the PMI of rare pairs toward 0.
PSEUDO_COUNT = 2.0
SELF_CONTEXT = 0.2
# Below this share of its row, a tag's place in the truncated space is rounding noise.
LEAST_CAPTURED = 0.02
# A tag's weight in a photo's vector is distinctness^0.7 × uses^0.15.
DISTINCTNESS_POWER = 0.7
USE_POWER = 0.15


def as_matrix(offsets: NDArray[np.int64], tags: NDArray[np.int32]) -> sparse.csr_array:
    """Return lists × tags, with 1 where a list holds a tag."""
    shape = (len(offsets) - 1, int(tags.max(initial=-1)) + 1)
    # With 32-bit offsets, SciPy keeps every product's indices at 32 bits too.
    entries = (np.ones(len(tags), np.float32), tags, offsets.astype(np.int32))
    return sparse.csr_array(entries, shape=shape)


def in_pieces(offsets: NDArray[np.int64]) -> NDArray[np.int64]:
    """Return offsets at which each long list is several short ones, since pairs grow squared."""
    long = np.flatnonzero(np.diff(offsets) > LONGEST_WHOLE_LIST)
    cuts = [np.arange(offsets[row] + PIECE, offsets[row + 1], PIECE) for row in long]
    return np.sort(np.concatenate([offsets, *cuts])) if cuts else offsets


def list_weights(lists: sparse.csr_array, owners: NDArray[np.int64]) -> Floats:
    """Return how much each list's pairs count: less in a long list, and less in a batch."""
    lengths = np.diff(lists.indptr).astype(np.int64)
    by_length = np.where(lengths > 0, np.maximum(lengths, 1) ** -LENGTH_DAMPING, 0)
    by_length *= (lengths**2).sum() / max((by_length * lengths**2).sum(), 1)
    return (by_length * _batch_weights(lists, owners)).astype(np.float32)


def count_company(lists: sparse.csr_array, weights: Floats | None = None) -> sparse.csr_array:
    """Return tags × tags: the lists that hold both, and on the diagonal each tag's own.

    Any weights give the same entries. Time grows with the sum of the squared list lengths.
    """
    weighed = lists if weights is None else sparse.diags_array(weights) @ lists
    together = (lists.T.tocsr() @ weighed).tocsr()
    together.sort_indices()
    return together


def _batch_weights(lists: sparse.csr_array, owners: NDArray[np.int64]) -> NDArray[np.float64]:
    """Let n photos that one owner tagged alike weigh 1 + ln n together."""
    codes = np.random.default_rng(0).integers(2**62, size=lists.shape[1])
    fingerprints = lists.astype(np.int64) @ codes + owners
    _, batch, sizes = np.unique(fingerprints, return_inverse=True, return_counts=True)
    return ((1 + np.log(sizes)) / sizes)[batch]


def tag_vectors(damped: sparse.csr_array) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """Return a unit vector and a weight for each tag. A tag with no company gets zeros and 1.

    The vectors are a truncated SVD of shrunk positive PMI, averaged with the vectors of the tag's
    companions, which steadies rare tags, and centred. A tag weighs little when its companions
    are everyone's companions, as with camera makes and years.
    """
    vectors = np.zeros((damped.shape[0], DIMENSIONS), np.float32)
    weights = np.ones(len(vectors), np.float32)
    known = np.flatnonzero(np.diff(damped.indptr) > 1)
    if not len(known):
        return vectors, weights
    uses = damped.diagonal()[known]
    met = damped.sum(axis=1)[known] - uses
    own = _reduced(_positive_pmi(damped, known, met + SELF_CONTEXT * uses))
    vectors[known, : own.shape[1]] = own
    companions = ((damped @ vectors)[known, : own.shape[1]] - uses[:, None] * own) / met[:, None]
    mixed = unit(own + companions)
    is_placed = np.linalg.norm(mixed, axis=1) > 0
    # One imagined tag at the origin: a site with a single subject would else centre to noise.
    centre = mixed.sum(axis=0) / np.float32(is_placed.sum() + 1)
    vectors[known, : own.shape[1]] = unit(mixed - centre) * is_placed[:, None]
    distinctness = np.linalg.norm(companions - uses @ own / uses.sum(), axis=1)
    worth = np.maximum(distinctness, 0.05) ** DISTINCTNESS_POWER * uses**USE_POWER
    weights[known] = worth * uses.sum() / (worth @ uses)
    return vectors, weights


def _positive_pmi(damped: sparse.csr_array, known: Rows, totals: Floats) -> sparse.csr_array:
    """Return the matrix among the `known` tags, whose rows sum to `totals`."""
    place_of = np.zeros(damped.shape[0], np.int32)
    place_of[known] = np.arange(len(known))
    entries = _pmi_entries(damped.data, damped.indices, damped.indptr, known, place_of, totals)
    return sparse.csr_array(entries, shape=(len(known), len(known)))


# A loop, since at a million photos each temporary array of the entries would take 100 MB.
@njit(cache=True, nogil=True)
def _pmi_entries(
    counts: Floats, tags: NDArray, starts: NDArray, known: Rows, place_of: NDArray, totals: Floats
) -> tuple[Floats, NDArray, NDArray]:
    values, columns = np.empty_like(counts), np.empty_like(tags)
    ends, size = np.zeros(len(known) + 1, starts.dtype), 0
    everything = totals.astype(np.float64).sum()
    for row, tag in enumerate(known):
        for entry in range(starts[tag], starts[tag + 1]):
            column = place_of[tags[entry]]
            seen = counts[entry] * (SELF_CONTEXT if column == row else 1)
            expected = totals[row] * totals[column] / everything
            if seen > expected:
                values[size] = np.log((seen + PSEUDO_COUNT) / (expected + PSEUDO_COUNT))
                columns[size] = column
                size += 1
        ends[row + 1] = size
    return values[:size], columns[:size], ends


def _reduced(matrix: sparse.csr_array) -> NDArray[np.float32]:
    # Imported here: it takes a second to load, and only the worker that learns needs it.
    from sklearn.utils.extmath import randomized_svd, row_norms

    left, strengths, _ = randomized_svd(matrix, DIMENSIONS, n_iter=4, random_state=0)
    rows = left * strengths
    captured = np.linalg.norm(rows, axis=1)
    whole = row_norms(matrix)
    return unit(rows) * ((whole > 0) & (captured > LEAST_CAPTURED * whole))[:, None]
