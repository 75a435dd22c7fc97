"""Arrays that grow at the end without disturbing those who are reading them."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from apps.index.words import SPELLING_MASK, TEXT_BREAK
from apps.jobs.published import Arrays
from tagsite.methods.tags.lists import hold_sequence, joined

SPARE_SHARE = 16
LEAST_SPARE = 1024


@dataclass
class Column:
    """The first `size` values of `room`. The rest is spare, for one later column to take."""

    room: np.ndarray
    size: int
    has_successor: bool = False

    @classmethod
    def of(cls, values: np.ndarray) -> "Column":
        return cls(np.pad(values, (0, len(values) // SPARE_SHARE + LEAST_SPARE)), len(values))

    @classmethod
    def load(cls, arrays: Arrays, name: str) -> "Column":
        return cls(arrays[name], int(arrays[f"{name}.size"][0]))

    def arrays(self, name: str) -> dict[str, np.ndarray]:
        """The spare room is published too, so that a reader copies only the pages it writes to."""
        return {name: self.room, f"{name}.size": np.array([self.size])}

    @property
    def values(self) -> NDArray[Any]:
        return self.room[: self.size]

    def extended(self, more: np.ndarray) -> "Column":
        size = self.size + len(more)
        if self.has_successor or size > len(self.room):
            return Column.of(np.concatenate([self.values, more], dtype=self.room.dtype))
        self.room[self.size : size], self.has_successor = more, True
        return Column(self.room, size)


@dataclass(frozen=True)
class Lists:
    """Each row's terms, in order. The published rows can also be looked up by term."""

    offset_column: Column
    term_column: Column
    keys: np.ndarray  # the distinct published terms, ascending
    starts: NDArray[np.int64]  # of each key's stretch in `postings`
    postings: NDArray[np.int32]

    @classmethod
    def of(cls, offsets: NDArray[np.int64], terms: np.ndarray) -> "Lists":
        order = np.argsort(terms, kind="stable")
        keys, starts = np.unique(terms[order], return_index=True)
        rows = np.repeat(np.arange(len(offsets) - 1, dtype=np.int32), np.diff(offsets))
        starts = np.append(starts, len(terms))
        return cls(Column.of(offsets), Column.of(terms), keys, starts, rows[order])

    @classmethod
    def load(cls, arrays: Arrays, name: str) -> "Lists":
        ends, terms = (Column.load(arrays, f"{name}.{part}") for part in ("offsets", "terms"))
        return cls(ends, terms, *(arrays[f"{name}.{n}"] for n in ("keys", "starts", "postings")))

    def arrays(self, name: str) -> dict[str, np.ndarray]:
        return {
            **self.offset_column.arrays(f"{name}.offsets"),
            **self.term_column.arrays(f"{name}.terms"),
            **{f"{name}.{part}": getattr(self, part) for part in ("keys", "starts", "postings")},
        }

    @property
    def offsets(self) -> NDArray[np.int64]:
        return self.offset_column.values

    @property
    def terms(self) -> NDArray[Any]:
        return self.term_column.values

    def __getitem__(self, row: int) -> list[int]:
        return self.terms[self.offsets[row] : self.offsets[row + 1]].tolist()

    def extended(self, offsets: NDArray[np.int64], terms: np.ndarray) -> "Lists":
        ends = self.offset_column.extended(offsets[1:] + self.term_column.size)
        return Lists(ends, self.term_column.extended(terms), self.keys, self.starts, self.postings)

    def rows_between(self, low: int, high: int) -> NDArray[np.int64]:
        """Return the rows, dead ones too, once for each of their terms from `low` to `high`."""
        bounds = np.array([low, high], self.keys.dtype)
        first = np.searchsorted(self.keys, bounds[0])
        last = np.searchsorted(self.keys, bounds[1], "right")
        tail = self.terms[len(self.postings) :]
        published = self.postings[self.starts[first] : self.starts[last]]
        return self._with_tail(published, (tail >= low) & (tail <= high))

    def rows_with(self, terms: NDArray[Any] | list[int]) -> NDArray[np.int64]:
        """Return the rows, dead ones too, once for each of these terms that they hold."""
        wanted = np.asarray(terms, self.keys.dtype)
        firsts = self.starts[np.searchsorted(self.keys, wanted)]
        lasts = self.starts[np.searchsorted(self.keys, wanted, "right")]
        published = joined(self.postings, firsts, lasts)
        tail = self.terms[len(self.postings) :]
        # `isin` sets up a table, which for one term costs more than the search.
        is_wanted = tail == wanted if len(wanted) == 1 else np.isin(tail, wanted)
        return self._with_tail(published, is_wanted)

    def rows_with_phrase(self, codes: list[int], forgiving: bool) -> NDArray[np.int64]:
        """Return the rows whose terms have these codes of words side by side, perhaps repeated."""
        low = high = np.array(codes, np.int64)
        if forgiving:
            low, high = low & ~SPELLING_MASK, high | SPELLING_MASK
        words = (bounds for bounds in zip(low, high, strict=True) if bounds[0] != TEXT_BREAK)
        rows = min((self.rows_between(*bounds) for bounds in words), key=len, default=low[:0])
        if len(codes) == 1 or not len(rows):
            return rows
        return rows[hold_sequence(self.offsets, self.terms, rows, low, high)]

    def _with_tail(self, published: np.ndarray, is_wanted: NDArray[np.bool_]) -> NDArray[np.int64]:
        entries = np.flatnonzero(is_wanted) + len(self.postings)
        return np.concatenate([published, np.searchsorted(self.offsets, entries, "right") - 1])
