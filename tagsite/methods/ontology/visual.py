"""Visual semantics: a region's five measures, and the levels that they map to."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations
from typing import Self

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage
from scipy.spatial.distance import cdist

from tagsite.methods.ontology.hierarchy import Floats, Indices

MEASURES = ("mean", "variance", "energy", "roughness", "cluster_density")
# Regions are measured at one size, so that pixel spacing does not decide the texture.
SIDE = 256
GREY_BINS = 64
SPECK_SIGMAS = 4
NOT_SET = 0
ENOUGH_SET_LEVELS = 12
FEWEST_FOR_QUANTILES = 4
MAX_TRAINING_IMAGES = 2000


@dataclass(frozen=True)
class Scale:
    name: str
    measure: str  # whose quantiles stand in until curators have set enough levels
    lower: int  # levels 1 to `lower` form the scale's low half
    levels: int


SCALES = (
    Scale("roughness", "roughness", 2, 4),
    Scale("uniformity", "energy", 1, 3),
    Scale("density", "cluster_density", 1, 3),
)


def measure(region: Floats) -> Floats:
    """Return the MEASURES of grey values in [0, 1].

    Energy is that of the histogram. Roughness is the spread of the fine detail. Cluster density
    is the most bright specks in any window of a quarter of the side.
    """
    picture = Image.fromarray(region.astype(np.float32))
    scale = SIDE / max(picture.size)
    size = (max(round(picture.width * scale), 1), max(round(picture.height * scale), 1))
    grey = np.asarray(picture.resize(size, Image.Resampling.BILINEAR), dtype=np.float64).clip(0, 1)
    shares = np.histogram(grey, GREY_BINS, (0, 1))[0] / grey.size
    roughness = (grey - ndimage.gaussian_filter(grey, 3)).std()
    window = SIDE // 4
    specks = ndimage.uniform_filter(_specks(grey) * 1.0, window, mode="constant").max() * window**2
    return np.array([grey.mean(), grey.var(), shares @ shares, roughness, round(specks)])


def _specks(grey: Floats) -> NDArray[np.bool_]:
    """Find where brightness falls away in every direction, which no edge or strand does."""
    down, across, mixed = (ndimage.gaussian_filter(grey, 1, n) for n in [(2, 0), (0, 2), (1, 1)])
    mean_curvature = -(down + across) / 2
    least_curvature = mean_curvature - np.hypot((down - across) / 2, mixed)
    tissue = np.abs(mean_curvature[(grey > 0.02) & (grey < 0.98)])
    # The median deviation ignores the specks themselves; 1.4826 makes it a standard deviation.
    noise = max(1.4826 * np.median(tissue) if tissue.size else 0, 2e-4)
    is_peak = least_curvature == ndimage.maximum_filter(least_curvature, 5)
    return is_peak & (least_curvature > SPECK_SIGMAS * noise)


@dataclass(frozen=True)
class LevelClassifier:
    """One-against-one SVMs with an RBF kernel, as plain arrays that need no scikit-learn."""

    levels: Indices
    centre: Floats
    spread: Floats
    vectors: Floats
    weights: Floats  # (vector, pair of levels)
    intercepts: Floats

    def predict(self, measures: Floats) -> Indices:
        points = (_evened(measures) - self.centre) / self.spread
        kernel = np.exp(-cdist(points, self.vectors, "sqeuclidean") / len(MEASURES))
        first_wins = kernel @ self.weights + self.intercepts > 0
        votes = np.zeros((len(points), len(self.levels)))
        for pair, (first, second) in enumerate(combinations(range(len(self.levels)), 2)):
            votes[:, first] += first_wins[:, pair]
            votes[:, second] += ~first_wins[:, pair]
        return self.levels[votes.argmax(axis=1)]

    def arrays(self, prefix: str) -> dict[str, np.ndarray]:
        return {f"{prefix}_{name}": array for name, array in vars(self).items()}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray], prefix: str) -> Self:
        return cls(*(arrays[f"{prefix}_{name}"] for name in cls.__dataclass_fields__))


def learn_levels(
    scale: Scale, measures: Floats, set_levels: Indices
) -> tuple[LevelClassifier | None, bool]:
    """Return the scale's classifier, and whether curators' levels alone taught it."""
    is_set = set_levels != NOT_SET
    if is_set.sum() >= ENOUGH_SET_LEVELS and len(np.unique(set_levels[is_set])) > 1:
        return train(measures[is_set], set_levels[is_set]), True
    if len(measures) < FEWEST_FOR_QUANTILES:
        return None, False
    values = measures[:, MEASURES.index(scale.measure)]
    cuts = np.quantile(values, np.arange(1, scale.levels) / scale.levels)
    levels = np.where(is_set, set_levels, np.searchsorted(cuts, values) + 1)
    return (train(measures, levels) if len(np.unique(levels)) > 1 else None), False


def train(measures: Floats, levels: Indices) -> LevelClassifier:
    from sklearn.svm import SVC

    chosen = np.random.default_rng(0).permutation(len(levels))[:MAX_TRAINING_IMAGES]
    points, levels = _evened(measures[chosen]), levels[chosen]
    centre, spread = points.mean(axis=0), np.maximum(points.std(axis=0), 1e-9)
    machine = SVC(C=10, gamma=1 / len(MEASURES)).fit((points - centre) / spread, levels)
    # scikit-learn packs the pairs' coefficients, and flips their sign when there is one pair.
    owner = np.repeat(np.arange(len(machine.classes_)), machine.n_support_)
    weights = [
        (owner == first) * machine.dual_coef_[second - 1]
        + (owner == second) * machine.dual_coef_[first]
        for first, second in combinations(range(len(machine.classes_)), 2)
    ]
    sign = -1 if len(weights) == 1 else 1
    pairs = sign * np.stack(weights, axis=1), sign * machine.intercept_
    return LevelClassifier(machine.classes_, centre, spread, machine.support_vectors_, *pairs)


def _evened(measures: Floats) -> Floats:
    """The measures have long upper tails, which would leave most images in one spot."""
    return np.sqrt(measures)
