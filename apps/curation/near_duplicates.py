"""Groups of photos that are copies of one another, or nearly."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from apps.accounts.models import Member
from apps.curation.models.selections import Ids
from apps.index.visible import index_for
from apps.jobs.published import ModelStore
from apps.photos import access
from apps.photos.models import Photo
from apps.photos.selectors import integer_columns
from apps.vision import store
from apps.vision.models import PhotoVector
from apps.vision.selectors import ActiveEncoder, active_encoder
from tagsite.methods.pictures.duplicates import near_duplicates
from tagsite.methods.pictures.vectors import NO_SLOT

SHOWN_IN_A_GROUP = 24
# All photos are compared afresh, so a large site waits for one new photo in this many.
PHOTOS_PER_NEW_ONE = 2000


@dataclass(frozen=True)
class Copies:
    """Private photos are here too. A viewer gets only the pairs of which they see both."""

    ids: Ids  # ascending
    pairs: Ids  # of places in `ids`


NO_COPIES = Copies(np.zeros(0, np.int64), np.zeros((0, 2), np.int64))

pairs_store: ModelStore[Copies] = ModelStore(
    "near-duplicates", format=2, build=lambda arrays, facts: Copies(arrays["ids"], arrays["pairs"])
)


def is_behind() -> bool:
    """Whether some photos have still to be compared."""
    now = active_encoder()
    return now is not None and _has_new_vectors(now)


def is_stale() -> bool:
    now = active_encoder()
    return now is not None and _has_new_vectors(now) and not store.PHOTOS.is_due(now.model)


def _has_new_vectors(now: ActiveEncoder) -> bool:
    facts, last = pairs_store.facts(), now.model.last_photo_vector
    if facts.get("model") != now.model.key:
        return last > 0
    return last - facts["last_vector"] > facts["photos"] // PHOTOS_PER_NEW_ONE


def find() -> None:
    if now := active_encoder():
        rows = PhotoVector.objects.filter(model=now.model)
        ids, layouts = integer_columns(rows, "subject_id", "layout")
        has_vector = now.photos.slots_of(ids) != NO_SLOT
        pairs = near_duplicates(now.photos, ids[has_vector], layouts[has_vector])
        copies, ends = np.unique(pairs, return_inverse=True)
        facts = {"model": now.model.key, "last_vector": now.model.last_photo_vector}
        pairs_store.publish({"ids": copies, "pairs": ends.reshape(-1, 2)}, **facts, photos=len(ids))


@dataclass(frozen=True)
class Group:
    size: int
    photos: list[Photo]  # the largest picture first; not all, of a large group


class Groups:
    """The groups in which a member has something left to decide, newest first, for a paginator."""

    def __init__(self, member: Member) -> None:
        self.member, index = member, index_for(member)
        copies, ids = pairs_store.current() or NO_COPIES, index.snapshot["ids"]
        self._ids = copies.ids
        pairs = copies.pairs[np.isin(self._ids, ids[index.visible])[copies.pairs].all(axis=1)]
        links = coo_array((np.ones(len(pairs)), pairs.T), shape=(len(self._ids),) * 2)
        self._group_of = connected_components(links, directed=False)[1]
        [kept] = integer_columns(Photo.objects.filter(is_kept_copy=True), "id")
        has_copies = np.bincount(self._group_of)[self._group_of] > 1
        is_editable = np.isin(self._ids, ids[index.within(access.editing(member))])
        self._is_open = has_copies & is_editable & ~np.isin(self._ids, kept)
        self._groups = list(dict.fromkeys(self._group_of[self._is_open][::-1].tolist()))

    def __len__(self) -> int:
        return len(self._groups)

    def __getitem__(self, places: slice) -> list[Group]:
        members = [self._members(group) for group in self._groups[places]]
        shown = [ids[:SHOWN_IN_A_GROUP].tolist() for ids in members]
        visible = Photo.objects.visible_to(self.member)
        photos = visible.for_showing([pk for ids in shown for pk in ids])
        kept = (sorted((photos[pk] for pk in ids if pk in photos), key=_smallness) for ids in shown)
        return list(map(Group, map(len, members), kept))

    def fellows_of(self, photos: Iterable[int]) -> dict[int, set[int]]:
        """Return, for each photo, the others in its group."""
        groups = {pk: self._group_of[self._ids == pk] for pk in photos}
        fellows = {pk: self._ids[np.isin(self._group_of, group)] for pk, group in groups.items()}
        return {pk: set(ids.tolist()) - {pk} for pk, ids in fellows.items()}

    def _members(self, group: int) -> np.ndarray:
        """Undecided photos first, so that a large group can be worked through."""
        places = np.flatnonzero(self._group_of == group)[::-1]
        return self._ids[places[np.argsort(~self._is_open[places], kind="stable")]]


def _smallness(photo: Photo) -> tuple[int, int]:
    return -photo.width * photo.height, -photo.main_file.byte_size
