"""Ranking by what photos show, whatever their tags."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from django.utils.translation import gettext as _

from apps.core.query import Words
from apps.index.visible import Scope
from apps.photos.models import Photo
from apps.search.matches import Match
from apps.search.seeing import Seeing, SeeingOf, required, seeing_of
from tagsite.methods.arrays import Floats, Mask, Rows
from tagsite.methods.pictures import likeness

WEAKEST = -2
# A longer text would fill the space under every picture.
LONGEST_QUOTED = 30

Explain = Callable[[int, Photo], list[str]]


@dataclass(frozen=True)
class ByPicture:
    seeing_of: SeeingOf = seeing_of

    def search(self, scope: Scope, words: Words) -> Match:
        seeing = required(self.seeing_of(scope))
        fits = seeing.fit(str(words))

        def explain(row: int, photo: Photo) -> list[str]:
            return [looks_like(str(words), is_found=fits.found[row])]

        return ranked(scope, fits.found, explain, lambda rows: score_of(fits.strengths[rows]))

    def related(self, scope: Scope, source: int) -> Match:
        seeing = required(self.seeing_of(scope))
        vector = seeing.vector_of(source)
        if vector is None:
            nothing = np.zeros(len(scope.index), np.float32)
            return Match(nothing > 0, scope.visible, lambda row, photo: [], nothing.take)
        return like_vector(scope, seeing, vector, source)


def like_vector(scope: Scope, seeing: Seeing, vector: Floats, own_row: int | None = None) -> Match:
    alike = likeness.alike(seeing.gallery, vector, own_row)
    return ranked(scope, alike.found, likeness_reasons(seeing, alike), alike.scores.take)


def likeness_reasons(seeing: Seeing, alike: likeness.Likeness) -> Explain:
    def explain(row: int, photo: Photo) -> list[str]:
        if not alike.found[row]:
            return []
        if alike.is_same_picture(row):
            return [_("looks almost the same")]
        shown = ", ".join(seeing.topic_names[topic] for topic in alike.shared_topics(row))
        return [_("looks alike: %(topics)s") % {"topics": shown} if shown else _("looks alike")]

    return explain


def ranked(
    scope: Scope,
    found: Mask,
    explain: Explain,
    score: Callable[[Rows], Floats],
    tags: Sequence[int] = (),
) -> Match:
    """Give matches the upper half of the scores and guesses the lower, so that scores only fall."""

    def halved(rows: Rows) -> Floats:
        return np.divide(score(rows) + found[rows], 2, dtype=np.float32)

    return Match(found, scope.visible, explain, halved, list(tags))


def looks_like(text: str, *, is_found: bool) -> str:
    if len(text) > LONGEST_QUOTED:
        return (
            _("inferred: looks like what you describe")
            if is_found
            else _("no clear sign of what you describe")
        )
    reason = _("inferred: looks like “%(text)s”") if is_found else _("no clear sign of “%(text)s”")
    return reason % {"text": text}


def score_of(strengths: Floats) -> Floats:
    """Map strengths onto (0, 1) in order. A sure match, of strength 1, scores 0.5."""
    beyond = np.maximum(strengths, WEAKEST) - 1
    return (1 + beyond / (0.5 + np.abs(beyond))) / 2
