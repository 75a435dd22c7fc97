"""What search knows of the pictures in one viewer's scope."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from apps.core.errors import RefusedError
from apps.index.visible import Scope
from apps.index.words import things_in_scene
from apps.vision import rejections, selectors
from tagsite.methods.arrays import Floats, Rows
from tagsite.methods.pictures.fitting import Fits, fit_scene, fit_text
from tagsite.methods.pictures.gallery import Gallery
from tagsite.methods.pictures.vectors import NO_SLOT, Vectors


@dataclass(frozen=True)
class Seeing:
    gallery: Gallery
    topic_names: list[str]
    tags: Vectors  # the directions of the tags' names, by tag id
    direction_of: Callable[[str], Floats]  # any text
    scene_of: Callable[[str], Floats]
    is_strange: Callable[[str], bool]
    rejected_for: Callable[[Collection[str]], list[int]] = rejections.photos_rejected_for

    def fit(self, text: str, *, is_name: bool = False) -> Fits:
        is_strange = is_name or self.is_strange(text)
        if (things := things_in_scene(text)) and not is_strange:
            return fit_scene(self.gallery, self.scene_of(text), things)
        return fit_text(self.gallery, self.direction_of(text), is_strange=is_strange)

    def rejected_rows(self, scope: Scope, keys: Collection[str]) -> Rows:
        rows = np.sort(scope.index.rows_of(self.rejected_for(keys)))
        return rows[scope.visible[rows]]

    def vector_of(self, row: int) -> Floats | None:
        return self.gallery.at(np.array([row]))[0] if self.gallery.has_vector[row] else None


# Experiments bring their own, for photos that are not in the database.
SeeingOf = Callable[[Scope], Seeing | None]

_galleries: WeakKeyDictionary[Scope, Gallery] = WeakKeyDictionary()


def seeing_of(scope: Scope) -> Seeing | None:
    """Return None while the picture model is off or not ready."""
    sight = selectors.current_sight()
    if sight is None or sight.encoder is None:
        return None
    gallery, encoder = _galleries.get(scope), sight.encoder
    if gallery is None or gallery.vectors is not sight.photos:
        gallery = _galleries[scope] = gallery_of(scope, sight.photos, encoder.topics)

    def direction_of(text: str) -> Floats:
        stored = sight.stored_direction(scope.tags_named(text), text)
        return encoder.words([text])[0] if stored is None else stored

    return Seeing(
        gallery, encoder.starter_tags, sight.tags, direction_of, encoder.scene, encoder.is_strange
    )


def gallery_of(scope: Scope, vectors: Vectors, topics: Floats) -> Gallery:
    """Photos that the viewer may not see lose their vectors here, before anything is computed."""
    slots = vectors.slots_of(scope.index["ids"])
    slots[~scope.visible] = NO_SLOT
    return Gallery(vectors, slots, topics)


def required(seeing: Seeing | None) -> Seeing:
    if seeing is None:
        raise RefusedError(selectors.state().label)
    return seeing
