"""From what is known about some tags to the distances between them, by every measure."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from apps.concepts.net import appearance
from apps.counts.selectors import PageCounts
from apps.index.cooccurrence import TagModel
from tagsite.methods.arrays import Floats, taken_or_zeros
from tagsite.methods.tags import measures
from tagsite.methods.visual import blend
from tagsite.methods.visual.blend import Signal

DEFAULT = "default"
COLLECTION = "collection"
COUNT_MEASURES = tuple(measures.FORMULAS)


def measure_key(measure: str, source: str = COLLECTION) -> str:
    return measure if source == COLLECTION else f"{measure}-{source}"


@dataclass(frozen=True)
class Evidence:
    """Arrays have a row for each of `tags`. A row of zeros, or no array, is unknown."""

    tags: NDArray[np.int64]
    tag_model: TagModel
    appearance: appearance.Appearance
    looks: NDArray[np.float32] | None = None  # mean picture vectors, centred and unit
    names: NDArray[np.float32] | None = None  # text vectors, centred and unit
    pages: Mapping[str, PageCounts] = field(default_factory=dict)

    def all_distances(self) -> dict[str, Floats]:
        """Return a matrix for each measure on each of its sources, by `measure_key`."""
        found = {DEFAULT: self.blended()}
        for source in (COLLECTION, *self.pages):
            for name in COUNT_MEASURES:
                found[measure_key(name, source)] = self.counted(name, source)
        seen = {name: self.appearance.distances(name, self.tags) for name in appearance.MEASURES}
        return found | seen

    def blended(self) -> Floats:
        return blend.blended_distances(self.signals())

    def signals(self) -> dict[str, Signal]:
        model = self.tag_model
        vectors, uses = (taken_or_zeros(array, self.tags) for array in (model.vectors, model.uses))
        visual = Signal.of_metric(self.appearance.distances("visual", self.tags))
        signals = {"company": Signal.of_vectors(vectors, uses), "visual": visual}
        for name, rows in (("looks", self.looks), ("name", self.names)):
            if rows is not None:
                signals[name] = Signal.of_vectors(rows)
        if self.pages:
            signals["pages"] = Signal.of_pages([self.counted("ngd", each) for each in self.pages])
        return signals

    def counted(self, measure: str, source: str) -> Floats:
        both: NDArray[np.floating]
        if source == COLLECTION:
            both, total = self._together(), float(self.tag_model.photos)
        else:
            both, total = self.pages[source].matrix(), self.pages[source].total
        alone = np.diag(both)
        distances = np.where(np.isnan(both), np.nan, 1).astype(np.float32)
        a, b = np.nonzero(both > 0)
        distances[a, b] = 1 - measures.relatedness(measure, alone[a], alone[b], both[a, b], total)
        return distances

    def _together(self) -> NDArray[np.float32]:
        both = np.full((len(self.tags), len(self.tags)), np.nan, np.float32)
        known = np.flatnonzero(taken_or_zeros(self.tag_model.uses, self.tags))
        both[np.ix_(known, known)] = self.tag_model.together(self.tags[known])
        return both
