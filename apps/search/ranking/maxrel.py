"""`maxRel` as Xu et al. published it: identical tags pruned, best matching, position weights."""

from dataclasses import dataclass, replace

import numpy as np

from apps.concepts.relatedness import MEASURES
from apps.core.query import Words
from apps.index.visible import VisibleIndex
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

    def search(self, index: VisibleIndex, words: Words) -> Match:
        """Treat the words as a photo's tags. Pruning scores a photo with only those tags 0."""
        terms = terms_of(index, words.words, forgiving=True, tags_only=True)
        carried = all_of([carrying(index, term) for term in terms])
        # Other clauses may reorder the results, so every score has to be exact.
        tags = [term.tags[0] for term in terms if term.tags]
        inferred = replace(self, depth=None).against(index, tags)
        explain = all_of([carried, inferred]).explain
        return replace(inferred, found=inferred.found | carried.found, explain=explain)

    def related(self, index: VisibleIndex, source: int) -> Match:
        return self.against(index, index.snapshot.tags[source])

    def against(self, index: VisibleIndex, ours: list[int]) -> Match:
        lists = index.snapshot.tags
        to_query = self.table(index, ours)
        relates = to_query @ np.ones(len(ours), np.float32)
        found = index.visible & (sum_over_tags(lists.offsets, lists.terms, np.s_[:], relates) > 0)

        def score(rows: Rows) -> Floats:
            depth = self.depth or len(rows)
            return max_rel_scores(lists.offsets, lists.terms, rows, to_query, self.ordered, depth)

        def explain(row: int, photo: Photo) -> list[str]:
            return describe(index, matched_pairs(ours, lists[row], to_query[lists[row]].T))

        return Match(found, index.visible, explain, score, ours)

    def table(self, index: VisibleIndex, ours: list[int]) -> Floats:
        """Return every tag's relatedness to each of ours, with 0 for a tag against itself."""
        to_query = np.zeros((len(index.names), len(ours)), np.float32)
        for place, tag in enumerate(ours):
            row = MEASURES[self.measure](index.model, tag)
            if row is not None:
                to_query[:, place] = index.per_tag(np.fmax(row, 0))
                to_query[tag, place] = 0
        return to_query
