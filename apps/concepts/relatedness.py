"""The measures of how related two tags are, by name."""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.typing import NDArray

from apps.concepts.cooccurrence import TagModel
from apps.engine.tags.measures import FORMULAS

# Gives a tag's relatedness in [0, 1] to every tag, by id; or None if the tag is unknown to it.
# The row may be shorter than the vocabulary, and holds NaN where the other tag is unknown.
Measure = Callable[[TagModel, int], NDArray[np.float32] | None]


def _by_vectors(model: TagModel, tag: int) -> NDArray[np.float32] | None:
    if not model.knows(tag):
        return None
    row = (model.vectors @ model.vectors[tag]).clip(0, 1)
    row[tag] = 1
    return _known_only(model, row)


def _by_counts(measure: str, model: TagModel, tag: int) -> NDArray[np.float32] | None:
    return _known_only(model, model.measured(measure, tag)) if model.knows(tag) else None


def _known_only(model: TagModel, row: NDArray[np.float32]) -> NDArray[np.float32]:
    row[model.uses == 0] = np.nan
    return row


DEFAULT_MEASURE = "default"
MEASURES: dict[str, Measure] = {
    DEFAULT_MEASURE: _by_vectors,
    **{name: partial(_by_counts, name) for name in FORMULAS},
}
