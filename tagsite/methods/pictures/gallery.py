"""The photos that one viewer may see, as rows with vectors."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from tagsite.methods.arrays import Floats, Mask, Rows, largest, spread_over, unit
from tagsite.methods.pictures.vectors import NO_SLOT, Vectors

# Rechecking this many vectors costs about as much as a scan of a few hundred thousand.
RECHECKED_AT_MOST = 20_000
RECHECKED_AT_TOP = 2000
ERRORS_AROUND_CUT = 4
SAMPLE_SIZE = 512
STANDS_OUT_FROM = 0.03
# Imagined photos at the origin, so that a handful of real ones do not centre to noise.
CENTRE_SHRINKAGE = 2


@dataclass(frozen=True, eq=False)
class Gallery:
    vectors: Vectors
    slots: NDArray[np.int32]  # by row; NO_SLOT where a photo is hidden or has no vector yet
    topics: Floats  # unit directions of general words

    @cached_property
    def has_vector(self) -> Mask:
        return self.slots != NO_SLOT

    @cached_property
    def rows(self) -> Rows:
        return np.flatnonzero(self.has_vector)

    @cached_property
    def sample(self) -> Floats:
        return self.at(spread_over(self.rows, SAMPLE_SIZE))

    @cached_property
    def centre(self) -> Floats:
        return self.sample.sum(axis=0) / np.float32(len(self.sample) + CENTRE_SHRINKAGE)

    def at(self, rows: Rows) -> Floats:
        return self.vectors.at(self.slots[rows])

    def sample_of(self, rows: Rows, most: int) -> Floats:
        """Return the vectors of at most `most` of those rows that have one."""
        return self.at(spread_over(rows[self.has_vector[rows]], most))

    def topic_fits(self, vectors: Floats) -> Floats:
        return vectors @ self.topics.T

    def products(self, query: Floats) -> tuple[Floats, Rows]:
        """Return each row's product with a query, or -inf, and the top rows, best first.

        The products of the top rows are exact, and so are all of a small gallery's.
        """
        if len(self.rows) <= RECHECKED_AT_MOST:
            products, top = np.full(len(self.slots), -np.inf, np.float32), self.rows
        else:
            products = self.vectors.rough(self.slots, query)
            top = largest(products, RECHECKED_AT_TOP)
        products[top] = self.vectors.exact(self.slots[top], query)
        return products, top[largest(products[top], RECHECKED_AT_TOP)]

    def recheck_around(self, cut: float, products: Floats, query: Floats) -> None:
        """Make exact the products that the scan may have put on the wrong side of a cut-off."""
        if len(self.rows) > RECHECKED_AT_MOST:
            margin = ERRORS_AROUND_CUT * self.vectors.base.rough_error(query)
            near = np.flatnonzero((products > cut - margin) & (products < cut + margin))
            if len(near) > RECHECKED_AT_MOST:
                gaps = np.abs(products[near] - cut)
                near = near[gaps < margin * RECHECKED_AT_MOST / len(near)]
            products[near] = self.vectors.exact(self.slots[near], query)


def subjects_of(topic_fits: Floats) -> Floats:
    """Return unit vectors over the topics, in which only those that stand out count."""
    return unit((topic_fits - STANDS_OUT_FROM).clip(0) ** 2)
