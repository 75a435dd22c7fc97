"""The questions that pages and endpoints ask of search."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from django.http import Http404

from apps.accounts.models import Viewer
from apps.concepts.relatedness import MEASURES
from apps.core.query import And
from apps.index.visible import VisibleIndex, index_for
from apps.photos.models import Photo
from apps.search.clauses import match_query
from apps.search.expansion import Addition, Expanded, additions_to
from apps.search.matches import Match, all_of
from apps.search.ranking.by_tags import pairs_between
from apps.search.ranking.methods import DEFAULT_METHOD, Method, method_named
from apps.search.ranking.pairs import Pair
from apps.search.results import Hit, Results, Sort

RELATED_ON_A_PHOTOS_PAGE = 48
SHOWN_IN_A_GROUP = 12
GUESSES_SHOWN = 10


@dataclass(frozen=True)
class SearchParams:
    """A query and how to answer it."""

    q: And = And(())  # noqa: RUF009
    method: str = DEFAULT_METHOD
    measure: str | None = None
    ordered: bool = True
    sort: str = Sort.RELEVANCE
    weak: bool = False
    expand: bool = False
    without: Sequence[str] = ()  # the concepts that expansion leaves out

    def ranking_method(self, depth: int | None = None) -> Method:
        return method_named(self.method, measure=self.measure, ordered=self.ordered, depth=depth)


def search(viewer: Viewer, params: SearchParams) -> Results:
    index = index_for(viewer)
    method = params.ranking_method()
    if params.expand and (additions := expansion_of(index, params)):
        method = Expanded(method, additions)
    return Results(viewer, index, match_query(index, params.q, method), params.sort, params.weak)


def expansion_of(index: VisibleIndex, params: SearchParams) -> list[Addition]:
    return [] if params.method == "exact" else additions_to(index, params.q, params.without)


def related(
    viewer: Viewer, photo: Photo, params: SearchParams, depth: int | None = None
) -> Results:
    """Return a photo's related photos, narrowed by the query. Only `depth` ranks will be read."""
    index = index_for(viewer)
    match = match_related(index, row_of(index, photo), params.ranking_method(depth))
    return Results(viewer, index, narrowed_by(index, match, params), params.sort, params.weak)


def narrowed_by(index: VisibleIndex, match: Match, params: SearchParams) -> Match:
    if not params.q.clauses:
        return match
    narrowing = match_query(index, params.q, params.ranking_method(), infer=False)
    return all_of([match, replace(narrowing, explain=lambda row, photo: [])])


def nearest_guesses(results: Results) -> list[Hit]:
    """Return the best of the photos that no literal clause rules out, but that do not match."""
    match = results.match
    if results.weak or match.score is None:
        return []
    rest = replace(match, possible=match.possible & ~match.found)
    return Results(results.viewer, results.index, rest, Sort.RELEVANCE, weak=True)[:GUESSES_SHOWN]


def match_related(index: VisibleIndex, source: int, method: Method) -> Match:
    match = method.related(index, source)
    others = index.visible.copy()
    others[source] = False
    return replace(match, found=match.found & others, possible=match.possible & others)


def row_of(index: VisibleIndex, photo: Photo) -> int:
    rows = index.snapshot.rows_of([photo.pk])
    # The photo may have been deleted or hidden since it was read.
    if not index.visible[rows].any():
        raise Http404
    return int(rows[0])


def connecting_tags(index: VisibleIndex, photo: Photo, hits: list[Hit]) -> list[str | None]:
    """Name, for each related photo, the tag of this one that best connects the two."""
    source, model = row_of(index, photo), index.model

    def strength(pair: Pair) -> float:
        return pair.relatedness**2 * (model.weights[pair.ours] if pair.ours < model.size else 1)

    pairings = (pairs_between(index, source, hit.row) for hit in hits)
    strongest = (max(pairs, key=strength, default=None) for pairs in pairings)
    return [index.names[pair.ours] if pair else None for pair in strongest]


def related_by_facet(results: Results, photo: Photo) -> dict[str | None, list[Hit]]:
    """Group the closest related photos by connecting tag, the group with the best photo first."""
    hits = results[:RELATED_ON_A_PHOTOS_PAGE]
    groups = defaultdict(list)
    for hit, tag in zip(hits, connecting_tags(results.index, photo, hits), strict=True):
        groups[tag].append(hit)
    return {tag: group[:SHOWN_IN_A_GROUP] for tag, group in groups.items()}


def relatedness(viewer: Viewer, a: str, b: str, measure: str) -> float | None:
    """Return how related two tags are, or None if either is unknown or not the viewer's to see."""
    index = index_for(viewer)
    first, second = index.tags_named(a), index.tags_named(b)
    row = MEASURES[measure](index.model, first[0]) if first and second else None
    score = np.nan if row is None else index.per_tag(row, fill=np.nan)[second[0]]
    return None if np.isnan(score) else round(float(score), 6)
