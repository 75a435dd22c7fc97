"""Suggesting by the tags of like photos, and by how well each tag's name fits the picture."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from heapq import merge

import numpy as np
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from apps.index.visible import Scope
from apps.index.words import number_forms
from apps.photos.tags import key_of
from apps.search.ranking import by_tags
from apps.search.seeing import Seeing, SeeingOf, seeing_of
from apps.vision import rejections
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
    seeing_of: SeeingOf = seeing_of
    rejections_of: Callable[[Collection[int]], list[tuple[int, str]]] = rejections.rejections_of

    def __call__(self, scope: Scope, row: int) -> Iterator[Suggestion]:
        seeing = self.seeing_of(scope)
        vector = seeing.vector_of(row) if seeing else None
        is_tagged = scope.index.is_tagged & scope.visible
        tagged_photos, is_tagged[row] = int(np.count_nonzero(is_tagged)), False
        if seeing is None or vector is None:
            voters, likeness = _voters_by_tags(scope, row)
            fits = np.full(len(scope.names), UNKNOWN_FIT, np.float32)
            return _from_collection(scope, voters, likeness, fits, tagged_photos, only_voted=True)
        voters, likeness, nearest = suggesting.voters(seeing.gallery, vector, is_tagged)
        fits = seeing.tags.rough(seeing.tags.slots_of(np.arange(len(scope.names))), vector)
        fits[np.isinf(fits)] = UNKNOWN_FIT
        ranked = merge(
            _from_collection(scope, voters, likeness, fits, tagged_photos),
            _from_starters(scope, seeing, vector, tagged_photos),
            key=lambda suggestion: -suggestion.score,
        )
        doubted = self._doubted(scope, seeing, vector, nearest, voters)
        return (each for each in ranked if key_of(each.name) not in doubted)

    def _doubted(
        self, scope: Scope, seeing: Seeing, vector: Floats, nearest: Rows, voters: Rows
    ) -> set[str]:
        """Return the words refused on a photo more like this one than any that carries them."""
        ids = scope.index["ids"][nearest].tolist()
        cosines = dict(zip(ids, seeing.gallery.at(nearest) @ vector, strict=True))
        carried: dict[str, float] = {}
        for cosine, voter in sorted(zip(seeing.gallery.at(voters) @ vector, voters, strict=True)):
            carried |= {key_of(scope.names[tag]): cosine for tag in scope.index.tags[voter]}
        return {
            key
            for photo, key in self.rejections_of(ids)
            if cosines[photo]
            > max(carried.get(key, 0), fitting.DOUBT_FROM) + fitting.DECISIVE_DOUBT
        }


def _voters_by_tags(scope: Scope, row: int) -> tuple[Rows, Floats]:
    related = by_tags.related(scope, row)
    assert related.score is not None
    rows = np.flatnonzero(related.found)
    rows = rows[rows != row]
    scores = related.score(rows)
    best = largest(scores, suggesting.VOTERS)
    return rows[best], scores[best]


def _from_collection(
    scope: Scope,
    voters: Rows,
    likeness: Floats,
    fits: Floats,
    tagged_photos: int,
    *,
    only_voted: bool = False,
) -> Iterator[Suggestion]:
    votes, backers = np.zeros(len(scope.names), np.float32), Counter[int]()
    for voter, weight, near in zip(
        voters, suggesting.vote_weights(likeness), likeness, strict=True
    ):
        tags = scope.index.tags[voter]
        votes[tags] += weight
        backers.update(tags if only_voted or near >= suggesting.LEAST_LIKENESS else [])
    chances = suggesting.chances(votes, scope.tag_counts, tagged_photos, fits)
    chances[(votes if only_voted else scope.tag_counts) == 0] = -np.inf
    for tag in largest(chances, CONSIDERED):
        reasons = [_("the picture fits the word")] if fits[tag] >= NAMED_FROM_FIT else []
        if count := backers[tag]:
            on_photos = ngettext("on %(n)d similar photo", "on %(n)d similar photos", count)
            reasons.append(on_photos % {"n": count})
        why = "; ".join(reasons) or _("used in this collection, and a faint fit")
        yield Suggestion(scope.names[tag], round(float(chances[tag]), 6), why)


def _from_starters(
    scope: Scope, seeing: Seeing, vector: Floats, tagged_photos: int
) -> Iterator[Suggestion]:
    fits = seeing.gallery.topic_fits(vector)
    nothing = np.zeros_like(fits)
    chances = suggesting.chances(nothing, nothing, 0, fits) / (1 + tagged_photos / STARTERS_FADE_AT)
    for topic in largest(np.where(fits >= NAMED_FROM_FIT, chances, -np.inf), len(fits)):
        name = seeing.topic_names[topic]
        # The collection's own spelling of the word is among its own suggestions.
        spellings = (scope.index.vocabulary.spelt_like(form) for form in number_forms(name))
        if not any(scope.tag_counts[tags].any() for tags in spellings):
            why = _("the picture fits the word, which is new to this collection")
            yield Suggestion(name, round(float(chances[topic]), 6), why)
