"""N-grams of visual words: a patch's word with its left neighbour, or its left and upper ones."""

from dataclasses import dataclass

import numba
import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Counts:
    """n(d, w) as a sparse table with a row for each code that occurs."""

    codes: NDArray[np.int64]
    starts: NDArray[np.uint32]
    photos: NDArray[np.uint32]
    counts: NDArray[np.float32]

    @property
    def arrays(self) -> tuple[NDArray, NDArray, NDArray]:
        return self.starts, self.photos, self.counts


def ngram_codes(grids: NDArray[np.uint8], vocabulary: int, order: int) -> NDArray[np.int32]:
    """Return (photos, n-grams) codes: `neighbours × vocabulary + word`.

    Patches on the border that lack a neighbour give none.
    """
    words = grids.astype(np.int32)
    if order == 3:
        words = (words[:, 1:, :-1] * vocabulary + words[:, :-1, 1:]) * vocabulary + words[:, 1:, 1:]
    elif order == 2:
        words = words[:, :, :-1] * vocabulary + words[:, :, 1:]
    elif order != 1:
        raise ValueError(f"The order is 1, 2 or 3, not {order}.")
    return words.reshape(len(words), -1)


def count_by_photo(codes: NDArray[np.int32]) -> Counts:
    photo_bits = len(codes).bit_length()
    # Narrow keys sort twice as fast.
    keys: NDArray = codes.astype(np.int32 if int(codes.max()) << photo_bits < 2**31 else np.int64)
    keys <<= photo_bits
    keys |= np.arange(len(codes), dtype=keys.dtype)[:, None]
    keys = keys.ravel()
    keys.sort()
    return Counts(*_runs(keys, photo_bits))


@numba.njit(cache=True, nogil=True)
def _runs(keys: NDArray, photo_bits: int) -> tuple[NDArray, NDArray, NDArray, NDArray]:
    """Count equal keys. It writes at every step, as a branch here could not be predicted."""
    codes, starts = np.empty(len(keys) + 1, np.int64), np.zeros(len(keys) + 1, np.uint32)
    photos, counts = np.empty(len(keys), np.uint32), np.empty(len(keys), np.float32)
    row, entry, run, last = -1, -1, 0, -1
    for key in keys:
        row += key >> photo_bits != last >> photo_bits
        entry += key != last
        run = run * (key == last) + 1
        codes[row], starts[row + 1] = key >> photo_bits, entry + 1
        photos[entry], counts[entry] = key & (1 << photo_bits) - 1, run
        last = key
    return codes[: row + 1], starts[: row + 2], photos[: entry + 1], counts[: entry + 1]
