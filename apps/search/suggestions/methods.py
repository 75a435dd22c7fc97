"""The ways to suggest tags, by the names that REST uses."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import islice

import numpy as np
from django.utils.translation import gettext as _

from apps.index.visible import Scope
from apps.photos.tags import key_of
from apps.search.suggestions import annotation
from apps.search.suggestions.default import Suggester, Suggestion
from apps.vision import rejections

SUGGESTED_AT_MOST = 30

# Yields suggestions for the photo in a row, best first, naming only tags that the scope can see.
Method = Callable[[Scope, int], Iterable[Suggestion]]

DEFAULT_METHOD = "default"
METHODS: dict[str, Method] = {DEFAULT_METHOD: Suggester(), **annotation.METHODS}


def suggestions_for(scope: Scope, row: int, method: str = DEFAULT_METHOD) -> list[Suggestion]:
    """Return the best tags that a photo neither has nor was refused."""
    refused = rejections.rejections_of([int(scope.index["ids"][row])])
    settled = {key_of(scope.names[tag]) for tag in scope.index.tags[row]}
    settled |= {key for _photo, key in refused}
    fresh = (each for each in METHODS[method](scope, row) if key_of(each.name) not in settled)
    best = list(islice(fresh, SUGGESTED_AT_MOST))
    return best if scope.is_private(row) else [_with_warning(scope, each) for each in best]


def _with_warning(scope: Scope, suggestion: Suggestion) -> Suggestion:
    """Say so if accepting a tag would show it to others for the first time."""
    tags = scope.index.vocabulary.named(suggestion.name)
    # The model has learnt from no private photo, and spares looking through a common tag's.
    if not tags or any(map(scope.model.knows, tags)):
        return suggestion
    rows = np.flatnonzero(scope.carrying(tags))
    if not len(rows) or not scope.is_private(rows).all():
        return suggestion
    warning = _("so far only on your private photos")
    return replace(suggestion, why=f"{suggestion.why}; {warning}", is_private=True)
