"""`maxRel` as Xu et al. published it: identical tags pruned, best matching, position weights."""

from dataclasses import dataclass, replace

import numpy as np

from apps.concepts.relatedness import MEASURES
from apps.core.query import Words
from apps.index.visible import Scope
from apps.photos.models import Photo
from apps.search.matches import Match, all_of
from apps.search.ranking.exact import carrying
from apps.search.ranking.pairs import describe, matched_pairs
from apps.search.terms import terms_of
from tagsite.methods.arrays import Floats, Rows
from tagsite.methods.tags.lists import sum_over_tags
from tagsite.methods.tags.matching import max_rel_scores


@dataclass(frozen=True)
class MaxRel:
    measure: str = "pmi"
    ordered: bool = True
    # Only this many of the best scores need be exact. The rest are then known to be lower.
    depth: int | None = None

    def search(self, scope: Scope, words: Words) -> Match:
        """Treat the words as a photo's tags. Pruning scores a photo with only those tags 0."""
        terms = terms_of(scope, words.words, forgiving=True, tags_only=True)
        carried = all_of([carrying(scope, term) for term in terms])
        # Other clauses may reorder the results, so every score has to be exact.
        inferred = replace(self, depth=None).against(
            scope, [term.tags[0] for term in terms if term.tags]
        )
        return replace(
            inferred,
            found=inferred.found | carried.found,
            explain=lambda row, photo: carried.explain(row, photo) + inferred.explain(row, photo),
        )

    def related(self, scope: Scope, source: int) -> Match:
        return self.against(scope, scope.index.tags[source])

    def against(self, scope: Scope, ours: list[int]) -> Match:
        lists = scope.index.tags
        to_query = self.table(scope, ours)
        relates = to_query @ np.ones(len(ours), np.float32)
        found = scope.visible & (sum_over_tags(lists.offsets, lists.terms, np.s_[:], relates) > 0)

        def score(rows: Rows) -> Floats:
            depth = self.depth or len(rows)
            return max_rel_scores(lists.offsets, lists.terms, rows, to_query, self.ordered, depth)

        def explain(row: int, photo: Photo) -> list[str]:
            return describe(scope, matched_pairs(ours, lists[row], to_query[lists[row]].T))

        return Match(found, scope.visible, explain, score, ours)

    def table(self, scope: Scope, ours: list[int]) -> Floats:
        """Return every tag's relatedness to each of ours, with 0 for a tag against itself."""
        to_query = np.zeros((len(scope.names), len(ours)), np.float32)
        for place, tag in enumerate(ours):
            row = MEASURES[self.measure](scope.model, tag)
            if row is not None:
                to_query[:, place] = scope.per_tag(np.fmax(row, 0))
                to_query[tag, place] = 0
        return to_query
