"""Finding copies and near-copies: photos alike in layout and content, or all but equal in content.

Content alone confuses two zebras; layout alone confuses two horizons.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numba import njit, types
from numba.extending import intrinsic
from numpy.typing import NDArray
from PIL import Image
from scipy.fft import dctn

from tagsite.methods.arrays import spread_over
from tagsite.methods.pictures.gallery import SAMPLE_SIZE
from tagsite.methods.pictures.vectors import Vectors

LAYOUT_SIDE = 32
LAYOUT_BITS_APART = 12
COSINE_WITH_LAYOUT, COSINE_ALONE = 0.82, 0.97
# The shares of differing sign bits up to which those cosines are worth computing.
SIGNS_WITH_LAYOUT, SIGNS_ALONE = 0.36, 0.17
ALL_PAIRS_UP_TO = 20_000
WINDOW = 16
# A frame repeated a thousand times needs a chain through its copies, not every pair.
PARTNERS_AT_MOST = 8
ROWS_AT_ONCE = 8192

Words = NDArray[np.uint64]


def layout_of(pixels: Image.Image) -> int:
    """Return 64 bits, as a signed number: which of a picture's low frequencies are high."""
    grey = pixels.convert("L").resize((LAYOUT_SIDE, LAYOUT_SIDE), Image.Resampling.BOX)
    low = dctn(np.asarray(grey, np.float64))[:8, :8].ravel()
    return int(np.packbits(low > np.median(low)).view("<i8")[0])


def near_duplicates(vectors: Vectors, ids: np.ndarray, layouts: NDArray[np.int64]) -> np.ndarray:
    """Return pairs of ids, (n, 2), that link each group. Time is O(n log n) in the ids."""
    slots = vectors.slots_of(ids)
    signs, hashes = _signs(vectors, slots), layouts.view(np.uint64)
    limits = np.array([SIGNS_WITH_LAYOUT, SIGNS_ALONE]) * vectors.tail.shape[1]
    found = []
    for order, window in _orders(signs, hashes):
        close = order[_close_pairs(signs[order], hashes[order], window, limits)]
        found.append(np.unique(close.min(axis=1) << 32 | close.max(axis=1)))
    first, second = np.divmod(np.unique(np.concatenate(found)), 2**32)
    cosines = np.empty(len(first), np.float32)
    for start in range(0, len(first), ROWS_AT_ONCE):
        some = slice(start, start + ROWS_AT_ONCE)
        cosines[some] = np.vecdot(vectors.at(slots[first[some]]), vectors.at(slots[second[some]]))
    same_layout = np.bitwise_count(hashes[first] ^ hashes[second]) <= LAYOUT_BITS_APART
    is_pair = cosines >= np.where(same_layout, COSINE_WITH_LAYOUT, COSINE_ALONE)
    return np.column_stack([ids[first], ids[second]])[is_pair]


def _signs(vectors: Vectors, slots: np.ndarray) -> Words:
    sample = vectors.at(spread_over(slots, SAMPLE_SIZE))
    # Only most of the way, since a collection of copies would centre to noise.
    centre = 0.8 * sample.sum(axis=0) / (len(sample) + 5)
    octets = np.zeros((len(slots), -(-len(centre) // 64) * 8), np.uint8)
    for start in range(0, len(slots), ROWS_AT_ONCE):
        packed = np.packbits(vectors.at(slots[start : start + ROWS_AT_ONCE]) > centre, axis=1)
        octets[start : start + ROWS_AT_ONCE, : packed.shape[1]] = packed
    return octets.view(np.uint64)


def _orders(signs: Words, hashes: Words) -> Iterator[tuple[np.ndarray, int]]:
    """Yield orders in which copies are likely to lie together, each with how far to look ahead."""
    if len(hashes) <= ALL_PAIRS_UP_TO:
        yield np.argsort(hashes), len(hashes)
        return
    for bits, turns in [(hashes, range(0, 64, 8)), *((word, (0, 32)) for word in signs.T)]:
        for turn in turns:
            yield np.argsort(bits << np.uint64(turn) | bits >> np.uint64(-turn % 64)), WINDOW


def _count_ones(context: Any, word: Any) -> Any:
    return types.int64(types.uint64), lambda _c, builder, _s, values: builder.ctpop(values[0])


_ones: Any = intrinsic(_count_ones)


@njit(cache=True, nogil=True)
def _close_pairs(signs: Words, hashes: Words, window: int, limits: np.ndarray) -> np.ndarray:
    pairs: list[int] = []
    for first in range(len(hashes)):
        partners = 0
        for second in range(first + 1, min(first + 1 + window, len(hashes))):
            differing = 0
            for word in range(signs.shape[1]):
                differing += _ones(signs[first, word] ^ signs[second, word])
            same_layout = _ones(hashes[first] ^ hashes[second]) <= LAYOUT_BITS_APART
            if differing <= limits[0 if same_layout else 1]:
                pairs.append(first)
                pairs.append(second)
                partners += 1
                if partners == PARTNERS_AT_MOST:
                    break
    return np.array(pairs, np.int64).reshape(-1, 2)
