"""Which tags are concepts, and which photos stand for each."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import xxhash
from django.conf import settings
from numpy.typing import NDArray

from apps.counts.selectors import sample_stamps, samples_stamp
from apps.index import cooccurrence
from apps.jobs.published import ModelStore
from apps.photos.changes import changed_since
from apps.photos.models import Photo, Tag, Tagging
from apps.photos.selectors import integer_columns

LEAST_PICTURES = 10
MOST_PICTURES = 1000
MOST_CONCEPTS = 1000
# The paper counts a tag as informative up to 50,000 uses in 6.4 million photos.
PAPER_CEILING, PAPER_PHOTOS = 50_000, 6_400_000
GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True)
class Plan:
    tags: NDArray[np.int64]  # ascending
    starts: NDArray[np.int64]
    photos: NDArray[np.int64]
    digests: NDArray[np.str_]  # each changes when its concept must be trained again

    @cached_property
    def place_of(self) -> dict[int, int]:
        return {tag: place for place, tag in enumerate(self.tags.tolist())}

    def photos_of(self, tag: int) -> NDArray[np.int64]:
        """Return a concept's photos in an arbitrary but lasting order, so any start is a sample."""
        place = self.place_of[tag]
        return self.photos[self.starts[place] : self.starts[place + 1]]


store: ModelStore[Plan] = ModelStore(
    "concept-plan", format=1, build=lambda arrays, facts: Plan(**arrays)
)


def informative_tags(uses: NDArray, pictures: NDArray, photos: int) -> NDArray[np.int64]:
    """Return the most used tags that have enough pictures, in ascending order.

    The paper's ceiling scales with the square root of the collection. Tags above it say little,
    so they come last, but a site with room to spare keeps them.
    """
    candidates = np.flatnonzero((uses > 0) & (pictures >= LEAST_PICTURES))
    is_everywhere = uses[candidates] > PAPER_CEILING * (photos / PAPER_PHOTOS) ** 0.5
    order = np.lexsort((-pictures[candidates], is_everywhere))
    return np.sort(candidates[order[:MOST_CONCEPTS]])


def inputs() -> dict[str, Any] | None:
    """Return what a plan made now would rest on, or None before there is anything to plan."""
    revision = cooccurrence.store.facts().get("revision")
    if revision is None:
        return None
    return {"revision": revision, "samples": samples_stamp(), "order": settings.CONCEPT_ORDER}


def is_stale() -> bool:
    return (now := inputs()) is not None and now != store.facts()


def make() -> Plan | None:
    facts, model = inputs(), cooccurrence.store.current()
    if facts is None or model is None:
        return None
    by_key = sample_stamps()
    sampled = Tag.objects.filter(key__in=by_key, pk__lt=model.size).values_list("pk", "key")
    samples = {pk: by_key[key] for pk, key in sampled}
    pictures = model.uses.copy()
    for tag, (count, _newest) in samples.items():
        pictures[tag] += count
    tags = informative_tags(model.uses, pictures, model.photos).tolist()

    chosen = _unchanged_photos()
    chosen |= _choose_photos([tag for tag in tags if tag not in chosen])
    photos = [chosen[tag] for tag in tags]
    contents = (f"{chosen[tag].tolist()} {samples.get(tag)} {facts['order']}" for tag in tags)
    digests = [xxhash.xxh3_64_hexdigest(text.encode()) for text in contents]
    arrays = {
        "tags": np.array(tags, np.int64),
        "starts": np.cumsum([0, *map(len, photos)]),
        "photos": np.concatenate([np.empty(0, np.int64), *photos]),
        "digests": np.array(digests, np.str_),
    }
    store.publish(arrays, **facts)
    return Plan(**arrays)


def _unchanged_photos() -> dict[int, NDArray[np.int64]]:
    """Return the last plan's photos for each concept that no change has touched since."""
    last = store.current()
    if last is None:
        return {}
    changed = changed_since(store.facts()["revision"])
    on_changed = Tagging.objects.filter(photo__in=changed).order_by()
    touched = set(on_changed.values_list("tag", flat=True).distinct())
    was_changed = np.isin(last.photos, list(changed))
    touched.update(np.repeat(last.tags, np.diff(last.starts))[was_changed].tolist())
    return {tag: last.photos_of(tag) for tag in last.place_of if tag not in touched}


def _choose_photos(tags: list[int]) -> dict[int, NDArray[np.int64]]:
    taggings = Tagging.objects.filter(tag__in=tags).order_by()
    pairs = integer_columns(taggings, "photo_id", "tag_id")
    [learnable] = integer_columns(Photo.objects.learnable(), "id")
    photos, owning_tags = pairs[:, np.isin(pairs[0], learnable)]
    # In order of a hash of the id: a fair sample, which one more photo seldom changes.
    order = np.lexsort((photos.astype(np.uint64) * GOLDEN_RATIO, owning_tags))
    photos, owning_tags = photos[order], owning_tags[order]
    starts, stops = (np.searchsorted(owning_tags, tags, side) for side in ("left", "right"))
    bounds = zip(tags, starts, stops, strict=True)
    return {tag: photos[start:stop][:MOST_PICTURES] for tag, start, stop in bounds}
