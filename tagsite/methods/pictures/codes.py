"""Vectors in two parts: 4 bits a number to scan them all, and 8 more to recheck a few."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numba import njit

from tagsite.methods.threads import in_parts

MIDDLE = 7.5  # of the 16 coarse levels
FINE_STEPS = 254  # in one coarse step
EXACT_COST = 40  # of one vector fetched from anywhere, in vectors scanned


@dataclass(frozen=True)
class Codes:
    """vector = centre + spread * step * (coarse - 7.5 + fine / 254), for an even dimension d."""

    centre: np.ndarray  # (d,)
    spread: np.ndarray  # (d,)
    steps: np.ndarray  # (n,)
    coarse: np.ndarray  # (n, d / 2): byte j holds number j in its low half, and j + d / 2 above
    fine: np.ndarray  # (n, d)

    @classmethod
    def blank(cls, sample: np.ndarray, count: int, allocate: Callable = np.empty) -> "Codes":
        """Return room for `count` vectors. Any fit, and those like `sample` are scanned best."""
        width = sample.shape[1]
        centre = sample.sum(axis=0) / max(len(sample), 1)
        # Shrunk toward a random unit vector's, so that no dimension has a spread of zero.
        spread = np.sqrt((((sample - centre) ** 2).sum(axis=0) + 20 / width) / (len(sample) + 20))
        return cls(
            centre.astype(np.float32),
            spread.astype(np.float32),
            np.zeros(count, np.float32),
            allocate((count, width // 2), np.uint8),
            allocate((count, width), np.int8),
        )

    @classmethod
    def of(cls, vectors: np.ndarray) -> "Codes":
        codes = cls.blank(vectors, len(vectors))
        codes.write(0, vectors)
        return codes

    def write(self, start: int, vectors: np.ndarray) -> None:
        rows = slice(start, start + len(vectors))
        standard = (vectors.astype(np.float32) - self.centre) / self.spread
        _encode(standard, self.steps[rows], self.coarse[rows], self.fine[rows])

    def vectors(self, rows: np.ndarray) -> np.ndarray:
        vectors = _decode(self.steps, self.coarse, self.fine, rows)
        vectors *= self.spread
        vectors += self.centre
        return vectors

    def exact(self, rows: np.ndarray, query: np.ndarray) -> np.ndarray:
        """Return the products of some vectors with `query`, to 12 bits a number."""
        weights = (query * self.spread).astype(np.float32)
        products = np.empty(len(rows), np.float32)

        def multiply(some: slice) -> None:
            _products(self.steps, self.coarse, self.fine, rows[some], weights, products[some])

        in_parts(multiply, len(rows), cost=EXACT_COST)
        return products + np.float32(query @ self.centre)

    def rough(self, query: np.ndarray, count: int, out: np.ndarray) -> None:
        """Write to `out` the products of the first `count` vectors with `query`, to 4 bits."""
        weights = query * self.spread
        # The largest weights at which a row's sum cannot overflow 32 bits.
        unit = max(float(np.abs(weights).max()), 1e-12) / min(2**15 - 1, 2**27 // len(weights))
        whole = np.rint(weights / unit).astype(np.int16)
        terms = np.array([unit, -MIDDLE * whole.sum() * unit, query @ self.centre], np.float32)
        steps, coarse = self.steps, self.coarse
        in_parts(lambda rows: _scan(steps[rows], coarse[rows], whole, terms, out[rows]), count)

    def rough_error(self, query: np.ndarray) -> float:
        """Return the standard deviation of `rough`'s error for a typical vector."""
        step = self.steps[:: len(self.steps) // 1000 + 1].max(initial=0)
        return float(np.linalg.norm(query * self.spread) * step / 12**0.5)


@njit(cache=True, nogil=True)
def _encode(vectors: np.ndarray, steps: np.ndarray, coarse: np.ndarray, fine: np.ndarray) -> None:
    half = coarse.shape[1]
    levels = np.empty(2 * half, np.uint8)
    for row, vector in enumerate(vectors):
        steps[row] = max(np.abs(vector).max() / 7.99, 1e-12)
        for j in range(2 * half):
            place = vector[j] / steps[row] + MIDDLE
            level = np.rint(place)
            levels[j], fine[row, j] = level, np.rint((place - level) * FINE_STEPS)
        for j in range(half):
            coarse[row, j] = levels[j] | levels[half + j] << 4


@njit(cache=True, nogil=True, inline="always")
def _unpack(step: float, coarse: np.ndarray, fine: np.ndarray, out: np.ndarray) -> None:
    half, middle, part = len(coarse), np.float32(MIDDLE), np.float32(1 / FINE_STEPS)
    for j in range(half):
        out[j] = step * (np.float32(coarse[j] & 15) - middle + np.float32(fine[j]) * part)
    upper, finer = out[half:], fine[half:]
    for j in range(half):
        upper[j] = step * (np.float32(coarse[j] >> 4) - middle + np.float32(finer[j]) * part)


@njit(cache=True, nogil=True)
def _decode(
    steps: np.ndarray, coarse: np.ndarray, fine: np.ndarray, rows: np.ndarray
) -> np.ndarray:
    vectors = np.empty((len(rows), fine.shape[1]), np.float32)
    for i, row in enumerate(rows):
        _unpack(steps[row], coarse[row], fine[row], vectors[i])
    return vectors


# Reordering the sum lets it run in vector registers.
@njit(cache=True, nogil=True, fastmath={"reassoc"})
def _products(
    steps: np.ndarray,
    coarse: np.ndarray,
    fine: np.ndarray,
    rows: np.ndarray,
    weights: np.ndarray,
    products: np.ndarray,
) -> None:
    vector = np.empty(len(weights), np.float32)
    for i, row in enumerate(rows):
        _unpack(steps[row], coarse[row], fine[row], vector)
        total = np.float32(0)
        for j in range(len(weights)):
            total += vector[j] * weights[j]
        products[i] = total


@njit(cache=True, nogil=True)
def _scan(
    steps: np.ndarray, coarse: np.ndarray, weights: np.ndarray, terms: np.ndarray, out: np.ndarray
) -> None:
    half = coarse.shape[1]
    lower, upper = weights[:half], weights[half:]
    unit, shift, base = terms
    for row in range(len(out)):
        # Numba widens integers to 64 bits; the casts keep the sums in narrow, fast lanes.
        low, high = np.int32(0), np.int32(0)
        for j in range(half):
            code = coarse[row, j]
            low = np.int32(low + np.int32(code & 15) * np.int32(lower[j]))
            high = np.int32(high + np.int32(code >> 4) * np.int32(upper[j]))
        out[row] = steps[row] * (np.float32(low + high) * unit + shift) + base
