"""Small operations on arrays that every method needs."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Mask = NDArray[np.bool_]
Rows = NDArray[np.int64]


def unit(vectors: NDArray[np.floating]) -> Floats:
    """Scale along the last axis to length 1. A zero vector stays zero."""
    lengths = np.sqrt(np.vecdot(vectors, vectors))[..., None]
    return (vectors / np.maximum(lengths, 1e-12)).astype(np.float32, copy=False)


def largest(values: np.ndarray, most: int, above: float = -np.inf) -> Rows:
    """Return the places of the largest values, best first, and the lower first among equals."""
    stride = len(values) // (8 * most)
    # A sample gives a floor that few pass, which spares partitioning a million values.
    rank = 2 * most // max(stride, 1) + 16
    is_worth_sampling = stride > 4 and len(values) // stride > rank
    floor = np.partition(values[::stride], -rank)[-rank] if is_worth_sampling else above
    places = np.flatnonzero(values > max(floor, above))
    if len(places) < most and floor > above:
        places = np.flatnonzero(values > above)
    if len(places) > most:
        kept = values[places]
        least = np.partition(kept, -most)[-most]
        places = np.append(places[kept > least], places[kept == least][:most])
    return places[np.argsort(-values[places], kind="stable")[:most]]


def spread_over(rows: Rows, most: int) -> Rows:
    """Return an even sample."""
    return rows if len(rows) <= most else rows[np.linspace(0, len(rows) - 1, most).astype(int)]


def fitted(values: np.ndarray, size: int, fill: float = 0) -> Floats:
    """Cut or pad to a length, since a model and the index may know different numbers of tags."""
    result = np.full(size, fill, np.float32)
    result[: len(values)] = values[:size]
    return result


def taken_or_zeros(values: np.ndarray, places: Rows | list[int]) -> Floats:
    """Return `values[places]`, with zeros for the places beyond its end."""
    places = np.asarray(places, np.int64)
    result = np.zeros((len(places), *values.shape[1:]), np.float32)
    is_within = places < len(values)
    result[is_within] = values[places[is_within]]
    return result
