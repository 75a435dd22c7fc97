"""Which photos a search or a selection stands for."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from apps.accounts.models import Member
from apps.curation.models.selections import Ids
from apps.index.visible import VisibleIndex, index_for
from apps.photos import access
from apps.photos.models import Photo
from apps.search.clauses import match_query
from apps.search.selectors import SearchParams, search
from tagsite.methods.arrays import Mask, Rows, largest


def literal_matches(index: VisibleIndex, params: SearchParams, found: Mask) -> Mask:
    """Keep those of a search's results that carry what was asked for as it was typed."""
    return found & match_query(index, params.q, params.ranking_method(), infer=False).found


def found_by(member: Member, params: SearchParams) -> tuple[Ids, Ids]:
    """Return a search's literal matches and its other results, each by ascending id."""
    results = search(member, params)
    found, ids = results.match.found, results.index.snapshot["ids"]
    literal = literal_matches(results.index, params, found)
    return np.sort(ids[literal]), np.sort(ids[found & ~literal])


def results_of(member: Member, params: SearchParams) -> Ids:
    results = search(member, params)
    return results.index.snapshot["ids"][results.rows]


@dataclass(frozen=True)
class Seen:
    """Those of some photos that a member can see now, the last added first. It can be paged."""

    member: Member
    index: VisibleIndex
    rows: Rows

    @classmethod
    def among(cls, ids: Ids, member: Member) -> "Seen":
        index = index_for(member)
        rows = np.sort(index.snapshot.rows_of(ids))
        return cls(member, index, rows[index.visible[rows]])

    @cached_property
    def ids(self) -> Ids:
        return np.sort(self.index.snapshot["ids"][self.rows])[::-1]

    @cached_property
    def editable(self) -> int:
        return int(self.index.within(access.editing(self.member))[self.rows].sum())

    @property
    def not_editable(self) -> int:
        return len(self) - self.editable

    @cached_property
    def private(self) -> int:
        return int(self.index.is_private(self.rows).sum())

    def commonest_tags(self, most: int) -> list[tuple[str, int]]:
        counts = self.index.count_tags(self.rows)
        return [(self.index.names[tag], int(counts[tag])) for tag in largest(counts, most, above=0)]

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, places: slice) -> list[Photo]:
        ids = self.ids[places].tolist()
        photos = Photo.objects.visible_to(self.member).for_showing(ids)
        return [photos[pk] for pk in ids if pk in photos]
