"""Which photos a search or a selection stands for."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from apps.accounts.models import Member
from apps.curation.models.selections import Ids
from apps.index.visible import Scope, scope_of
from apps.photos.models import Photo, Visibility
from apps.search.clauses import match_query
from apps.search.selectors import Asked, search
from tagsite.methods.arrays import Mask, Rows, largest


def literal_matches(scope: Scope, asked: Asked, found: Mask) -> Mask:
    """Keep those of a search's results that carry what was asked for as it was typed."""
    return found & match_query(scope, asked.q, asked.ranking_method(), infer=False).found


def found_by(member: Member, asked: Asked) -> tuple[Ids, Ids]:
    """Return a search's literal matches and its other results, each by ascending id."""
    results = search(member, asked)
    found, ids = results.match.found, results.scope.index["ids"]
    literal = literal_matches(results.scope, asked, found)
    return np.sort(ids[literal]), np.sort(ids[found & ~literal])


def results_of(member: Member, asked: Asked) -> Ids:
    results = search(member, asked)
    return results.scope.index["ids"][results.rows]


@dataclass(frozen=True)
class Seen:
    """Those of some photos that a member can see now, the last added first. It can be paged."""

    member: Member
    scope: Scope
    rows: Rows

    @classmethod
    def among(cls, ids: Ids, member: Member) -> "Seen":
        scope = scope_of(member)
        rows = np.sort(scope.index.rows_of(ids))
        return cls(member, scope, rows[scope.visible[rows]])

    @cached_property
    def ids(self) -> Ids:
        return np.sort(self.scope.index["ids"][self.rows])[::-1]

    @cached_property
    def editable(self) -> int:
        is_own = self.scope.index["owners"][self.rows] == self.member.pk
        return len(self) if self.member.is_editor else int(is_own.sum())

    @property
    def not_editable(self) -> int:
        return len(self) - self.editable

    @cached_property
    def private(self) -> int:
        widths = self.scope.index["visibility"][self.rows]
        return int((widths == Visibility.width(Visibility.PRIVATE)).sum())

    def commonest_tags(self, most: int) -> list[tuple[str, int]]:
        counts = self.scope.count_tags(self.rows)
        return [(self.scope.names[tag], int(counts[tag])) for tag in largest(counts, most, above=0)]

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, places: slice) -> list[Photo]:
        ids = self.ids[places].tolist()
        photos = Photo.objects.visible_to(self.member).for_showing(ids)
        return [photos[pk] for pk in ids if pk in photos]
