"""Annotation refinement: finding the tags that fit neither a picture nor its other tags."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tagsite.methods.visual.words import CORRECTED

# A tag can be judged by eye if half its photos fit it better than this share of all other photos.
# Years, places and camera makes cannot.
VISIBLE_FROM = 0.95
# A picture does not fit a tag if it fits no better than this share of the photos without it.
# Visual words are the poorer judge, and so must be surer.
MISFIT_BY_VECTORS, MISFIT_BY_WORDS = 0.8, 0.3
# Another tag backs one up if at least this share of its other photos carry that one too.
BACKED_FROM = 0.25
# How many photos without a tag it is compared with.
STRANGERS, LEAST_STRANGERS = 500, 10


@dataclass(frozen=True)
class Look:
    """What a concept's photos look like, beside those without it. Vectors are centred and unit."""

    total: NDArray[np.float32]  # the sum of its photos' vectors
    strangers: NDArray[np.float32]  # the products of other photos with `total`, ascending

    @classmethod
    def learn(cls, own: NDArray[np.float32], others: NDArray[np.float32]) -> "Look | None":
        """Return None for a concept that cannot be judged by eye."""
        if len(own) < 2 or len(others) < LEAST_STRANGERS:
            return None
        total = own.sum(axis=0)
        look = cls(total, np.sort(others @ total))
        return look if np.median(look.fit(own, is_counted=True)) >= VISIBLE_FROM else None

    def fit(self, vectors: NDArray[np.float32], is_counted: NDArray | bool) -> NDArray[np.float64]:
        """Return the share of strangers that each picture beats. None may vouch for itself."""
        products = vectors @ self.total - is_counted
        return np.searchsorted(self.strangers, products) / len(self.strangers)


def word_histograms(words: NDArray[np.uint8]) -> NDArray[np.float32]:
    """Return a unit vector for each row of visual words, for a site without a picture model."""
    parts = []
    for language in CORRECTED:
        grids = language.grids(words).reshape(len(words), language.side**2)
        places = grids + np.arange(len(words))[:, None] * language.vocabulary
        counts = np.bincount(places.ravel(), minlength=len(words) * language.vocabulary)
        parts.append(counts.reshape(len(words), language.vocabulary) / language.side**2)
    return np.sqrt(np.hstack(parts) / len(parts)).astype(np.float32)


def is_backed(together: NDArray[np.floating], uses: NDArray[np.floating]) -> bool:
    """Tell whether a photo's other tags speak for a tag, from N(both) and N(other) for each.

    The photo itself is taken out of both counts.
    """
    return bool(((together > 1) & (together - 1 >= BACKED_FROM * (uses - 1))).any())
