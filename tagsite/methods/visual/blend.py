"""The default distance: a weighted mean of every signal that knows both concepts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tagsite.methods.arrays import unit

WEIGHTS = {"company": 0.35, "looks": 0.6, "name": 1.0, "visual": 0.2, "pages": 0.2}
# Part of a pair's likeness is that of their neighbourhoods: each concept with its nearest ones,
# itself counting for half. So a crab and an elephant are close by way of the other animals.
NEIGHBOURHOOD_SHARE = 0.5
NEIGHBOURS = 8
OWN_WEIGHT = 1.0
# Tag vectors from this many uses are trusted half.
HALF_TRUSTED_USES = 20
# 1 − NGD for two words that have nothing to do with each other, roughly.
CHANCE_ON_PAGES = 0.3


@dataclass(frozen=True)
class Signal:
    """For each pair, a likeness on the scale of a cosine and how far to trust it, from 0 to 1."""

    likeness: NDArray[np.floating]
    trust: NDArray[np.floating]

    @classmethod
    def of_vectors(
        cls, vectors: NDArray[np.floating], uses: NDArray | None = None, rows: slice = slice(None)
    ) -> "Signal":
        """Compare some rows with all. A row of zeros is a concept that the signal does not know."""
        trust = (np.einsum("ij,ij->i", vectors, vectors) > 0).astype(np.float32)
        if uses is not None:
            trust *= np.sqrt(uses / (uses + HALF_TRUSTED_USES))
        return cls(vectors[rows] @ vectors.T, np.outer(trust[rows], trust))

    @classmethod
    def of_metric(cls, distances: NDArray[np.floating]) -> "Signal":
        """Turn Euclidean distances, NaN for unknown concepts, into cosines around their centre."""
        is_known = ~np.isnan(np.diag(distances))
        squares = np.nan_to_num(distances) ** 2
        means = squares.sum(axis=1) / max(is_known.sum(), 1)
        products = means[:, None] + means - squares - means.sum() / max(is_known.sum(), 1)
        lengths = np.sqrt(np.diag(products).clip(1e-9))
        cosines = (products / lengths / lengths[:, None]).clip(-1, 1)
        return cls(np.where(distances == 0, 1, cosines), np.outer(is_known, is_known) * 1.0)

    @classmethod
    def of_pages(cls, by_source: Sequence[NDArray[np.floating]]) -> "Signal":
        """Take the mean NGD of the sources that have counted a pair."""
        ngd = np.ma.masked_invalid(by_source).mean(axis=0).filled(np.nan)
        likeness = (1 - ngd - CHANCE_ON_PAGES) / (1 - CHANCE_ON_PAGES)
        return cls(np.nan_to_num(likeness), ~np.isnan(ngd) * 1.0)


def centre_of(vectors: NDArray[np.floating]) -> NDArray[np.float32]:
    """Return the mean of the known rows and one of zeros, so that two rows are not opposites."""
    return (vectors.sum(axis=0) / (vectors.any(axis=1).sum() + 1)).astype(np.float32)


def centred(vectors: NDArray[np.floating], centre: NDArray[np.floating]) -> NDArray[np.float32]:
    return unit(vectors - centre) * vectors.any(axis=1, keepdims=True)


def mean_likeness(signals: Mapping[str, Signal]) -> NDArray[np.floating]:
    """Return the weighted mean for each pair, or NaN where no signal knows it."""
    weights = np.array([WEIGHTS[name] * signal.trust for name, signal in signals.items()])
    likenesses = np.array([signal.likeness for signal in signals.values()])
    with np.errstate(invalid="ignore"):
        return (weights * likenesses).sum(axis=0) / weights.sum(axis=0)


def blended_distances(signals: Mapping[str, Signal]) -> NDArray[np.float32]:
    """Return the distances, in [0, 1] or NaN, among all the concepts of a net."""
    likeness = mean_likeness(signals)
    # A small net has no neighbourhoods that are not most of it.
    if neighbours := min(NEIGHBOURS, len(likeness) // 6):
        around = _between_neighbourhoods(np.nan_to_num(likeness), neighbours)
        # Tag vectors already say who the neighbours are.
        likeness += NEIGHBOURHOOD_SHARE * (1 - signals["company"].trust) * (around - likeness)
    return 1 - relatedness_of(likeness)


def _between_neighbourhoods(likeness: NDArray[np.floating], neighbours: int) -> NDArray:
    own = np.eye(len(likeness))
    others = np.where(own, 0, likeness.clip(0))
    shares = others * (others >= np.partition(others, -neighbours)[:, [-neighbours]])
    members = shares / (shares.sum(axis=1, keepdims=True) + 1e-9) + OWN_WEIGHT * own
    products = members @ likeness @ members.T
    lengths = np.sqrt(np.diag(products).clip(1e-9))
    return ((products + products.T) / 2 / lengths / lengths[:, None]).clip(-1, 1)


def relatedness_of(likeness: NDArray[np.floating]) -> NDArray[np.float32]:
    """Map [-1, 1] onto [0, 1]. Chance comes out low, yet pairs below it keep their order."""
    return (((1 + likeness.clip(-1, 1)) / 2) ** 3).astype(np.float32)
