"""The filters and facets of the details that declare them."""

from typing import Any

import numpy as np
from django.utils.translation import gettext as _
from numpy.typing import NDArray

from apps.index.visible import VisibleIndex
from apps.index.words import plain_text
from apps.photos import access
from apps.photos.fields import Detail, Stars
from apps.search.matches import Match, literal
from tagsite.methods.arrays import Rows, largest
from tagsite.methods.tags.lists import count_values


def match_detail(detail: Detail[Any], index: VisibleIndex, text: str) -> Match:
    is_wanted = np.zeros(len(index.snapshot.categories[detail.name]), bool)
    is_wanted[_values_for(detail, index, text)] = True
    found = is_wanted[index.snapshot[detail.name]] & index.within(detail.seen_by(index.viewer))
    reason = _("rated %(text)s") if isinstance(detail, Stars) else _("“%(text)s” in the %(where)s")
    return literal(found, reason % {"text": text, "where": detail.label.lower()})  # type: ignore[union-attr]


def commonest_values(
    detail: Detail[Any], index: VisibleIndex, rows: Rows, most: int
) -> dict[str, int]:
    """Return values with what their filters find, which includes longer values that hold them."""
    values = index.snapshot.categories[detail.name]
    if len(values) == 1:
        return {}
    if detail.seen_by(index.viewer) != access.seeing(index.viewer):
        rows = rows[index.within(detail.seen_by(index.viewer))[rows]]
    counts = count_values(index.snapshot[detail.name], rows, len(values))
    counts[0] = 0
    distinct = {values.plain_names[at]: values.names[at] for at in largest(counts, most, above=0)}
    found = {n: int(counts[_values_for(detail, index, n)].sum()) for n in distinct.values()}
    order: Any = str if isinstance(detail, Stars) else found.__getitem__
    return {name: found[name] for name in sorted(found, key=order, reverse=True)}


def _values_for(
    detail: Detail[Any], index: VisibleIndex, text: str
) -> NDArray[np.int64] | list[int]:
    values = index.snapshot.categories[detail.name]
    if isinstance(detail, Stars):
        wanted = detail.range_in(text)
        return [at for at, stars in enumerate(values.names) if int(stars or 0) in wanted]
    words = plain_text(text)
    return values.containing(f" {words} ") if words else [at for at in values.named(text) if at]
