"""The index at one revision. It never changes, so any number of requests can read it."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from apps.index.batch import CATEGORIES, CATEGORY_OF, Batch
from apps.index.categories import Category
from apps.index.cooccurrence import TagModel
from apps.index.lists import Column, Lists
from apps.index.vocabulary import Vocabulary
from apps.jobs.published import Arrays
from apps.photos.fields import DETAILS
from tagsite.methods.tags.lists import vector_lengths

COLUMN = "column."


@dataclass(frozen=True, eq=False)
class Snapshot:
    """`snapshot[name]` has a value for each row.

    The names are those of `batch.COLUMNS` and `batch.CATEGORY_OF`, and `lengths`: the length of the
    sum of the photo's tag vectors.
    """

    revision: int
    columns: dict[str, Column]
    tags: Lists
    words: Lists  # of titles, descriptions and file names
    vocabulary: Vocabulary  # of the tags
    categories: dict[str, Category]  # by detail
    is_alive: NDArray[np.bool_]
    published_rows: int  # these come first, by ascending id

    @classmethod
    def of(cls, batch: Batch, model: TagModel, revision: int = 0) -> "Snapshot":
        size = len(batch.tags.ids)
        categories = {n: Category.of(DETAILS[n], batch.categories[n]) for n in CATEGORIES}
        return cls(
            revision,
            {
                name: Column.of(values)
                for name, values in _columns(batch, model, categories).items()
            },
            Lists.of(batch.tags.offsets, batch.tags.tags),
            Lists.of(batch.word_offsets, batch.words),
            Vocabulary.empty().updated(batch.tag_names),
            categories,
            np.ones(size, bool),
            size,
        )

    @classmethod
    def load(cls, arrays: Arrays, facts: dict) -> "Snapshot":
        columns = {name: Column.load(arrays, COLUMN + name) for name in facts["columns"]}
        size = columns["ids"].size
        tags, words = Lists.load(arrays, "tags"), Lists.load(arrays, "words")
        categories = {name: Category.load(DETAILS[name], arrays) for name in CATEGORIES}
        names = Vocabulary.load(arrays, "tags"), categories
        return cls(facts["revision"], columns, tags, words, *names, np.ones(size, bool), size)

    def arrays(self) -> dict[str, np.ndarray]:
        arrays = self.tags.arrays("tags") | self.words.arrays("words")
        arrays |= self.vocabulary.arrays("tags")
        for category in self.categories.values():
            arrays |= category.arrays()
        for name, column in self.columns.items():
            arrays |= column.arrays(COLUMN + name)
        return arrays

    def __len__(self) -> int:
        return len(self.is_alive)

    def __getitem__(self, name: str) -> np.ndarray:
        return self.columns[name].values

    @cached_property
    def last_owner(self) -> int:
        return int(self["owners"].max(initial=0))

    @cached_property
    def is_tagged(self) -> NDArray[np.bool_]:
        return self.tags.offsets[1:] > self.tags.offsets[:-1]

    def continues(self, earlier: "Snapshot") -> bool:
        """Whether this came from `earlier` by updates, so that their rows are the same photos."""
        return self.tags.postings is earlier.tags.postings and len(self) >= len(earlier)

    def rows_of(self, ids: Collection[int] | np.ndarray) -> NDArray[np.int64]:
        """Return the living rows of those of these photos that the index has, in no set order."""
        wanted = np.asarray(ids, np.int64)
        published, tail = np.split(self["ids"], [self.published_rows])
        places = np.searchsorted(published, wanted)
        if len(self):
            places = places[self["ids"][np.minimum(places, len(self) - 1)] == wanted]
        in_tail = np.flatnonzero(np.isin(tail, wanted)) + len(published)
        rows = np.append(places[places < len(published)], in_tail)
        return rows[self.is_alive[rows]]

    def updated(
        self, changed: Collection[int], batch: Batch, model: TagModel, revision: int
    ) -> "Snapshot":
        """Return the snapshot in which `batch` replaces the changed photos."""
        is_alive = np.append(self.is_alive, np.ones(len(batch.tags.ids), bool))
        is_alive[self.rows_of(np.union1d(np.array(changed, np.int64), batch.tags.ids))] = False
        known = self.categories
        categories = {name: known[name].with_names(batch.categories[name]) for name in known}
        more = _columns(batch, model, categories)
        return Snapshot(
            revision,
            {name: column.extended(more[name]) for name, column in self.columns.items()},
            self.tags.extended(batch.tags.offsets, batch.tags.tags),
            self.words.extended(batch.word_offsets, batch.words),
            self.vocabulary.updated(batch.tag_names),
            categories,
            is_alive,
            self.published_rows,
        )


def _columns(
    batch: Batch, model: TagModel, categories: dict[str, Category]
) -> dict[str, np.ndarray]:
    lists = batch.tags
    of_tags = model.vectors, model.weights, model.own_axes
    lengths = vector_lengths(lists.offsets, lists.tags, *of_tags)
    columns = batch.columns | {"lengths": lengths}
    for name, of in CATEGORY_OF.items():
        numbers = np.array([categories[of].numbers[e] for e in batch.categories[of]], np.int32)
        columns[name] = numbers[batch.columns[name]]
    return columns
