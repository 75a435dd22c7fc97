"""Points on the Web Mercator map: boxes of them, and clusters on a grid."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from tagsite.methods.arrays import Mask, Rows

Degrees = NDArray[np.floating]
# The map is square, and so ends at this latitude.
EDGE = 85.0511


class Box(NamedTuple):
    """Its edges belong to it. If `west` is greater than `east`, it crosses the date line."""

    west: float = -180
    south: float = -90
    east: float = 180
    north: float = 90

    def holds(self, latitudes: Degrees, longitudes: Degrees) -> Mask:
        """A point that is NaN lies in no box."""
        join = np.logical_and if self.west <= self.east else np.logical_or
        is_across = join(longitudes >= self.west, longitudes <= self.east)
        return is_across & (latitudes >= self.south) & (latitudes <= self.north)


@dataclass(frozen=True)
class Cluster:
    count: int
    latitude: float  # the mean
    longitude: float
    box: Box  # the smallest that holds its points, which holds no other cluster's
    best: int  # the row of the greatest merit


def projected(latitudes: Degrees, longitudes: Degrees) -> NDArray[np.float64]:
    """Return (n, 2) places on a map of size 1, across from the left and down from the top."""
    angles = np.radians(np.clip(latitudes, -EDGE, EDGE), dtype=np.float64)
    across = longitudes.astype(np.float64) / 360
    return np.column_stack([across, np.arcsinh(np.tan(angles)) / (-2 * np.pi)]) + 0.5


def grid_over(box: Box, cells: int) -> tuple[int, int, int, int]:
    """Return the first column and row that a box touches, and how many of each.

    The whole map is `cells` wide and high.
    """
    corners = projected(np.array([box.north, box.south]), np.array([box.west, box.east]))
    (left, top), (right, bottom) = np.minimum(corners * cells, cells - 1).astype(int).tolist()
    return left, top, right - left + 1 + (cells if box.west > box.east else 0), bottom - top + 1


def clusters_of(
    latitudes: Degrees,
    longitudes: Degrees,
    merits: NDArray[np.int64],
    rows: Rows,
    box: Box,
    cells: int,
) -> list[Cluster]:
    """Group rows that lie in a box by their cell. Time is O(rows + the cells in the box)."""
    left, top, width, height = grid_over(box, cells)
    downs = (top + np.arange(height - 1, 0, -1)) / cells
    parallels = np.degrees(np.arctan(np.sinh(np.pi * (1 - 2 * downs))))
    # Points west of this meridian lie beyond the date line, and so to the right of the others.
    seam = (box.west + box.east) / 2 if box.west > box.east else -np.inf
    counts, best, sums, bounds = _gather(
        latitudes, longitudes, merits, rows, parallels, seam, left, width, cells
    )
    return [
        Cluster(
            int(counts[at]),
            float(sums[at, 0] / counts[at]),
            float(sums[at, 1] / counts[at]),
            # The shortest decimals that read back as the same numbers.
            Box(*(float(str(edge)) for edge in bounds[at].astype(latitudes.dtype))),
            int(best[at]),
        )
        for at in np.flatnonzero(counts)
    ]


def box_around(boxes: list[Box]) -> Box:
    """Return the narrowest box around some that do not cross the date line, though it may."""
    boxes = sorted(boxes)
    easts = np.maximum.accumulate([box.east for box in boxes]).tolist()
    gaps = [box.west - east for box, east in zip(boxes, [easts[-1] - 360, *easts], strict=False)]
    widest = int(np.argmax(gaps))
    south, north = min(box.south for box in boxes), max(box.north for box in boxes)
    return Box(boxes[widest].west, south, easts[widest - 1], north)


@njit(cache=True, nogil=True)
def _gather(
    latitudes: Degrees,
    longitudes: Degrees,
    merits: NDArray[np.int64],
    rows: Rows,
    parallels: NDArray[np.float64],
    seam: float,
    left: int,
    width: int,
    cells: int,
) -> tuple[Rows, Rows, NDArray[np.float64], NDArray[np.float64]]:
    size = width * (len(parallels) + 1)
    counts, best = np.zeros(size, np.int64), np.zeros(size, np.int64)
    sums, bounds = np.zeros((size, 2)), np.empty((size, 4))
    bounds[:, :2], bounds[:, 2:] = np.inf, -np.inf
    for row in rows:
        latitude, longitude = np.float64(latitudes[row]), np.float64(longitudes[row])
        column = min(int((longitude / 360 + 0.5) * cells), cells - 1) + cells * (longitude < seam)
        # Rounding can put a point on the box's edge into the column just outside it.
        across = min(max(int(column) - left, 0), width - 1)
        at = np.searchsorted(parallels, latitude) * width + across
        if counts[at] == 0 or merits[row] >= merits[best[at]]:
            best[at] = row
        counts[at] += 1
        sums[at, 0] += latitude
        sums[at, 1] += longitude
        bounds[at, 0], bounds[at, 2] = min(bounds[at, 0], longitude), max(bounds[at, 2], longitude)
        bounds[at, 1], bounds[at, 3] = min(bounds[at, 1], latitude), max(bounds[at, 3], latitude)
    return counts, best, sums, bounds
