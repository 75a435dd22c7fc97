"""A labelled collection from a table, indexed in memory as the site would index it."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from apps.concepts.cooccurrence import TagModel
from apps.core.errors import RefusedError
from apps.files.tables import read_table_file
from apps.photos.selectors import TagLists
from apps.photos.tags import clean_tags, key_of
from apps.search.index.batch import Batch, Entry
from apps.search.index.snapshot import Snapshot
from apps.search.scope import Scope


@dataclass(frozen=True)
class Labelled:
    """Photo `r` is row `r` of the scope, and has the id `r + 1`."""

    tags: list[list[str]]
    label_names: list[str]
    labels: NDArray[np.bool_]  # photos × labels

    @classmethod
    def read(cls, path: Path, column: str = "labels") -> "Labelled":
        rows = read_table_file(path, ["tags", column]).rows
        given = [set(map(key_of, row.items_in(column))) for row in rows]
        names = sorted(set().union(*given))
        if not names:
            raise RefusedError(f"{path}: the column “{column}” is empty.")
        labels = np.array([[name in own for name in names] for own in given])
        return cls([clean_tags(row.items_in("tags")) for row in rows], names, labels)

    def label_jaccard(self, source: int, others: NDArray[np.int64], depth: int) -> float:
        """Return the mean overlap of labels over `depth` places. An empty place scores 0."""
        ours, theirs = self.labels[source], self.labels[others]
        return float(
            ((ours & theirs).sum(axis=1) / np.maximum((ours | theirs).sum(axis=1), 1)).sum() / depth
        )


def scope_over(tag_lists: Sequence[Sequence[str]]) -> Scope:
    """Learn from tag lists and index them, as one owner's shared photos."""
    ids: dict[str, int] = {}
    tags = [ids.setdefault(key_of(name), len(ids)) for each in tag_lists for name in each]
    photos = np.arange(1, len(tag_lists) + 1)
    lists = TagLists(photos, np.cumsum([0, *map(len, tag_lists)]), np.array(tags, np.int32))
    model = TagModel.learn(lists, np.zeros(len(photos), np.int64))
    batch = Batch.of(map(Entry, photos.tolist()), lists, dict(enumerate(ids)))
    return Scope(Snapshot.of(batch, model), model, member_id=0)
