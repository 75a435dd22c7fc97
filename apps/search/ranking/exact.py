"""Literal tags, with nothing forgiven or inferred."""

from dataclasses import replace

import numpy as np

from apps.core.query import Words
from apps.index.visible import VisibleIndex
from apps.photos.models import Photo
from apps.search.matches import Match, all_of
from apps.search.ranking.pairs import Pair, describe
from apps.search.terms import QueryTerm, terms_of
from tagsite.methods.arrays import Floats, Rows
from tagsite.methods.tags.lists import sum_over_tags


def search(index: VisibleIndex, words: Words) -> Match:
    terms = terms_of(index, words.words, forgiving=False, tags_only=True)
    carried = all_of([carrying(index, term) for term in terms])
    found = carried.found
    return replace(carried, possible=index.visible, score=lambda rows: found[rows].astype("f"))


def carrying(index: VisibleIndex, term: QueryTerm) -> Match:
    def explain(row: int, photo: Photo) -> list[str]:
        return [term.explain(index, row, photo)] if term.carried[row] else []

    return Match(term.carried, term.carried, explain, tags=term.tags)


def related(index: VisibleIndex, source: int) -> Match:
    """Rank by tag cosine: the shared tags over the geometric mean of the two lengths."""
    lists = index.snapshot.tags
    ours = lists[source]
    is_ours = np.zeros(len(index.names), np.float32)
    is_ours[ours] = 1

    def score(rows: Rows) -> Floats:
        lengths = (lists.offsets[rows + 1] - lists.offsets[rows]) * len(ours)
        shared = sum_over_tags(lists.offsets, lists.terms, rows, is_ours)
        return np.divide(shared, np.sqrt(np.maximum(lengths, 1)), dtype=np.float32)

    def explain(row: int, photo: Photo) -> list[str]:
        return describe(index, [Pair(tag, tag, 1) for tag in lists[row] if is_ours[tag]])

    return Match(index.carrying(ours), index.visible, explain, score, ours)
