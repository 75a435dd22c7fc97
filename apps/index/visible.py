"""What one viewer may see of the index. Everything that search reports passes through here."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from apps.accounts.models import Viewer
from apps.index import live
from apps.index.aliases import Aliases
from apps.index.cooccurrence import TagModel
from apps.index.snapshot import Snapshot
from apps.photos.models import Visibility
from tagsite.methods.arrays import Floats, Mask, Rows, fitted
from tagsite.methods.tags.lists import count_tags

KEPT_SCOPES = 16


class Scope:
    def __init__(
        self,
        index: Snapshot,
        model: TagModel,
        member_id: int | None,
        aliases: Aliases | None = None,
    ) -> None:
        self.index, self.model, self.member_id = index, model, member_id
        self.names = index.vocabulary.names
        self.aliases = aliases or Aliases()

    @cached_property
    def visible(self) -> Mask:
        """The same rule as `PhotoQuerySet.visible_to`."""
        widths = self.index["visibility"]
        if self.member_id is None:
            return self.index.is_alive & (widths == Visibility.width(Visibility.PUBLIC))
        is_open = widths != Visibility.width(Visibility.PRIVATE)
        return self.index.is_alive & (is_open | (self.index["owners"] == self.member_id))

    @cached_property
    def visible_rows(self) -> Rows:
        return np.flatnonzero(self.visible)

    @cached_property
    def _visible_count(self) -> int:
        return int(np.count_nonzero(self.visible))

    @cached_property
    def tag_counts(self) -> NDArray[np.int32]:
        """The visible photos that carry each tag. A tag with none must not be named or used."""
        return self._count(self.visible_rows)

    def take_counts_from(self, earlier: "Scope") -> None:
        """Correct the same viewer's counts from before a write, which beats counting afresh."""
        if "tag_counts" in vars(earlier) and self.index.continues(earlier.index):
            was_visible = np.pad(earlier.visible, (0, len(self.index) - len(earlier.index)))
            changed = np.flatnonzero(was_visible != self.visible)
            gone = was_visible[changed]
            counts = self._count(changed[~gone]) - self._count(changed[gone])
            counts[: len(earlier.tag_counts)] += earlier.tag_counts
            self.tag_counts = counts

    def count_tags(self, rows: Rows) -> NDArray[np.int32]:
        """Count the tags of some ascending visible rows."""
        return self.tag_counts if len(rows) == self._visible_count else self._count(rows)

    def _count(self, rows: Rows) -> NDArray[np.int32]:
        return count_tags(self.index.tags.offsets, self.index.tags.terms, rows, len(self.names))

    def seen(self, tags: Iterable[int]) -> list[int]:
        """Keep the tags that a visible photo carries. For a few tags, this beats `tag_counts`."""
        return [tag for tag in tags if self.visible[self.index.tags.rows_with([tag])].any()]

    def tags_named(self, name: str) -> list[int]:
        named = self.index.vocabulary.named
        return self.seen(tag for key in self.aliases.keys_for(name) for tag in named(key))

    def is_private(self, rows: Rows | int) -> Mask:
        return self.index["visibility"][rows] == Visibility.width(Visibility.PRIVATE)

    def mask_of(self, rows: Rows) -> Mask:
        mask = np.zeros(len(self.index), bool)
        mask[rows] = True
        mask &= self.visible
        return mask

    def carrying(self, tags: NDArray | list[int]) -> Mask:
        return self.mask_of(self.index.tags.rows_with(tags))

    def per_tag(self, values: Floats, fill: float = 0) -> Floats:
        """Fit values from a model, which may be older or newer, to the index's vocabulary."""
        return fitted(values, len(self.names), fill)


_scopes: dict[int | None, Scope] = {}


def scope_of(viewer: Viewer) -> Scope:
    """Return a viewer's scope as of now. It is kept, with its counts, until something changes."""
    index, model = live.current()
    scope = _scopes.get(viewer.pk)
    if scope is None or scope.index is not index or scope.model is not model:
        # Old scopes would keep replaced indexes in memory.
        if len(_scopes) >= KEPT_SCOPES or any(
            kept.index is not index for kept in list(_scopes.values())
        ):
            _scopes.clear()
        earlier, scope = scope, Scope(index, model, viewer.pk, Aliases.read())
        if earlier:
            scope.take_counts_from(earlier)
        _scopes[viewer.pk] = scope
    return scope
