"""Suggesting by the tags of like photos, and by how well each tag's name fits the picture."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from heapq import merge

import numpy as np
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from apps.index.visible import VisibleIndex
from apps.index.words import number_forms
from apps.photos import verdicts
from apps.photos.tags import tag_key
from apps.search.picture_search import PictureSearch, PicturesOf, pictures_of
from apps.search.ranking import by_tags
from tagsite.methods.arrays import Floats, Rows, largest
from tagsite.methods.pictures import fitting, suggesting

CONSIDERED = 600  # more than a photo can carry
# Stands for the fit of a name that the model has not read, and of all while there is no model.
UNKNOWN_FIT = 0.04
NAMED_FROM_FIT = 0.1
# A starter tag's chance is halved once the collection has this many tagged photos.
STARTERS_FADE_AT = 300


@dataclass(frozen=True)
class Suggestion:
    name: str
    score: float
    why: str
    is_private: bool = False


@dataclass(frozen=True)
class Suggester:
    pictures_of: PicturesOf = pictures_of
    rejections_of: Callable[[Collection[int]], list[tuple[int, str]]] = verdicts.rejections_of

    def __call__(self, index: VisibleIndex, row: int) -> Iterator[Suggestion]:
        pictures = self.pictures_of(index)
        vector = pictures.vector_of(row) if pictures else None
        is_tagged = index.snapshot.is_tagged & index.visible
        tagged_photos, is_tagged[row] = int(np.count_nonzero(is_tagged)), False
        if pictures is None or vector is None:
            voters, likeness = _voters_by_tags(index, row)
            fits = np.full(len(index.names), UNKNOWN_FIT, np.float32)
            return _from_collection(index, voters, likeness, fits, tagged_photos, only_voted=True)
        voters, likeness, nearest = suggesting.voters(pictures.gallery, vector, is_tagged)
        fits = pictures.tags.rough(pictures.tags.slots_of(np.arange(len(index.names))), vector)
        fits[np.isinf(fits)] = UNKNOWN_FIT
        own = _from_collection(index, voters, likeness, fits, tagged_photos)
        general = _from_starters(index, pictures, vector, tagged_photos)
        ranked = merge(own, general, key=lambda suggestion: -suggestion.score)
        doubted = self._doubted(index, pictures, vector, nearest, voters)
        return (each for each in ranked if tag_key(each.name) not in doubted)

    def _doubted(
        self,
        index: VisibleIndex,
        pictures: PictureSearch,
        vector: Floats,
        nearest: Rows,
        voters: Rows,
    ) -> set[str]:
        """Return the words refused on a photo more like this one than any that carries them."""
        ids = index.snapshot["ids"][nearest].tolist()
        cosines = dict(zip(ids, pictures.gallery.at(nearest) @ vector, strict=True))
        carried: dict[str, float] = {}
        for cosine, voter in sorted(zip(pictures.gallery.at(voters) @ vector, voters, strict=True)):
            carried |= {tag_key(index.names[tag]): cosine for tag in index.snapshot.tags[voter]}
        floor, margin = fitting.DOUBT_FROM, fitting.DECISIVE_DOUBT
        refusals = ((cosines[photo], key) for photo, key in self.rejections_of(ids))
        return {key for near, key in refusals if near > max(carried.get(key, 0), floor) + margin}


def _voters_by_tags(index: VisibleIndex, row: int) -> tuple[Rows, Floats]:
    related = by_tags.related(index, row)
    assert related.score is not None
    rows = np.flatnonzero(related.found)
    rows = rows[rows != row]
    scores = related.score(rows)
    best = largest(scores, suggesting.VOTERS)
    return rows[best], scores[best]


def _from_collection(
    index: VisibleIndex,
    voters: Rows,
    likeness: Floats,
    fits: Floats,
    tagged_photos: int,
    *,
    only_voted: bool = False,
) -> Iterator[Suggestion]:
    votes, backers = np.zeros(len(index.names), np.float32), Counter[int]()
    weights = suggesting.vote_weights(likeness)
    for voter, weight, near in zip(voters, weights, likeness, strict=True):
        tags = index.snapshot.tags[voter]
        votes[tags] += weight
        backers.update(tags if only_voted or near >= suggesting.LEAST_LIKENESS else [])
    chances = suggesting.chances(votes, index.tag_counts, tagged_photos, fits)
    chances[(votes if only_voted else index.tag_counts) == 0] = -np.inf
    for tag in largest(chances, CONSIDERED):
        reasons = [_("the picture fits the word")] if fits[tag] >= NAMED_FROM_FIT else []
        if count := backers[tag]:
            on_photos = ngettext("on %(n)d similar photo", "on %(n)d similar photos", count)
            reasons.append(on_photos % {"n": count})
        why = "; ".join(reasons) or _("used in this collection, and a faint fit")
        yield Suggestion(index.names[tag], round(float(chances[tag]), 6), why)


def _from_starters(
    index: VisibleIndex, pictures: PictureSearch, vector: Floats, tagged_photos: int
) -> Iterator[Suggestion]:
    fits = pictures.gallery.topic_fits(vector)
    nothing = np.zeros_like(fits)
    chances = suggesting.chances(nothing, nothing, 0, fits) / (1 + tagged_photos / STARTERS_FADE_AT)
    for topic in largest(np.where(fits >= NAMED_FROM_FIT, chances, -np.inf), len(fits)):
        name = pictures.topic_names[topic]
        # The collection's own spelling of the word is among its own suggestions.
        spellings = (index.snapshot.vocabulary.spelt_like(form) for form in number_forms(name))
        if not any(index.tag_counts[tags].any() for tags in spellings):
            why = _("the picture fits the word, which is new to this collection")
            yield Suggestion(name, round(float(chances[topic]), 6), why)
