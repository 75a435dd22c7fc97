"""Who may see, edit and learn from which photos.

A rule is a `Reach`, which can be asked as a query, as a mask over the index, or of one photo.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np
from django.db import models
from django.utils.translation import gettext_lazy as _
from numpy.typing import NDArray

from apps.accounts.models import Member, Viewer


class Visibility(models.TextChoices):
    """From the narrowest to the widest."""

    PRIVATE = "private", _("Only me")
    SHARED = "shared", _("All members")
    PUBLIC = "public", _("Public")


@cache
def width(visibility: str) -> int:
    return Visibility.values.index(visibility)


def narrower(*visibilities: str) -> str:
    return min(visibilities, key=width)


@dataclass(frozen=True)
class Reach:
    """All the photos of one `owner`, and everyone's that are at least as wide as `narrowest`."""

    owner: int | None = None
    narrowest: str | None = None
    among: frozenset[int] | None = None  # if set, "everyone" is only these owners

    def query(self, visibility: str = "visibility") -> models.Q:
        """`visibility` names the column to ask."""
        wide_enough = [each for each in Visibility.values if self._is_wide_enough(each)]
        rule = models.Q(**{f"{visibility}__in": wide_enough})
        if self.among is not None:
            rule &= models.Q(owner__in=self.among)
        return rule | models.Q(owner=self.owner) if self.owner else rule

    def mask(self, owners: NDArray[np.integer], widths: NDArray[np.integer]) -> NDArray[np.bool_]:
        is_open = widths >= (width(self.narrowest) if self.narrowest else len(Visibility))
        if self.among is not None:
            is_open &= np.isin(owners, list(self.among))
        return is_open | (owners == self.owner) if self.owner else is_open

    def allows(self, owner: int, visibility: str) -> bool:
        is_among = self.among is None or owner in self.among
        return (is_among and self._is_wide_enough(visibility)) or owner == self.owner

    def _is_wide_enough(self, visibility: str) -> bool:
        return self.narrowest is not None and width(visibility) >= width(self.narrowest)


# A model that serves the whole site never learns from private photos.
LEARNING = Reach(narrowest=Visibility.SHARED)


def seeing(viewer: Viewer) -> Reach:
    if isinstance(viewer, Member):
        return Reach(viewer.pk, Visibility.SHARED)
    return Reach(narrowest=Visibility.PUBLIC)


def editing(viewer: Viewer) -> Reach:
    """Whoever may edit a photo also gets its history and its original, with the location."""
    if isinstance(viewer, Member):
        return Reach(viewer.pk, Visibility.SHARED if viewer.is_editor else None)
    return Reach()


def describing(viewer: Viewer) -> Reach:
    """Whose people, written places, folders and cameras the viewer gets."""
    if isinstance(viewer, Member):
        return seeing(viewer)
    return Reach(None, Visibility.PUBLIC, _members(shows_details_to_visitors=True))


def locating(viewer: Viewer) -> Reach:
    """Whose coordinates the viewer gets, and the places worked out from them."""
    if isinstance(viewer, Member) and not viewer.is_editor:
        return Reach(viewer.pk, Visibility.SHARED, _members(shows_coordinates_to_members=True))
    return editing(viewer)


def _members(**choice: bool) -> frozenset[int]:
    return frozenset(Member.objects.filter(**choice).order_by().values_list("pk", flat=True))


def may_change_visibility(actor: Member, owner: int, before: str, after: str) -> bool:
    """Only its owner can show a photo to more people."""
    return actor.pk == owner or width(after) <= width(before)
