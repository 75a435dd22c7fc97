"""Fixing a set of photos, so that it can be looked over and then acted on."""

from collections.abc import Sequence

import numpy as np
from django.utils import timezone

from apps.accounts.models import Member
from apps.curation.models import Selection
from apps.curation.models.selections import SELECTION_KEEPS, packed
from apps.curation.selectors.selections import Seen, found_by
from apps.search.selectors import SearchParams


def select(
    *,
    member: Member,
    params: SearchParams | None = None,
    photos: Sequence[int] = (),
    without: Sequence[int] = (),
) -> Selection:
    """Select a search's literal matches and the `photos` that the member can see, but `without`."""
    ticked = Seen.among(np.array(photos, np.int64), member).ids
    literal, inferred = found_by(member, params) if params else (ticked[:0], ticked[:0])
    unticked = np.array(without, np.int64)
    return Selection.objects.create(
        member=member,
        query=str(params.q) if params else "",
        chosen=packed(np.setdiff1d(np.append(literal, ticked), unticked)),
        inferred=packed(np.setdiff1d(inferred, np.append(ticked, unticked))),
    )


def forget_old_selections() -> None:
    Selection.objects.filter(created__lt=timezone.now() - SELECTION_KEEPS).delete()
