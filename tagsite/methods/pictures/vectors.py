"""Vectors by id: a large fixed part, and a tail that grows."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numba import njit

from tagsite.methods.pictures.codes import Codes

NO_SLOT = -1


@dataclass(frozen=True)
class Vectors:
    """Each vector has a slot: its place in `ids`. Of two slots for one id, the later counts."""

    ids: np.ndarray
    base: Codes
    tail: np.ndarray  # plain float32 rows, for the slots after those of `base`
    known_slots: np.ndarray | None = None  # by id, if `extended` has worked them out

    @classmethod
    def of(cls, ids: np.ndarray, vectors: np.ndarray) -> "Vectors":
        return cls(np.asarray(ids, np.int64), Codes.of(vectors[:0]), vectors.astype(np.float32))

    def extended(self, ids: np.ndarray, vectors: np.ndarray) -> "Vectors":
        tail = np.concatenate([self.tail, vectors], dtype=np.float32)
        # Photos arrive a few at a time, and indexing a million afresh would slow each request.
        slots = _with_slots(self._slot_by_id, ids, len(self))
        return Vectors(np.concatenate([self.ids, ids]), self.base, tail, slots)

    def __len__(self) -> int:
        return len(self.ids)

    def slots_of(self, ids: np.ndarray) -> np.ndarray:
        """Return each id's slot, or NO_SLOT."""
        return self._slot_by_id.take(ids, mode="clip")

    def find(self, ids: np.ndarray | list[int]) -> tuple[np.ndarray, np.ndarray]:
        """Return which of the ids have a vector, and the vectors of those that do."""
        slots = self.slots_of(np.asarray(ids, np.int64))
        return slots != NO_SLOT, self.at(slots[slots != NO_SLOT])

    def found_or_zeros(self, ids: np.ndarray) -> np.ndarray:
        has_vector, found = self.find(ids)
        vectors = np.zeros((len(ids), found.shape[1]), np.float32)
        vectors[has_vector] = found
        return vectors

    def at(self, slots: np.ndarray) -> np.ndarray:
        is_fixed = slots < self._fixed
        if is_fixed.all():
            return self.base.vectors(slots.astype(np.int64))
        vectors = np.empty((len(slots), self.tail.shape[1]), np.float32)
        vectors[is_fixed] = self.base.vectors(slots[is_fixed].astype(np.int64))
        vectors[~is_fixed] = self.tail[slots[~is_fixed] - self._fixed]
        return vectors

    def exact(self, slots: np.ndarray, query: np.ndarray) -> np.ndarray:
        products = np.empty(len(slots), np.float32)
        is_fixed = slots < self._fixed
        products[is_fixed] = self.base.exact(slots[is_fixed].astype(np.int64), query)
        products[~is_fixed] = self.tail[slots[~is_fixed] - self._fixed] @ query.astype(np.float32)
        return products

    def rough(self, slots: np.ndarray, query: np.ndarray) -> np.ndarray:
        """Scan all the vectors, and return each slot's product with `query`: -inf for NO_SLOT."""
        products = np.empty(len(self) + 1, np.float32)
        self.base.rough(query, self._fixed, products)
        products[self._fixed : -1] = self.tail @ query.astype(np.float32)
        products[NO_SLOT] = -np.inf
        return _taken(products, slots)

    @property
    def _fixed(self) -> int:
        return len(self.base.steps)

    @cached_property
    def _slot_by_id(self) -> np.ndarray:
        if self.known_slots is not None:
            return self.known_slots
        return _with_slots(np.empty(0, np.int32), self.ids, 0)


def _with_slots(slot_by_id: np.ndarray, ids: np.ndarray, first: int) -> np.ndarray:
    # One place longer than need be, for the ids beyond the last to be clipped to.
    more = max(ids.max(initial=0) + 2 - len(slot_by_id), 0)
    slots = np.pad(slot_by_id, (0, more), constant_values=NO_SLOT)
    slots[ids] = np.arange(first, first + len(ids), dtype=np.int32)
    return slots


@njit(cache=True, nogil=True)
def _taken(values: np.ndarray, places: np.ndarray) -> np.ndarray:
    """NumPy's `take` would first copy the places into 64 bits, which takes thrice as long."""
    taken = np.empty(len(places), values.dtype)
    for at in range(len(places)):
        taken[at] = values[places[at]]
    return taken
