"""Exact tag facets over all of a tag's photos, beside PostgreSQL."""

from functools import partial

import numpy as np

from apps.index.visible import VisibleIndex
from apps.search.facets import TAGS_SHOWN
from benchmarks.collection import FULL_SIZE, Collection
from benchmarks.harness import Row, best_time, summed
from benchmarks.postgres_peer import TAG_FACETS, postgres_holding
from tagsite.methods.arrays import largest


def run(scale: float) -> list[Row]:
    collection = Collection.generate(round(FULL_SIZE * scale))
    index, ours, peer = collection.index(), [], []
    with postgres_holding(collection) as database:

        def peer_facets(tag: int) -> list[tuple]:
            return database.execute(TAG_FACETS, {"tag": tag}).fetchall()

        for name in collection.rare_to_common(12):
            (tag,) = index.tags_named(name)
            assert _our_facets(index, tag) == peer_facets(tag)
            ours.append(best_time(partial(_our_facets, index, tag), 5))
            peer.append(best_time(partial(peer_facets, tag), 5))
    return [summed("facets", ours, peer, "PostgreSQL, GIN and GROUP BY", len(collection))]


def _our_facets(index: VisibleIndex, tag: int) -> list[tuple[int, int]]:
    counts = index.count_tags(np.flatnonzero(index.carrying([tag])))
    return [(int(top), int(counts[top])) for top in largest(counts, TAGS_SHOWN, above=0)]
