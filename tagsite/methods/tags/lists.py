"""Scans over many lists. Each takes time in proportion to the entries that it reads."""

from functools import reduce

import numpy as np
from numba import njit
from numpy.typing import NDArray

from tagsite.methods.arrays import Floats, Rows
from tagsite.methods.threads import in_parts

Offsets = NDArray[np.int64]
Tags = NDArray[np.int32]

LISTS_IN_A_BLOCK = 512


def count_tags(offsets: Offsets, tags: Tags, rows: Rows, size: int) -> NDArray[np.int32]:
    """Return, for each tag below `size`, how many of the given lists hold it. `rows` ascend."""
    parts = in_parts(lambda some: _count_tags(offsets, tags, rows[some], size), len(rows))
    return reduce(np.add, parts)


def sum_over_tags(offsets: Offsets, tags: Tags, rows: Rows | slice, values: Floats) -> Floats:
    """Return the sum of `values[tag]` over each given list."""
    lists = len(offsets) - 1
    if isinstance(rows, slice) or len(rows) > lists / 2:
        sums = np.empty(lists, np.float32)
        in_parts(lambda some: _sum_all(offsets[some.start :], tags, values, sums[some]), lists)
        return sums[rows]
    sums = np.empty(len(rows), np.float32)
    in_parts(lambda some: _sum_some(offsets, tags, rows[some], values, sums[some]), len(rows))
    return sums


@njit(cache=True, nogil=True)
def _count_tags(offsets: Offsets, tags: Tags, rows: Rows, size: int) -> NDArray[np.int32]:
    counts = np.zeros(size, np.int32)
    at = 0
    while at < len(rows):
        # Neighbouring rows are one stretch of `tags`, and a long loop is much the faster.
        first = rows[at]
        at += 1
        while at < len(rows) and rows[at] == rows[at - 1] + 1:
            at += 1
        for tag in tags[offsets[first] : offsets[rows[at - 1] + 1]]:
            counts[np.uint32(tag)] += 1
    return counts


@njit(cache=True, nogil=True)
def _sum_some(offsets: Offsets, tags: Tags, rows: Rows, values: Floats, sums: Floats) -> None:
    for at, row in enumerate(rows):
        total = 0.0
        for entry in range(offsets[row], offsets[row + 1]):
            total += values[np.uint32(tags[np.uint64(entry)])]
        sums[at] = total


@njit(cache=True, nogil=True)
def _sum_all(offsets: Offsets, tags: Tags, values: Floats, sums: Floats) -> None:
    """Take differences of a running total: where a list ends is a branch that nothing predicts."""
    for first in range(0, len(sums), LISTS_IN_A_BLOCK):
        block = sums[first : first + LISTS_IN_A_BLOCK]
        ends = offsets[first : first + len(block) + 1]
        entries = tags[ends[0] : ends[-1]]
        running = np.empty(len(entries) + 1)
        running[0] = total = 0.0
        for at in range(len(entries)):
            total += values[np.uint32(entries[at])]
            running[at + 1] = total
        start = ends[0]
        for at in range(len(block)):
            before, after = np.uint64(ends[at] - start), np.uint64(ends[at + 1] - start)
            block[at] = running[after] - running[before]


@njit(cache=True, nogil=True)
def joined(values: NDArray[np.int32], starts: Offsets, stops: Offsets) -> Rows:
    """Return some stretches of `values`, one after the other."""
    result, size = np.empty((stops - starts).sum(), np.int64), 0
    for at in range(len(starts)):
        stretch, room = values[starts[at] : stops[at]], result[size:]
        for entry in range(len(stretch)):
            room[entry] = stretch[entry]
        size += len(stretch)
    return result


@njit(cache=True, nogil=True)
def count_values(values: NDArray[np.integer], rows: Rows, size: int) -> NDArray[np.int64]:
    """Return `np.bincount(values[rows])` for values below `size`, without its two copies."""
    counts = np.zeros(size, np.int64)
    for row in rows:
        counts[np.uint32(values[np.uint64(row)])] += 1
    return counts


@njit(cache=True, nogil=True)
def vector_lengths(
    offsets: Offsets, tags: Tags, vectors: Floats, weights: Floats, own: Floats
) -> Floats:
    """Return sqrt(|Σ weight × vector|² + Σ own²) over each list's tags.

    `own` is a tag's extent along an axis that no other tag has. A tag beyond the arrays has 1.
    """
    lengths = np.empty(len(offsets) - 1, np.float32)
    total = np.empty(vectors.shape[1], np.float32)
    for row in range(len(lengths)):
        total[:] = 0
        square = 0.0
        for tag in tags[offsets[row] : offsets[row + 1]]:
            if tag >= len(vectors):
                square += 1
                continue
            square += own[tag] ** 2
            for axis in range(len(total)):
                total[axis] += weights[tag] * vectors[tag, axis]
        for value in total:
            square += float(value * value)
        lengths[row] = np.sqrt(square)
    return lengths


@njit(cache=True, nogil=True)
def hold_sequence(
    offsets: Offsets,
    terms: NDArray[np.int64],
    rows: Rows,
    low: NDArray[np.int64],
    high: NDArray[np.int64],
) -> NDArray[np.bool_]:
    """Return which given lists have adjacent terms within low[0]..high[0], low[1]..high[1], ..."""
    found = np.zeros(len(rows), np.bool_)
    for at, row in enumerate(rows):
        for start in range(offsets[row], offsets[row + 1] - len(low) + 1):
            step = 0
            while step < len(low) and low[step] <= terms[start + step] <= high[step]:
                step += 1
            if step == len(low):
                found[at] = True
                break
    return found
