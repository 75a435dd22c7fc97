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

    def query(self, visibility: str = "visibility") -> models.Q:
        """`visibility` names the column to ask."""
        wide_enough = [each for each in Visibility.values if self.allows(0, each)]
        rule = models.Q(**{f"{visibility}__in": wide_enough})
        return rule | models.Q(owner=self.owner) if self.owner else rule

    def mask(self, owners: NDArray[np.integer], widths: NDArray[np.integer]) -> NDArray[np.bool_]:
        is_wide_enough = widths >= (width(self.narrowest) if self.narrowest else len(Visibility))
        return is_wide_enough | (owners == self.owner) if self.owner else is_wide_enough

    def allows(self, owner: int, visibility: str) -> bool:
        is_wide_enough = self.narrowest is not None and width(visibility) >= width(self.narrowest)
        return is_wide_enough or owner == self.owner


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


def may_change_visibility(actor: Member, owner: int, before: str, after: str) -> bool:
    """Only its owner can show a photo to more people."""
    return actor.pk == owner or width(after) <= width(before)
