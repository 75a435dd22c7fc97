"""The best ranking from tags alone: each photo is the weighted sum of its tags' vectors."""

from functools import reduce

import numpy as np
from django.utils.translation import gettext as _
from numpy.typing import NDArray

from apps.core.query import Words
from apps.index.visible import VisibleIndex
from apps.index.words import LINKING_WORDS
from apps.photos.models import Photo
from apps.search.matches import Match
from apps.search.ranking.pairs import Pair, describe, matched_pairs
from apps.search.terms import QueryTerm, terms_of
from tagsite.methods.arrays import Floats, Rows, taken_or_zeros, unit
from tagsite.methods.tags.lists import sum_over_tags

# Added to the length of a photo's vector, so that one weak tag cannot make a perfect match.
LENGTH_SLACK = 0.25
# To be inferred, a photo needs a tag that is this much of a sign of each missing term...
LEAST_SIGN = 0.12
# ...and must as a whole be this close to the query.
LEAST_CLOSENESS = 0.45
LEAST_PAIR_SHOWN = 0.3


def search(index: VisibleIndex, words: Words) -> Match:
    return search_terms(index, meaningful_terms(index, words))


def meaningful_terms(index: VisibleIndex, words: Words) -> list[QueryTerm]:
    terms = terms_of(index, words.words, forgiving=True)
    return [term for term in terms if term.text.lower() not in LINKING_WORDS] or terms


def search_terms(index: VisibleIndex, terms: list[QueryTerm]) -> Match:
    signs = [_signs(index, term) for term in terms]
    direction = unit(np.sum([index.model.direction(term.tags) for term in terms], axis=0))
    nearness = index.per_tag(index.model.vectors @ direction)
    pull = nearness * index.per_tag(index.model.weights)

    carried = reduce(np.logical_and, (term.carried for term in terms))
    hints = [index.carrying(np.flatnonzero(sign)) for sign in signs]
    hinted = reduce(np.logical_and, (term.carried | hints[at] for at, term in enumerate(terms)))
    candidates = np.flatnonzero(hinted & ~carried)
    found = carried.copy()
    found[candidates] = _closeness(index, candidates, pull) >= LEAST_CLOSENESS
    tagged = reduce(np.logical_and, (term.tagged for term in terms))

    def score(rows: Rows) -> Floats:
        # A score's quarter tells how the photo was found (weak, inferred, in a text, tagged).
        quarter = found[rows].astype(np.float32) + carried[rows] + tagged[rows]
        return np.divide(quarter + (_closeness(index, rows, pull) + 1) / 2.001, 4, dtype=np.float32)

    def explain(row: int, photo: Photo) -> list[str]:
        own = index.snapshot.tags[row]
        reasons = []
        for term, sign in zip(terms, signs, strict=True):
            nearest = max(own, key=lambda tag: (sign[tag], nearness[tag]), default=None)
            if term.carried[row]:
                reasons.append(term.explain(index, row, photo))
            elif (
                term.tags
                and nearest is not None
                and (sign[nearest] or nearness[nearest] > LEAST_PAIR_SHOWN)
            ):
                reasons.append(f"{index.names[nearest]} ~ {index.names[term.tags[0]]}")
        return reasons

    return Match(found, index.visible, explain, score, [tag for term in terms for tag in term.tags])


def related(index: VisibleIndex, source: int) -> Match:
    """Find the photos that share a tag with one, or are as a whole close to it."""
    model, ours = index.model, index.snapshot.tags[source]
    weights, own_axes = index.per_tag(model.weights), index.per_tag(model.own_axes, fill=1)
    total = weights[ours] @ taken_or_zeros(model.vectors, ours)
    pull = index.per_tag(model.vectors @ total) * weights
    pull[ours] += own_axes[ours] ** 2
    pull /= max(np.sqrt(total @ total + (own_axes[ours] ** 2).sum()), 1e-6)
    closeness = _closeness(index, np.s_[:], pull)
    found = index.carrying(ours) | (index.visible & (closeness >= LEAST_CLOSENESS))

    def explain(row: int, photo: Photo) -> list[str]:
        alike = [_("similar tags overall")] if found[row] else []
        return describe(index, pairs_between(index, source, row)) or alike

    return Match(found, index.visible, explain, lambda rows: closeness[rows].clip(0), ours)


def pairs_between(index: VisibleIndex, source: int, row: int) -> list[Pair]:
    ours, theirs = index.snapshot.tags[source], index.snapshot.tags[row]
    vectors = taken_or_zeros(index.model.vectors, ours + theirs)
    table = vectors[: len(ours)] @ vectors[len(ours) :].T
    table = table.clip(0, 1) * (table > LEAST_PAIR_SHOWN)
    # Worth more than two near pairs, so that a shared tag is always matched with itself.
    table[np.equal.outer(ours, theirs)] = 3
    return matched_pairs(ours, theirs, table)


def _signs(index: VisibleIndex, term: QueryTerm) -> NDArray[np.float32]:
    """Return how much each tag is a sign of a term, or 0 where that is too little."""
    strongest = np.zeros(max(index.model.size, len(index.names)), np.float32)
    for tag in term.tags:
        others, signs = index.model.signs_of(tag)
        strongest[others] = np.maximum(strongest[others], signs * (signs >= LEAST_SIGN))
    strongest[term.tags] = 0
    return strongest[: len(index.names)]


def _closeness(index: VisibleIndex, rows: Rows | slice, pull: Floats) -> Floats:
    """Return the slackened cosine of each photo with a query, given each tag's dot product."""
    lists = index.snapshot.tags
    sums = sum_over_tags(lists.offsets, lists.terms, rows, pull)
    sums /= index.snapshot["lengths"][rows] + np.float32(LENGTH_SLACK)
    # Lengths can be one model behind the vectors.
    return sums.clip(-1, 1, out=sums)
