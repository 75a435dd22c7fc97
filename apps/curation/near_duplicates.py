"""Groups of photos that are copies of one another, or nearly."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
from django.utils.translation import gettext as _
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from apps.accounts.models import Member
from apps.core.errors import NotAllowedError, RefusedError
from apps.curation.models import KeptCopy
from apps.curation.review import editable_rows
from apps.engine.pictures.duplicates import near_duplicates
from apps.engine.pictures.vectors import NO_SLOT
from apps.jobs.published import Shelf
from apps.photos.changes import changing_photos
from apps.photos.models import Photo
from apps.photos.selectors import integer_columns
from apps.photos.services.trash import trash_photo
from apps.search.scope import scope_of
from apps.vision import store
from apps.vision.models import PhotoVector
from apps.vision.selectors import current_sight

SHOWN_IN_A_GROUP = 24
SETTLED_AT_ONCE = 500
# All photos are compared afresh, so a large site waits for one new photo in this many.
PHOTOS_PER_NEW_ONE = 2000

# Pairs of photo ids, private ones too. A viewer gets only the pairs of which they see both.
shelf: Shelf[np.ndarray] = Shelf(
    "near-duplicates", format=1, build=lambda arrays, facts: arrays["pairs"]
)


def is_stale() -> bool:
    now, facts = current_sight(), shelf.facts()
    if now is None or not now.model.last_photo_vector or store.PHOTOS.is_due(now.model):
        return False
    newer = now.model.last_photo_vector - facts.get("last_vector", 0)
    return facts.get("model") != now.model.key or newer > facts["photos"] // PHOTOS_PER_NEW_ONE


def find() -> None:
    if now := current_sight():
        rows = PhotoVector.objects.filter(model=now.model)
        ids, layouts = integer_columns(rows, "subject_id", "layout")
        has_vector = now.photos.slots_of(ids) != NO_SLOT
        pairs = near_duplicates(now.photos, ids[has_vector], layouts[has_vector])
        shelf.publish(
            {"pairs": pairs},
            model=now.model.key,
            last_vector=now.model.last_photo_vector,
            photos=len(ids),
        )


@dataclass(frozen=True)
class Group:
    size: int
    photos: list[Photo]  # the largest picture first; not all, of a large group


class Groups:
    """The groups in which a member has something left to decide, newest first, for a paginator."""

    def __init__(self, member: Member) -> None:
        self.member, scope = member, scope_of(member)
        ids, published = scope.index["ids"], shelf.current()
        pairs = np.zeros((0, 2), np.int64) if published is None else published
        pairs = pairs[np.isin(pairs, ids[scope.visible]).all(axis=1)]
        self._ids, ends = np.unique(pairs, return_inverse=True)
        links = coo_array((np.ones(len(pairs)), ends.reshape(-1, 2).T), shape=(len(self._ids),) * 2)
        self._group_of = connected_components(links, directed=False)[1]
        [kept] = integer_columns(KeptCopy.objects.all(), "photo_id")
        self._is_open = np.isin(self._ids, ids[editable_rows(scope, member)]) & ~np.isin(
            self._ids, kept
        )
        self._groups = list(dict.fromkeys(self._group_of[self._is_open][::-1].tolist()))

    def __len__(self) -> int:
        return len(self._groups)

    def __getitem__(self, places: slice) -> list[Group]:
        members = [self._members(group) for group in self._groups[places]]
        shown = [ids[:SHOWN_IN_A_GROUP].tolist() for ids in members]
        visible = Photo.objects.visible_to(self.member).with_details()
        photos = visible.in_bulk([pk for ids in shown for pk in ids])
        return [
            Group(len(every), sorted((photos[pk] for pk in ids if pk in photos), key=_smallness))
            for every, ids in zip(members, shown, strict=True)
        ]

    def _members(self, group: int) -> np.ndarray:
        """Undecided photos first, so that a large group can be worked through."""
        places = np.flatnonzero(self._group_of == group)[::-1]
        return self._ids[places[np.argsort(~self._is_open[places], kind="stable")]]


def settle(*, actor: Member, keep: Collection[int] = (), trash: Collection[int] = ()) -> None:
    """Move some copies to the trash, and stop asking about others."""
    ids = {*keep, *trash}
    if len(ids) > SETTLED_AT_ONCE:
        raise RefusedError(
            _("Decide on at most %(most)d photos at once.") % {"most": SETTLED_AT_ONCE}
        )
    with changing_photos():
        photos = Photo.objects.editable_by(actor).in_bulk(ids)
        if len(photos) < len(ids):
            raise NotAllowedError(_("Some of these photos are gone, or are not yours to change."))
        for photo_id in set(trash):
            trash_photo(actor=actor, photo=photos[photo_id])
        kept = [KeptCopy(photo_id=photo_id) for photo_id in ids.difference(trash)]
        KeptCopy.objects.bulk_create(kept, ignore_conflicts=True)


def _smallness(photo: Photo) -> tuple[int, int]:
    return -photo.width * photo.height, -photo.byte_size
