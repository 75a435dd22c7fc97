"""Literal tags, with nothing forgiven or inferred."""

import numpy as np

from apps.core.query import Words
from apps.index.visible import Scope
from apps.photos.models import Photo
from apps.search.matches import Match, all_of
from apps.search.ranking.pairs import Pair, describe
from apps.search.terms import Term, terms_of
from tagsite.methods.arrays import Floats, Rows
from tagsite.methods.tags.lists import sum_over_tags


def search(scope: Scope, words: Words) -> Match:
    terms = terms_of(scope, words.words, forgiving=False, tags_only=True)
    carried = all_of([carrying(scope, term) for term in terms])
    return Match(
        carried.found,
        scope.visible,
        carried.explain,
        lambda rows: carried.found[rows].astype(np.float32),
        carried.tags,
    )


def carrying(scope: Scope, term: Term) -> Match:
    def explain(row: int, photo: Photo) -> list[str]:
        return [term.explain(scope, row, photo)] if term.carried[row] else []

    return Match(term.carried, term.carried, explain, tags=term.tags)


def related(scope: Scope, source: int) -> Match:
    """Rank by tag cosine: the shared tags over the geometric mean of the two lengths."""
    lists = scope.index.tags
    ours = lists[source]
    is_ours = np.zeros(len(scope.names), np.float32)
    is_ours[ours] = 1

    def score(rows: Rows) -> Floats:
        lengths = (lists.offsets[rows + 1] - lists.offsets[rows]) * len(ours)
        shared = sum_over_tags(lists.offsets, lists.terms, rows, is_ours)
        return np.divide(shared, np.sqrt(np.maximum(lengths, 1)), dtype=np.float32)

    def explain(row: int, photo: Photo) -> list[str]:
        return describe(scope, [Pair(tag, tag, 1) for tag in lists[row] if is_ours[tag]])

    return Match(scope.carrying(ours), scope.visible, explain, score, ours)
