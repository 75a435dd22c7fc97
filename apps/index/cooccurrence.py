"""What the collection's own tag lists say about its tags. Arrays are indexed by tag id."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from apps.jobs.published import Arrays, ModelStore
from apps.photos.changes import SHARED_TAGS, current_revision, last_change
from apps.photos.models import Photo
from apps.photos.selectors import TagLists, integer_columns, tag_lists
from tagsite.methods.tags import learning, measures

# A tag seen on n photos is trusted n / (n + 2) as a sign of another.
SIGN_SHRINKAGE = 2.0
# How far a tag extends along an axis of its own, so that sharing it beats resembling it.
OWN_AXIS = 0.3


class TagModel:
    def __init__(self, arrays: Arrays) -> None:
        self.arrays = arrays
        self.uses: NDArray[np.float32] = arrays["uses"]  # N(a)
        self.photos = int(arrays["totals"][0])  # N
        self.vectors: NDArray[np.float32] = arrays["vectors"]
        self.weights: NDArray[np.float32] = arrays["weights"]
        self.own_axes: NDArray[np.float32] = arrays["own_axes"]

    @classmethod
    def learn(cls, lists: TagLists, owners: NDArray[np.int64]) -> "TagModel":
        offsets, lengths = learning.in_pieces(lists.offsets), np.diff(lists.offsets)
        if len(offsets) > len(lists.offsets):
            photos = np.searchsorted(lists.offsets, offsets[:-1], "right")
            owners = owners[photos.clip(max=len(owners)) - 1]
        is_long = lengths > learning.LONGEST_WHOLE_LIST
        matrix = learning.as_matrix(offsets, lists.tags)
        list_weights = learning.list_weights(matrix, owners)
        damped = learning.count_company(matrix, list_weights)
        vectors, weights = learning.tag_vectors(damped)
        # Only now, as the step above is the site's peak of memory.
        counts = learning.count_company(matrix)
        return cls(
            {
                "starts": counts.indptr,
                "companions": counts.indices.astype(np.int32, copy=False),
                "counts": counts.data,
                # The pairs between the pieces of a long list are counted when they are asked for.
                "long_starts": np.cumsum([0, *lengths[is_long]]),
                "long_tags": lists.tags[np.repeat(is_long, lengths)],
                "damped": damped.data,
                "uses": counts.diagonal(),
                "damped_uses": damped.diagonal(),
                "totals": np.array([len(lists.ids), float(list_weights.sum())]),
                "vectors": vectors,
                "weights": weights,
                "own_axes": np.where(vectors.any(axis=1), OWN_AXIS * weights, np.float32(1)),
            }
        )

    @classmethod
    def empty(cls) -> "TagModel":
        nothing = np.empty(0, np.int64)
        return cls.learn(TagLists(nothing, np.zeros(1, np.int64), np.empty(0, np.int32)), nothing)

    @cached_property
    def size(self) -> int:
        """Tags made since the model was learnt have ids from here on."""
        return len(self.uses)

    def knows(self, tag: int) -> bool:
        return tag < self.size and bool(self.uses[tag])

    def company_of(self, tag: int) -> tuple[NDArray[np.int32], NDArray[np.float32]]:
        """Return the tags that share photos with one, itself too, ascending, and N(a and b)."""
        entries = self._entries(tag)
        others, both = self.arrays["companions"][entries], self.arrays["counts"][entries]
        if not (self.knows(tag) and len(self.arrays["long_tags"])):
            return others, both
        counts = self._between_pieces(np.array([tag])).toarray()[0]
        counts[others] += both
        others = np.flatnonzero(counts).astype(np.int32)
        return others, counts[others]

    def together(self, tags: NDArray[np.integer]) -> NDArray[np.float32]:
        """Return N(a and b) for all pairs of some tags that the model knows."""
        entries = self.arrays["counts"], self.arrays["companions"], self.arrays["starts"]
        counts = csr_array(entries, (self.size, self.size))[tags] + self._between_pieces(tags)
        return counts[:, tags].toarray()

    def _between_pieces(self, tags: NDArray[np.integer]) -> csr_array:
        """Count the pairs that `learn` left out: those in two pieces of one long list."""
        whole, pieces = (by_tag[tags] @ lists for lists, by_tag in self._long_lists)
        return whole - pieces

    @cached_property
    def _long_lists(self) -> list[tuple[csr_array, csr_array]]:
        """The lists whole and in pieces, each with its transpose."""
        starts, tags = self.arrays["long_starts"], self.arrays["long_tags"]
        found = []
        for offsets in (starts, learning.in_pieces(starts)):
            ones = np.ones(len(tags), np.float32)
            lists = csr_array((ones, tags, offsets), (len(offsets) - 1, self.size))
            found.append((lists, lists.T.tocsr()))
        return found

    def measured(self, measure: str, tag: int) -> NDArray[np.float32]:
        """Return one of the papers' count measures between a tag and every tag."""
        row = np.zeros(self.size, np.float32)
        if self.knows(tag):
            others, both = self.company_of(tag)
            uses = self.uses
            row[others] = measures.relatedness(measure, uses[tag], uses[others], both, self.photos)
        return row

    def direction(self, tags: Sequence[int]) -> NDArray[np.float32]:
        """Return the unit vector of a word that these tags all spell, or zeros."""
        known = [tag for tag in tags if tag < self.size]
        return learning.unit(self.uses[known] @ self.vectors[known])

    def signs_of(self, tag: int) -> tuple[NDArray[np.int32], NDArray[np.float32]]:
        """Return other tags, and how far each raises the chance of this one toward certainty.

        Vectors put `cat` beside `dog`, since they keep like company. This tells that `puppy` is a
        sign of `dog` and that `cat` is not.
        """
        entries, uses = self._entries(tag), self.arrays["damped_uses"]
        others = self.arrays["companions"][entries]
        if not len(others):
            return others, np.empty(0, np.float32)
        usual = uses[tag] / (self.arrays["totals"][1] + SIGN_SHRINKAGE)
        raised = (self.arrays["damped"][entries] - usual * uses[others]) / (1 - usual)
        # Two tags on one photo may be chance.
        raised *= self.arrays["counts"][entries] > 1
        return others, (raised / (uses[others] + SIGN_SHRINKAGE)).astype(np.float32)

    def _entries(self, tag: int) -> slice:
        return slice(*self.arrays["starts"][tag : tag + 2]) if tag < self.size else slice(0)


store: ModelStore[TagModel] = ModelStore(
    "tags", format=2, build=lambda arrays, facts: TagModel(arrays)
)
UNLEARNT = TagModel.empty()


def current() -> TagModel:
    return store.current() or UNLEARNT


def is_stale() -> bool:
    return store.facts().get("revision", 0) < last_change(*SHARED_TAGS)


def learn() -> None:
    revision, photos = current_revision(), Photo.objects.learnable()
    ids, owners = integer_columns(photos.order_by("id"), "id", "owner_id")
    store.publish(TagModel.learn(tag_lists(photos, ids), owners).arrays, revision=revision)
