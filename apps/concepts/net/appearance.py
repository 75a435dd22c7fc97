"""All the concepts' visual language models together: their distances, topics and annotator."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np
from django.conf import settings
from numpy.typing import NDArray

from apps.concepts.net import training
from apps.jobs.published import Arrays, ModelStore
from tagsite.methods.visual.annotation import Annotator
from tagsite.methods.visual.distance import flickr_distances, visual_distances

MEASURES = ("flickr", "visual")


class Appearance:
    def __init__(self, arrays: Arrays) -> None:
        self.arrays = arrays
        self.tags: NDArray[np.int64] = arrays["tags"]
        self.place_of = {tag: place for place, tag in enumerate(self.tags.tolist())}

    @classmethod
    def of(cls, models: Iterable[tuple[int, Arrays]]) -> "Appearance":
        """Compare trained concepts, given by tag."""
        tags, rows = [], []
        for tag, model in models:
            tags.append(tag)
            # Copied, since each mapped file would hold one of the process's descriptors.
            rows.append({name: np.array(array) for name, array in model.items()})
        arrays: dict[str, NDArray] = {"tags": np.array(tags, np.int64)}
        for name in list(rows[0]) if rows else []:
            axis = 1 if name in ("surprise", "topic_weights") else 0
            arrays[name] = np.stack([row.pop(name) for row in rows], axis)
        for name, compare in zip(MEASURES, (flickr_distances, visual_distances), strict=True):
            arrays[name] = compare(arrays.get(name, np.empty((0, 0))))
        return cls(arrays)

    def distances(self, measure: str, tags: NDArray[np.int64]) -> NDArray[np.float32]:
        """Return a measure among any tags, NaN for those without a model."""
        places = [self.place_of.get(tag, -1) for tag in tags.tolist()]
        known = np.flatnonzero(np.array(places) >= 0)
        trained = np.array(places, np.intp)[known]
        distances = np.full((len(tags), len(tags)), np.nan, np.float32)
        distances[np.ix_(known, known)] = self.arrays[measure][np.ix_(trained, trained)]
        return distances

    def samples_of(self, tag: int) -> int:
        return int(self.arrays["sizes"][self.place_of[tag], 1]) if tag in self.place_of else 0

    def topics_of(self, tag: int) -> list[tuple[float, list[int]]]:
        """Return each latent topic's P(topic | concept) and example photos, the largest first."""
        if tag not in self.place_of:
            return []
        weights = self.arrays["topic_weights"][0, self.place_of[tag]]
        examples = self.arrays["examples"][self.place_of[tag]]
        return [(float(weights[k]), examples[k].tolist()) for k in np.argsort(-weights)]

    @cached_property
    def annotator(self) -> Annotator:
        photos, _samples, orders = self.arrays["sizes"].T
        surprise, weights = self.arrays["surprise"], self.arrays["topic_weights"]
        return Annotator(surprise, weights, photos.clip(1), int(orders[0]))


store: ModelStore[Appearance] = ModelStore(
    "concept-appearance", format=1, build=lambda arrays, facts: Appearance(arrays)
)


def current() -> Appearance:
    return store.current() or Appearance.of([])


def refresh() -> Appearance:
    """Publish anew if any concept's model has changed."""
    stamp = training.stamp()
    if store.facts().get("models") == stamp and (published := store.current()):
        return published
    models = ((tag, training.store_of(tag).current()) for tag in sorted(training.trained_digests()))
    order = settings.CONCEPT_ORDER
    fresh = Appearance.of((tag, own) for tag, own in models if own and own["sizes"][2] == order)
    store.publish(fresh.arrays, models=stamp)
    return fresh
