"""The best one-to-one matching of two tag lists: `maxRel` of Xu et al., eq. 10 to 14."""

import heapq

import numpy as np
from numba import njit
from numpy.typing import NDArray

from tagsite.methods.arrays import Floats, Rows
from tagsite.methods.tags.lists import Offsets, Tags
from tagsite.methods.threads import in_parts

Table = NDArray[np.float64]

# Too small to change which matching is best; among equal ones it picks the early positions.
TIE_BREAK = 1e-10
ROUNDING = 1e-6
OUT_OF_THE_TOP = 1e-30


@njit(cache=True, nogil=True)
def position_weight(index: int, length: int) -> float:
    """Eq. 12, with the first tag at index 0."""
    return (length - index) / length


@njit(cache=True, nogil=True)
def best_matching(table: Table) -> NDArray[np.int64]:
    """Return each row's column, or -1, in the heaviest matching that uses up the shorter side."""
    rows, columns = table.shape
    is_wide = rows <= columns
    cost = np.empty((min(rows, columns), max(rows, columns)))
    for i in range(rows):
        for j in range(columns):
            early = position_weight(i, rows) * position_weight(j, columns)
            cost[(i, j) if is_wide else (j, i)] = -table[i, j] - TIE_BREAK * early
    owners = _assign(cost)
    if not is_wide:
        return owners
    partners = np.empty(rows, np.int64)
    for column, row in enumerate(owners):
        if row >= 0:
            partners[row] = column
    return partners


@njit(cache=True, nogil=True)
def _assign(cost: Table) -> NDArray[np.int64]:
    """Return each column's row, or -1, at the least total cost. O(rows² × columns), rows ≤ columns.

    The Hungarian method by shortest augmenting paths. SciPy's cannot be called from a kernel.
    """
    rows, columns = cost.shape
    floats, integers = np.zeros((3, columns + 1)), np.full((3, columns + 1), -1)
    row_price, column_price, slack = floats[0], floats[1], floats[2]
    owner, came_from, reached_for = integers[0], integers[1], integers[2]
    for row in range(rows):
        # The spare last column holds the new row until a path to a free column is found.
        here = columns
        owner[here] = row
        slack[:] = np.inf
        while owner[here] >= 0:
            reached_for[here] = row
            holder, step, nearest = owner[here], np.inf, 0
            for column in range(columns):
                if reached_for[column] != row:
                    reduced = cost[holder, column] - row_price[holder] - column_price[column]
                    if reduced < slack[column]:
                        slack[column], came_from[column] = reduced, here
                    if slack[column] < step:
                        step, nearest = slack[column], column
            for column in range(columns + 1):
                if reached_for[column] == row:
                    row_price[owner[column]] += step
                    column_price[column] -= step
                else:
                    slack[column] -= step
            here = nearest
        while here != columns:
            owner[here] = owner[came_from[here]]
            here = came_from[here]
    return owner[:columns]


@njit(cache=True, nogil=True)
def max_rel(table: Table, ordered: bool) -> float:
    """Return eq. 14 if `ordered`, else eq. 10, for the relatedness of one list's tags to another's.

    A matched pair that scores 0 stays in the denominator. An empty list scores 0.
    """
    rows, columns = table.shape
    total = weights = 0.0
    for i, j in enumerate(best_matching(table)):
        if j >= 0:
            weight = position_weight(i, rows) * position_weight(j, columns) if ordered else 1.0
            total += weight * table[i, j]
            weights += weight
    return total / weights if weights else 0.0


def max_rel_scores(
    offsets: Offsets, tags: Tags, rows: Rows, to_query: Floats, ordered: bool, depth: int
) -> Floats:
    """Return `max_rel` between a query and each given list.

    `to_query[tag, i]` is a tag's relatedness to the query's i-th tag. The best `depth` scores are
    exact. A list that provably falls short of them is not solved and gets `OUT_OF_THE_TOP`, so
    that a score is 0 exactly when nothing relates.
    """
    parts = in_parts(
        lambda some: _scores(offsets, tags, rows[some], to_query, ordered, depth), len(rows)
    )
    return np.concatenate(parts)


@njit(cache=True, nogil=True)
def _scores(
    offsets: Offsets, tags: Tags, rows: Rows, to_query: Floats, ordered: bool, depth: int
) -> Floats:
    size = to_query.shape[1]
    best_of = np.zeros(len(to_query), np.float32)
    for tag in range(len(to_query)):
        for i in range(size):
            best_of[tag] = max(best_of[tag], to_query[tag, i])
    scores = np.zeros(len(rows), np.float32)
    top, bar = [np.float64(0)], np.float64(-1)
    for at, row in enumerate(rows):
        start, stop = offsets[row], offsets[row + 1]
        total = largest = np.float32(0)
        for entry in range(start, stop):
            value = best_of[np.uint32(tags[np.uint64(entry)])]
            total += value
            largest = max(largest, value)
        if largest == 0 or min(size, stop - start) == 1:
            scores[at] = largest
            continue
        scores[at] = OUT_OF_THE_TOP
        # A weighted mean cannot pass its largest entry, nor a plain one the sum of the maxima.
        if largest < bar or (not ordered and total < bar * min(size, stop - start)):
            continue
        if not _could_reach(to_query, tags[start:stop], ordered, bar):
            continue
        table = np.empty((size, stop - start))
        for j, tag in enumerate(tags[start:stop]):
            for i in range(size):
                table[i, j] = to_query[tag, i]
        scores[at] = max_rel(table, ordered)
        heapq.heappush(top, np.float64(scores[at]))
        if len(top) > depth:
            heapq.heappop(top)
            bar = top[0] - ROUNDING
    return scores


@njit(cache=True, nogil=True)
def _could_reach(to_query: Floats, tags: Tags, ordered: bool, bar: float) -> bool:
    """A mean reaches `bar` only if Σ weight × (entry − bar) ≥ 0, with every pair at its best."""
    size, length = to_query.shape[1], len(tags)
    shorter, longer = min(size, length), max(size, length)
    surplus = 0.0
    for a in range(shorter):
        best = -np.inf
        for b in range(longer):
            entry = to_query[tags[b], a] if size <= length else to_query[tags[a], b]
            best = max(best, (entry - bar) * (longer - b if ordered else 1))
        surplus += best * (shorter - a if ordered else 1)
    return surplus >= 0
