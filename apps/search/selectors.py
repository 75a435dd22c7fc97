"""The questions that pages and endpoints ask of search."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from django.http import Http404

from apps.accounts.models import Viewer
from apps.concepts.relatedness import MEASURES
from apps.core.query import And
from apps.index.visible import Scope, scope_of
from apps.photos.models import Photo
from apps.search.clauses import match_query
from apps.search.expansion import Addition, Expanded, additions_to
from apps.search.matches import Match, all_of
from apps.search.ranking.by_tags import pairs_between
from apps.search.ranking.methods import DEFAULT_METHOD, Method, method_named
from apps.search.results import Hit, Results, Sort

RELATED_ON_A_PHOTOS_PAGE = 48
SHOWN_IN_A_GROUP = 12
GUESSES_SHOWN = 10


@dataclass(frozen=True)
class Asked:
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


def search(viewer: Viewer, asked: Asked) -> Results:
    scope = scope_of(viewer)
    method = asked.ranking_method()
    if asked.expand and (additions := expansion_of(scope, asked)):
        method = Expanded(method, additions)
    return Results(viewer, scope, match_query(scope, asked.q, method), asked.sort, asked.weak)


def expansion_of(scope: Scope, asked: Asked) -> list[Addition]:
    return [] if asked.method == "exact" else additions_to(scope, asked.q, asked.without)


def related(viewer: Viewer, photo: Photo, asked: Asked, depth: int | None = None) -> Results:
    """Return a photo's related photos, narrowed by the query. Only `depth` ranks will be read."""
    scope = scope_of(viewer)
    match = match_related(scope, row_of(scope, photo), asked.ranking_method(depth))
    return Results(viewer, scope, narrowed_by(scope, match, asked), asked.sort, asked.weak)


def narrowed_by(scope: Scope, match: Match, asked: Asked) -> Match:
    if not asked.q.clauses:
        return match
    narrowing = match_query(scope, asked.q, asked.ranking_method(), infer=False)
    return all_of([match, replace(narrowing, explain=lambda row, photo: [])])


def nearest_guesses(results: Results) -> list[Hit]:
    """Return the best of the photos that no literal clause rules out, but that do not match."""
    match = results.match
    if results.weak or match.score is None:
        return []
    rest = replace(match, possible=match.possible & ~match.found)
    return Results(results.viewer, results.scope, rest, Sort.RELEVANCE, weak=True)[:GUESSES_SHOWN]


def match_related(scope: Scope, source: int, method: Method) -> Match:
    match = method.related(scope, source)
    others = scope.visible.copy()
    others[source] = False
    return replace(match, found=match.found & others, possible=match.possible & others)


def row_of(scope: Scope, photo: Photo) -> int:
    rows = scope.index.rows_of([photo.pk])
    # The photo may have been deleted or hidden since it was read.
    if not scope.visible[rows].any():
        raise Http404
    return int(rows[0])


def connecting_tags(scope: Scope, photo: Photo, hits: list[Hit]) -> list[str | None]:
    """Name, for each related photo, the tag of this one that best connects the two."""
    source, model = row_of(scope, photo), scope.model

    def telling(tag: int) -> float:
        return float(model.weights[tag]) if tag < model.size else 1

    strongest = (
        max(
            pairs_between(scope, source, hit.row),
            key=lambda pair: pair.relatedness**2 * telling(pair.ours),
            default=None,
        )
        for hit in hits
    )
    return [scope.names[pair.ours] if pair else None for pair in strongest]


def related_by_facet(results: Results, photo: Photo) -> dict[str | None, list[Hit]]:
    """Group the closest related photos by connecting tag, the group with the best photo first."""
    hits = results[:RELATED_ON_A_PHOTOS_PAGE]
    groups = defaultdict(list)
    for hit, tag in zip(hits, connecting_tags(results.scope, photo, hits), strict=True):
        groups[tag].append(hit)
    return {tag: group[:SHOWN_IN_A_GROUP] for tag, group in groups.items()}


def relatedness(viewer: Viewer, a: str, b: str, measure: str) -> float | None:
    """Return how related two tags are, or None if either is unknown or not the viewer's to see."""
    scope = scope_of(viewer)
    first, second = scope.tags_named(a), scope.tags_named(b)
    row = MEASURES[measure](scope.model, first[0]) if first and second else None
    score = np.nan if row is None else scope.per_tag(row, fill=np.nan)[second[0]]
    return None if np.isnan(score) else round(float(score), 6)
