"""Matches in order: counted at once, but sorted, fetched and explained only where shown."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from django.db.models import TextChoices
from django.utils.translation import gettext_lazy as _
from numpy.typing import NDArray

from apps.accounts.models import Viewer
from apps.index.visible import VisibleIndex
from apps.photos.models import Photo
from apps.search.facets import Facet, facets_of
from apps.search.matches import Match
from tagsite.methods.arrays import Floats, Rows, largest
from tagsite.methods.tags.lists import count_values

ID_BITS = 32
# A moment takes 39 bits of a sort key, which leaves these for the id.
ID_BITS_AFTER_DATE = 23
ID_AFTER_DATE = (1 << ID_BITS_AFTER_DATE) - 1
# Within the first of this many parts of a ranking, scores alone rule most rows out.
SHALLOW_SHARE = 100


class Sort(TextChoices):
    RELEVANCE = "relevance", _("Best match")
    NEWEST = "date", _("Newest")
    OLDEST = "oldest", _("Oldest")
    ADDED = "added", _("Last added")


@dataclass(frozen=True)
class Hit:
    photo: Photo
    row: int
    score: float
    why: str
    weak: bool


class Ranking:
    """The rows of a match in order. With `weak`, the possible ones follow the found ones."""

    def __init__(
        self, index: VisibleIndex, match: Match, sort: str = Sort.RELEVANCE, weak: bool = False
    ) -> None:
        self.index, self.match, self.weak = index, match, weak
        self.sort = Sort.NEWEST if sort == Sort.RELEVANCE and match.score is None else sort
        self.rows = np.flatnonzero(match.possible if weak else match.found)

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def is_by_date(self) -> bool:
        return self.sort in (Sort.NEWEST, Sort.OLDEST)

    @property
    def is_timeline(self) -> bool:
        """Whether each period's photos lie together. Weak results start the dates again."""
        return self.is_by_date and not self.weak

    @cached_property
    def period_counts(self) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """The periods of a timeline in order, and how many photos each has."""
        size = int(self._periods.max(initial=0)) + 1
        counts = count_values(self.index.snapshot["periods"], self.rows, size)
        periods = np.flatnonzero(counts > 0)[:: 1 if self.sort == Sort.OLDEST else -1]
        return periods, counts[periods]

    def ranks_between(self, period: int, first: int, last: int, photo: int | None) -> range:
        """Return a timeline's ranks from one moment of a period to another, or of one photo."""
        periods, counts = self.period_counts
        ids = (0, ID_AFTER_DATE) if photo is None else (photo & ID_AFTER_DATE,) * 2
        low, high = first << ID_BITS_AFTER_DATE | ids[0], last << ID_BITS_AFTER_DATE | ids[1]
        if self.sort == Sort.OLDEST:
            before = counts[periods < period].sum()
        else:
            before, low, high = counts[periods > period].sum(), -high, -low
        keys = self._keys(np.flatnonzero(self._periods == period))
        return range(before + np.count_nonzero(keys < low), before + np.count_nonzero(keys <= high))

    def between(self, start: int, stop: int) -> Rows:
        """Return the rows at these ranks, in time linear in the matches however deep they lie."""
        stop = min(stop, len(self))
        if start >= stop:
            return self.rows[:0]
        rows, keys, passed = self._contenders(start, stop)
        start, stop = start - passed, stop - passed
        upto = np.partition(keys, stop - 1)[:stop]
        last, first = upto[-1], np.partition(upto, start)[start]
        places = np.flatnonzero((keys >= first) & (keys <= last))
        places = places[np.argsort(keys[places], kind="stable")]
        skipped = start - np.count_nonzero(upto < first)
        return rows[places[skipped : skipped + stop - start]]

    def scores_of(self, rows: Rows) -> Floats:
        if self.sort == Sort.RELEVANCE:
            return self._scores[np.searchsorted(self.rows, rows)]
        if self.match.score is None:
            return np.ones(len(rows), np.float32)
        ascending = np.sort(rows)
        return self.match.score(ascending)[np.searchsorted(ascending, rows)]

    @cached_property
    def _scores(self) -> Floats:
        assert self.match.score is not None
        return self.match.score(self.rows)

    @cached_property
    def _periods(self) -> NDArray[np.int32]:
        return self.index.snapshot["periods"][self.rows]

    def _contenders(self, start: int, stop: int) -> tuple[Rows, NDArray[np.int64], int]:
        """Return rows that include those at these ranks, their keys, and how many come before."""
        if self.is_timeline:
            periods, counts = self.period_counts
            first, last = np.searchsorted(counts.cumsum(), [start, stop - 1], "right")
            low, high = sorted(periods[[first, last]].tolist())
            places = np.flatnonzero((self._periods >= low) & (self._periods <= high))
            return self.rows[places], self._keys(places), int(counts[:first].sum())
        if self.sort != Sort.RELEVANCE or stop * SHALLOW_SHARE > len(self):
            return self.rows, self._all_keys, 0
        merits = self._scores + self.match.found[self.rows] if self.weak else self._scores
        places = np.flatnonzero(merits >= merits[largest(merits, stop)[-1]])
        return self.rows[places], self._keys(places), 0

    @cached_property
    def _all_keys(self) -> NDArray[np.int64]:
        return self._keys(np.s_[:])

    def _keys(self, places: Rows | slice) -> NDArray[np.int64]:
        """One number for each row, lowest first. Among equals, the photo added last leads."""
        snapshot, rows = self.index.snapshot, self.rows[places]
        keys = snapshot["ids"][rows]
        if self.sort == Sort.RELEVANCE:
            # The bits of a float from 0 to 1 order as its value does, and stay below 2^30.
            keys |= np.abs(self._scores[places]).view(np.int32).astype(np.int64) << ID_BITS
        elif self.sort != Sort.ADDED:
            keys &= ID_AFTER_DATE
            keys |= snapshot["moments"][rows] << ID_BITS_AFTER_DATE
        if self.sort != Sort.OLDEST:
            np.negative(keys, out=keys)
        if self.weak:
            keys[self.match.found[rows]] -= 1 << 62
        return keys


class Results(Ranking):
    """A ranking as a sequence of hits, which Django's and REST's paginators can slice."""

    def __init__(
        self, viewer: Viewer, index: VisibleIndex, match: Match, sort: str, weak: bool
    ) -> None:
        super().__init__(index, match, sort, weak)
        self.viewer = viewer

    def __getitem__(self, ranks: slice) -> list[Hit]:
        rows = self.between(*ranks.indices(len(self))[:2])
        ids = self.index.snapshot["ids"][rows].tolist()
        photos = Photo.objects.visible_to(self.viewer).with_owners_names(ids)
        ranked = zip(ids, rows.tolist(), self.scores_of(rows).tolist(), strict=True)
        return [self._hit(photos[pk], row, score) for pk, row, score in ranked if pk in photos]

    @cached_property
    def facets(self) -> dict[str, list[Facet]]:
        return facets_of(self.index, self.rows, self.match.tags)

    def _hit(self, photo: Photo, row: int, score: float) -> Hit:
        snapshot, weak = self.index.snapshot, not self.match.found[row]
        # Older tags beside a newer version would let a client undo an edit unawares.
        if photo.version == snapshot["versions"][row]:
            photo.tag_names = [self.index.names[tag] for tag in snapshot.tags[row]]
        why = "; ".join(dict.fromkeys(self.match.explain(row, photo)))
        fallback = str(_("no clear connection") if weak else _("nothing in the search excludes it"))
        return Hit(photo, row, round(score, 6), why or fallback, weak)
