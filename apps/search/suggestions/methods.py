"""The ways to suggest tags, by the names that REST uses."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import islice

import numpy as np
from django.utils.translation import gettext as _

from apps.index.visible import VisibleIndex
from apps.photos import verdicts
from apps.photos.tags import tag_key
from apps.search.suggestions import annotation
from apps.search.suggestions.default import Suggester, Suggestion

SUGGESTED_AT_MOST = 30

# Yields suggestions for the photo in a row, best first, naming only tags that the viewer can see.
Method = Callable[[VisibleIndex, int], Iterable[Suggestion]]

DEFAULT_METHOD = "default"
METHODS: dict[str, Method] = {DEFAULT_METHOD: Suggester(), **annotation.METHODS}


def suggestions_for(
    index: VisibleIndex, row: int, method: str = DEFAULT_METHOD
) -> list[Suggestion]:
    """Return the best tags that a photo neither has nor was refused."""
    refused = verdicts.rejections_of([int(index.snapshot["ids"][row])])
    settled = {tag_key(index.names[tag]) for tag in index.snapshot.tags[row]}
    settled |= {key for _photo, key in refused}
    fresh = (each for each in METHODS[method](index, row) if tag_key(each.name) not in settled)
    best = list(islice(fresh, SUGGESTED_AT_MOST))
    return best if index.is_private(row) else [_with_warning(index, each) for each in best]


def _with_warning(index: VisibleIndex, suggestion: Suggestion) -> Suggestion:
    """Say so if accepting a tag would show it to others for the first time."""
    tags = index.snapshot.vocabulary.named(suggestion.name)
    # The model has learnt from no private photo, and spares looking through a common tag's.
    if not tags or any(map(index.model.knows, tags)):
        return suggestion
    rows = np.flatnonzero(index.carrying(tags))
    if not len(rows) or not index.is_private(rows).all():
        return suggestion
    warning = _("so far only on your private photos")
    return replace(suggestion, why=f"{suggestion.why}; {warning}", is_private=True)
