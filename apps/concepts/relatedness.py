"""The measures of how related two tags are, by name."""

from collections.abc import Callable
from functools import partial

import numpy as np

from apps.concepts import page_measures
from apps.concepts.net import appearance, concept_net
from apps.concepts.net.evidence import COUNT_MEASURES, DEFAULT, measure_key
from apps.counts.providers import PROVIDERS
from apps.counts.selectors import sources_with_counts
from apps.index.cooccurrence import TagModel
from apps.vision.selectors import active_encoder
from tagsite.methods.arrays import Floats, fitted
from tagsite.methods.visual import blend
from tagsite.methods.visual.blend import Signal

# Gives a tag's relatedness in [0, 1] to every tag, by id; or None if the tag is unknown to it.
# The row may be shorter than the vocabulary, and holds NaN where the other tag is unknown.
Measure = Callable[[TagModel, int], Floats | None]


def _by_everything(model: TagModel, tag: int) -> Floats | None:
    """Blend what is known of any two tags. Between two concepts, the net knows more."""
    signals = {}
    if model.knows(tag):
        company = Signal.of_vectors(model.vectors, model.uses, rows=slice(tag, tag + 1))
        signals["company"] = Signal(company.likeness[0], company.trust[0])
    if (names := _name_likeness(tag)) is not None:
        signals["name"] = Signal(np.nan_to_num(names), ~np.isnan(names) * 1.0)
    on_pages = [page_measures.row_of("ngd", source, tag) for source in sources_with_counts()]
    if rows := [1 - row for row in on_pages if row is not None]:
        signals["pages"] = Signal.of_pages([fitted(row, model.size, np.nan) for row in rows])
    if not signals:
        return None
    size = max(tag + 1, model.size, *(len(signal.trust) for signal in signals.values()))
    for name, signal in signals.items():
        signals[name] = Signal(fitted(signal.likeness, size), fitted(signal.trust, size))
    row = blend.relatedness_of(blend.mean_likeness(signals))
    net = concept_net.store.current()
    if net and tag in net.place_of and net.tags[-1] < size:
        row[net.tags] = 1 - net.charts[DEFAULT].distances[net.place_of[tag]]
    if model.knows(tag):
        # Both are in use, and nothing connects them.
        row[np.isnan(row) & (fitted(model.uses, size) > 0)] = 0
    row[tag] = 1
    return row


def _name_likeness(tag: int) -> Floats | None:
    active = active_encoder()
    if active is None or not len(own := active.tags.find([tag])[1]):
        return None
    slots = active.tags.slots_of(np.arange(active.tags.ids.max() + 1))
    row = np.full(len(slots), np.nan, np.float32)
    row[slots >= 0] = active.tags.exact(slots[slots >= 0], own[0])
    return row


def _by_appearance(measure: str, model: TagModel, tag: int) -> Floats | None:
    seen = appearance.current()
    if tag not in seen.place_of:
        return None
    row = np.full(seen.tags.max() + 1, np.nan, np.float32)
    row[seen.tags] = 1 - seen.arrays[measure][seen.place_of[tag]]
    return row


def _by_pages(measure: str, source: str, model: TagModel, tag: int) -> Floats | None:
    return page_measures.row_of(measure, source, tag)


def _by_vectors(model: TagModel, tag: int) -> Floats | None:
    if not model.knows(tag):
        return None
    row = (model.vectors @ model.vectors[tag]).clip(0, 1)
    row[tag] = 1
    return _known_only(model, row)


def _by_counts(measure: str, model: TagModel, tag: int) -> Floats | None:
    return _known_only(model, model.measured(measure, tag)) if model.knows(tag) else None


def _known_only(model: TagModel, row: Floats) -> Floats:
    row[model.uses == 0] = np.nan
    return row


DEFAULT_MEASURE = DEFAULT
# These read nothing but the tag lists' own model.
TAG_MEASURES: dict[str, Measure] = {
    DEFAULT_MEASURE: _by_vectors,
    **{name: partial(_by_counts, name) for name in COUNT_MEASURES},
}
_OWN_MEASURES: dict[str, Measure] = {
    **TAG_MEASURES,
    DEFAULT_MEASURE: _by_everything,
    **{name: partial(_by_appearance, name) for name in appearance.MEASURES},
}
MEASURES = _OWN_MEASURES | {
    measure_key(name, source): partial(_by_pages, name, source)
    for source in PROVIDERS
    for name in COUNT_MEASURES
}


def measures_in_use() -> list[str]:
    """Return the names of the measures, without those of the sources that are off."""
    sources = sources_with_counts()
    on_pages = [measure_key(name, each) for each in sources for name in COUNT_MEASURES]
    return [*_OWN_MEASURES, *on_pages]
