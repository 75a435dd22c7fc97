"""A labelled collection from a table, indexed in memory as the site would index it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from apps.accounts.models import Member
from apps.core.commands import with_progress
from apps.core.errors import RefusedError
from apps.evaluation.results import Result
from apps.files.tables import read_table_file
from apps.index.batch import Batch
from apps.index.cooccurrence import TagModel
from apps.index.snapshot import Snapshot
from apps.index.visible import VisibleIndex
from apps.photos.selectors import TagLists
from apps.photos.tags import clean_tags, tag_key
from apps.search.ranking.methods import Method
from apps.search.results import Ranking
from apps.search.selectors import match_related

PARTS = {"all": slice(None), "even": slice(0, None, 2), "odd": slice(1, None, 2)}

# The rows most related to a source row, down to a depth.
Ranker = Callable[[int, int], NDArray[np.int64]]


@dataclass(frozen=True)
class Labelled:
    """Photo `r` is row `r` of the index, and has the id `r + 1`."""

    tags: list[list[str]]
    label_names: list[str]
    labels: NDArray[np.bool_]  # photos × labels

    @classmethod
    def read(cls, path: Path, column: str = "labels") -> "Labelled":
        rows = read_table_file(path, ["tags", column]).rows
        given = [set(map(tag_key, row.items_in(column))) for row in rows]
        names = sorted(set().union(*given))
        if not names:
            raise RefusedError(f"{path}: the column “{column}” is empty.")
        labels = np.array([[name in own for name in names] for own in given])
        return cls([clean_tags(row.items_in("tags")) for row in rows], names, labels)

    def related(self, rankers: dict[str, Ranker], sources: list[int], depth: int) -> Result:
        """Score each ranker by how far its results share their source's labels."""
        figures = {}
        for name, top in rankers.items():
            each = with_progress(sources, f"Related photos: {name}")
            overlap = sum(self._overlap(source, top(source, depth)) for source in each)
            # An empty place scores 0.
            figures[name] = {"label Jaccard": overlap / depth / max(len(sources), 1)}
        title = f"Related photos: the top {depth} of {len(sources)} photos"
        return Result("related", title, figures)

    def _overlap(self, source: int, others: NDArray[np.int64]) -> float:
        ours, theirs = self.labels[source], self.labels[others]
        shared, either = (ours & theirs).sum(axis=1), (ours | theirs).sum(axis=1)
        return float((shared / np.maximum(either, 1)).sum())


def rankers_of(index: VisibleIndex, methods: dict[str, Method]) -> dict[str, Ranker]:
    def top(method: Method, source: int, depth: int) -> NDArray[np.int64]:
        return Ranking(index, match_related(index, source, method)).between(0, depth)

    return {name: partial(top, method) for name, method in methods.items()}


def index_over(tag_lists: Sequence[Sequence[str]]) -> VisibleIndex:
    """Learn from tag lists and index them, as one owner's shared photos."""
    ids: dict[str, int] = {}
    tags = [ids.setdefault(tag_key(name), len(ids)) for each in tag_lists for name in each]
    photos = np.arange(1, len(tag_lists) + 1)
    lists = TagLists(photos, np.cumsum([0, *map(len, tag_lists)]), np.array(tags, np.int32))
    model = TagModel.learn(lists, np.zeros(len(photos), np.int64))
    batch = Batch.of(lists, dict(enumerate(ids)))
    return VisibleIndex(Snapshot.of(batch, model), model, Member())
