"""What search knows of the pictures that one viewer may see."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from apps.core.errors import RefusedError
from apps.index.visible import VisibleIndex
from apps.index.words import things_in_scene
from apps.photos import verdicts
from apps.vision import selectors
from tagsite.methods.arrays import Floats, Rows
from tagsite.methods.pictures.fitting import Fits, fit_scene, fit_text
from tagsite.methods.pictures.gallery import Gallery
from tagsite.methods.pictures.vectors import NO_SLOT, Vectors


@dataclass(frozen=True)
class PictureSearch:
    gallery: Gallery
    topic_names: list[str]
    tags: Vectors  # the directions of the tags' names, by tag id
    direction_of: Callable[[str], Floats]  # any text
    scene_of: Callable[[str], Floats]
    is_strange: Callable[[str], bool]
    rejected_for: Callable[[Collection[str]], list[int]] = verdicts.photos_rejected_for

    def fit(self, text: str, *, is_name: bool = False) -> Fits:
        is_strange = is_name or self.is_strange(text)
        if (things := things_in_scene(text)) and not is_strange:
            return fit_scene(self.gallery, self.scene_of(text), things)
        return fit_text(self.gallery, self.direction_of(text), is_strange=is_strange)

    def rejected_rows(self, index: VisibleIndex, keys: Collection[str]) -> Rows:
        rows = np.sort(index.snapshot.rows_of(self.rejected_for(keys)))
        return rows[index.visible[rows]]

    def vector_of(self, row: int) -> Floats | None:
        return self.gallery.at(np.array([row]))[0] if self.gallery.has_vector[row] else None


# Experiments bring their own, for photos that are not in the database.
PicturesOf = Callable[[VisibleIndex], PictureSearch | None]

_galleries: WeakKeyDictionary[VisibleIndex, Gallery] = WeakKeyDictionary()


def pictures_of(index: VisibleIndex) -> PictureSearch | None:
    """Return None while the picture model is off or not ready."""
    active = selectors.active_encoder()
    if active is None or active.encoder is None:
        return None
    gallery, encoder = _galleries.get(index), active.encoder
    if gallery is None or gallery.vectors is not active.photos:
        gallery = _galleries[index] = gallery_of(index, active.photos, encoder.topics)

    def direction_of(text: str) -> Floats:
        stored = active.stored_direction(index.tags_named(text), text)
        return encoder.words([text])[0] if stored is None else stored

    names, scene, is_strange = encoder.starter_tags, encoder.scene, encoder.is_strange
    return PictureSearch(gallery, names, active.tags, direction_of, scene, is_strange)


def gallery_of(index: VisibleIndex, vectors: Vectors, topics: Floats) -> Gallery:
    """Photos that the viewer may not see lose their vectors here, before anything is computed."""
    slots = vectors.slots_of(index.snapshot["ids"])
    slots[~index.visible] = NO_SLOT
    return Gallery(vectors, slots, topics)


def required(seeing: PictureSearch | None) -> PictureSearch:
    if seeing is None:
        raise RefusedError(selectors.state().label)
    return seeing
