"""What one viewer may see of the index. Everything that search reports passes through here."""

from collections.abc import Iterable, Mapping
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from apps.accounts.models import Viewer
from apps.index import live
from apps.index.aliases import Aliases
from apps.index.cooccurrence import TagModel
from apps.index.snapshot import Snapshot
from apps.photos import access
from apps.photos.fields import Reaches, reaches_of
from apps.photos.models import Spelling
from tagsite.methods.arrays import Floats, Mask, Rows, fitted
from tagsite.methods.tags.lists import count_tags

KEPT_VIEWERS = 16


class VisibleIndex:
    def __init__(
        self,
        snapshot: Snapshot,
        model: TagModel,
        viewer: Viewer,
        aliases: Aliases | None = None,
        spellings: Mapping[int, str] | None = None,
    ) -> None:
        """`spellings` has the viewer's own names for private tags, by id."""
        self.snapshot, self.model, self.viewer = snapshot, model, viewer
        self.names = snapshot.vocabulary.names
        if spellings:
            self.names = list(map(spellings.get, range(len(self.names)), self.names))
        self.aliases = aliases or Aliases()
        self._tag_counts: NDArray[np.int32] | None = None
        self._values: dict[str, NDArray[np.int32]] = {}

    @cached_property
    def visible(self) -> Mask:
        return self.within(access.seeing(self.viewer))

    def within(self, reach: access.Reach) -> Mask:
        is_within = reach.mask(self.snapshot["owners"], self.snapshot["visibility"])
        return self.snapshot.is_alive & is_within

    @cached_property
    def reaches(self) -> Reaches:
        return reaches_of(self.viewer)

    def values_of(self, name: str) -> NDArray[np.int32]:
        """Return a category's column. In the visible rows it is 0 where the detail is hidden."""
        if name not in self._values:
            column, reach = self.snapshot[name], self.reaches.get(name)
            if reach and reach != access.seeing(self.viewer):
                column = column * self.within(reach)
            if name == "place":
                is_located = self.within(self.reaches["coordinates"])
                column = np.where(is_located, self.snapshot["located_place"], column)
            self._values[name] = column
        return self._values[name]

    @cached_property
    def visible_rows(self) -> Rows:
        return np.flatnonzero(self.visible)

    @cached_property
    def _visible_count(self) -> int:
        return int(np.count_nonzero(self.visible))

    @property
    def tag_counts(self) -> NDArray[np.int32]:
        """The visible photos that carry each tag. A tag with none must not be named or used."""
        if self._tag_counts is None:
            self._tag_counts = self._count(self.visible_rows)
        return self._tag_counts

    def take_counts_from(self, earlier: "VisibleIndex") -> None:
        """Correct the same viewer's counts from before a write, which beats counting afresh."""
        if earlier._tag_counts is not None and self.snapshot.continues(earlier.snapshot):
            was_visible = np.pad(earlier.visible, (0, len(self.snapshot) - len(earlier.snapshot)))
            changed = np.flatnonzero(was_visible != self.visible)
            gone = was_visible[changed]
            counts = self._count(changed[~gone]) - self._count(changed[gone])
            counts[: len(earlier.tag_counts)] += earlier.tag_counts
            self._tag_counts = counts

    def count_tags(self, rows: Rows) -> NDArray[np.int32]:
        """Count the tags of some ascending visible rows."""
        return self.tag_counts if len(rows) == self._visible_count else self._count(rows)

    def _count(self, rows: Rows) -> NDArray[np.int32]:
        lists = self.snapshot.tags
        return count_tags(lists.offsets, lists.terms, rows, len(self.names))

    def seen(self, tags: Iterable[int]) -> list[int]:
        """Keep the tags that a visible photo carries. For a few tags, this beats `tag_counts`."""
        return [tag for tag in tags if self.visible[self.snapshot.tags.rows_with([tag])].any()]

    def tags_named(self, name: str) -> list[int]:
        named = self.snapshot.vocabulary.named
        return self.seen(tag for key in self.aliases.keys_for(name) for tag in named(key))

    def is_private(self, rows: Rows | int) -> Mask:
        return self.snapshot["visibility"][rows] == access.width(access.Visibility.PRIVATE)

    def mask_of(self, rows: Rows) -> Mask:
        mask = np.zeros(len(self.snapshot), bool)
        mask[rows] = True
        mask &= self.visible
        return mask

    def carrying(self, tags: NDArray | list[int]) -> Mask:
        return self.mask_of(self.snapshot.tags.rows_with(tags))

    def per_tag(self, values: Floats, fill: float = 0) -> Floats:
        """Fit values from a model, which may be older or newer, to the index's vocabulary."""
        return fitted(values, len(self.names), fill)


_kept: dict[int | None, VisibleIndex] = {}


def index_for(viewer: Viewer) -> VisibleIndex:
    """Return a viewer's index as of now. It is kept, with its counts, until something changes."""
    snapshot, model = live.current()
    index, reaches = _kept.get(viewer.pk), reaches_of(viewer)
    is_same_viewer = index and access.editing(index.viewer) == access.editing(viewer)
    is_same_viewer = index and is_same_viewer and index.reaches == reaches
    if not (index and is_same_viewer and index.snapshot is snapshot and index.model is model):
        # Old ones would keep replaced snapshots in memory.
        is_outdated = any(kept.snapshot is not snapshot for kept in list(_kept.values()))
        if is_outdated or len(_kept) >= KEPT_VIEWERS:
            _kept.clear()
        spellings = dict(Spelling.objects.filter(member=viewer.pk or 0).values_list("tag", "name"))
        earlier, index = index, VisibleIndex(snapshot, model, viewer, Aliases.read(), spellings)
        index.reaches = reaches
        if earlier:
            index.take_counts_from(earlier)
        _kept[viewer.pk] = index
    return index
