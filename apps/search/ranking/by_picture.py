"""Ranking by what photos show, whatever their tags."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from django.utils.translation import gettext as _

from apps.core.query import Words
from apps.index.visible import VisibleIndex
from apps.photos.models import Photo
from apps.search.matches import Match
from apps.search.picture_search import PictureSearch, PicturesOf, pictures_of, required
from tagsite.methods.arrays import Floats, Mask, Rows
from tagsite.methods.pictures import likeness

WEAKEST = -2
# A longer text would fill the space under every picture.
LONGEST_QUOTED = 30

Explain = Callable[[int, Photo], list[str]]


@dataclass(frozen=True)
class ByPicture:
    pictures_of: PicturesOf = pictures_of

    def search(self, index: VisibleIndex, words: Words) -> Match:
        pictures = required(self.pictures_of(index))
        fits = pictures.fit(str(words))

        def explain(row: int, photo: Photo) -> list[str]:
            return [looks_like(str(words), is_found=fits.found[row])]

        return ranked(index, fits.found, explain, lambda rows: score_of(fits.strengths[rows]))

    def related(self, index: VisibleIndex, source: int) -> Match:
        pictures = required(self.pictures_of(index))
        vector = pictures.vector_of(source)
        if vector is None:
            nothing = np.zeros(len(index.snapshot), np.float32)
            return Match(nothing > 0, index.visible, lambda row, photo: [], nothing.take)
        return like_vector(index, pictures, vector, source)


def like_vector(
    index: VisibleIndex, pictures: PictureSearch, vector: Floats, own_row: int | None = None
) -> Match:
    alike = likeness.alike(pictures.gallery, vector, own_row)
    return ranked(index, alike.found, likeness_reasons(pictures, alike), alike.scores.take)


def likeness_reasons(pictures: PictureSearch, alike: likeness.Likeness) -> Explain:
    def explain(row: int, photo: Photo) -> list[str]:
        if not alike.found[row]:
            return []
        if alike.is_same_picture(row):
            return [_("looks almost the same")]
        shown = ", ".join(pictures.topic_names[topic] for topic in alike.shared_topics(row))
        return [_("looks alike: %(topics)s") % {"topics": shown} if shown else _("looks alike")]

    return explain


def ranked(
    index: VisibleIndex,
    found: Mask,
    explain: Explain,
    score: Callable[[Rows], Floats],
    tags: Sequence[int] = (),
) -> Match:
    """Give matches the upper half of the scores and guesses the lower, so that scores only fall."""

    def halved(rows: Rows) -> Floats:
        return np.divide(score(rows) + found[rows], 2, dtype=np.float32)

    return Match(found, index.visible, explain, halved, list(tags))


def looks_like(text: str, *, is_found: bool) -> str:
    if len(text) > LONGEST_QUOTED:
        if is_found:
            return _("inferred: looks like what you describe")
        return _("no clear sign of what you describe")
    reason = _("inferred: looks like “%(text)s”") if is_found else _("no clear sign of “%(text)s”")
    return reason % {"text": text}


def score_of(strengths: Floats) -> Floats:
    """Map strengths onto (0, 1) in order. A sure match, of strength 1, scores 0.5."""
    beyond = np.maximum(strengths, WEAKEST) - 1
    return (1 + beyond / (0.5 + np.abs(beyond))) / 2
