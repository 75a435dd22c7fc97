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

ID_BITS = 32
# Seconds since the year 1 take 39 bits of a sort key, which leaves these for the id.
ID_BITS_AFTER_DATE = 23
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

    def between(self, start: int, stop: int) -> Rows:
        """Return the rows at these ranks, in time linear in the matches however deep they lie."""
        stop = min(stop, len(self))
        if start >= stop:
            return self.rows[:0]
        rows, keys = self._contenders(stop)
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

    def _contenders(self, stop: int) -> tuple[Rows, NDArray[np.int64]]:
        """Return rows that include the first `stop`, and their keys."""
        if self.sort != Sort.RELEVANCE or stop * SHALLOW_SHARE > len(self):
            return self.rows, self._all_keys
        merits = self._scores + self.match.found[self.rows] if self.weak else self._scores
        places = np.flatnonzero(merits >= merits[largest(merits, stop)[-1]])
        return self.rows[places], self._keys(places)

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
            keys &= (1 << ID_BITS_AFTER_DATE) - 1
            keys |= snapshot["dates"][rows] << ID_BITS_AFTER_DATE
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
