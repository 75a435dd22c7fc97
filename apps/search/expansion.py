"""Query expansion: letting a word's nearest concepts stand in for it."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import partial, reduce

import numpy as np
from django.utils.translation import gettext as _

from apps.concepts.graph import VisibleNet
from apps.core.query import And, Words, wanted_words
from apps.index.visible import VisibleIndex
from apps.photos.models import Photo
from apps.search.matches import Match
from apps.search.ranking.by_tags import meaningful_terms
from apps.search.ranking.methods import Method
from apps.search.terms import terms_of
from tagsite.methods.arrays import Floats, Rows

ADDED_TO_A_WORD = 4
# Two concepts that have nothing to do with each other are 0.875 apart.
FARTHEST = 0.7


@dataclass(frozen=True)
class Addition:
    tag: int
    name: str
    near: str  # the concept that was asked for
    score: float


def additions_to(
    index: VisibleIndex, query: And | Words, without: Collection[str] = ()
) -> list[Addition]:
    """Return the concepts that expansion adds. Taking one out does not bring in another."""
    clauses = wanted_words(query)
    if not clauses or not len(net := VisibleNet(index)):
        return []
    in_tags = partial(terms_of, index, forgiving=True, tags_only=True)
    terms = [term for each in clauses for term in in_tags(each.words)]
    skipped = {tag for term in terms for tag in term.tags}
    skipped.update(tag for name in without for tag in index.tags_named(name))
    found = []
    for concept in dict.fromkeys(net.find(term.tags) for term in terms):
        neighbours = [] if concept is None else net.neighbours_of(concept, ADDED_TO_A_WORD)
        for other, distance in neighbours:
            if distance <= FARTHEST and (tag := int(net.tags[other])) not in skipped:
                near = index.names[net.tags[concept]]
                found.append(Addition(tag, index.names[tag], near, round(1 - distance, 4)))
    return found


@dataclass(frozen=True)
class Expanded:
    """A ranking method whose own matches come first, and those of the added concepts after."""

    method: Method
    additions: list[Addition]

    def related(self, index: VisibleIndex, source: int) -> Match:
        return self.method.related(index, source)

    def search(self, index: VisibleIndex, words: Words) -> Match:
        plain = self.method.search(index, words)
        used: list[Addition] = []
        fits = []
        for term in meaningful_terms(index, words):
            fit = np.zeros(len(index.snapshot), np.float32)
            names = {index.names[tag] for tag in term.tags}
            for addition in reversed([each for each in self.additions if each.near in names]):
                fit[index.carrying([addition.tag])] = addition.score
                used.append(addition)
            fits.append(np.where(term.carried, np.float32(1), fit))
        if not used:
            return plain
        fit = reduce(np.minimum, fits)

        def score(rows: Rows) -> Floats:
            own = plain.score(rows) if plain.score else np.ones(len(rows), np.float32)
            both = np.where(plain.found[rows], 1 + own, 0.8 * fit[rows] + 0.2 * own)
            return (both / 2).astype(np.float32)

        def explain(row: int, photo: Photo) -> list[str]:
            if plain.found[row] or not fit[row]:
                return plain.explain(row, photo)
            reason, own = _("tagged %(name)s, which is close to %(near)s"), index.snapshot.tags[row]
            return [reason % vars(addition) for addition in used if addition.tag in own]

        found = plain.found | (fit > 0)
        return Match(found, plain.possible | found, explain, score, plain.tags)
