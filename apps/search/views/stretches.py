"""Which part of the results an address asks for.

`page` is a number or, on a timeline, a position. The script that scrolls a timeline adds `stretch`,
to get only the photos `before`, `after` or `at` it.
"""

from dataclasses import dataclass
from itertools import groupby
from typing import Any

from django.core.paginator import Page, Paginator
from django.http import HttpRequest

from apps.search import timeline
from apps.search.results import Hit, Results
from apps.search.timeline import Period
from apps.search.views import windows


@dataclass(frozen=True)
class Block:
    """Photos of one period that are drawn together."""

    period: Period
    first_number: int
    hits: list[Hit]

    @property
    def is_cut_short(self) -> bool:
        return self.first_number + len(self.hits) <= self.period.offset + self.period.count


def stretch_of(request: HttpRequest, results: Results, size: int) -> dict[str, Any]:
    """Return what the templates need to draw it."""
    paginator, asked = Paginator(results, size), request.GET.get("page", "")
    ranks = timeline.ranks_at(results, asked) if results.is_timeline else None
    side, opens_at = request.GET.get("stretch"), None
    if ranks is not None and side in ("before", "after"):
        start = ranks.stop if side == "after" else max(ranks.start - size, 0)
        page = Page(results[start : start + size if side == "after" else ranks.start], 1, paginator)
    else:
        opens_at = None if ranks is None else min(ranks.start, len(results) - 1)
        page = paginator.get_page(asked if opens_at is None else opens_at // size + 1)
        start = (page.number - 1) * size
    windows.remember(request, request.path, results, max(start - 1, 0), start + size + 1)
    if not results.is_timeline:
        return {"page": page}
    periods = {period.number: period for period in timeline.periods_of(results)}
    blocks, rank, column = [], start, results.index.snapshot["periods"]
    for number, hits in groupby(page.object_list, lambda hit: int(column[hit.row])):
        blocks.append(Block(periods[number], rank + 1, list(hits)))
        rank += len(blocks[-1].hits)
    return {
        "page": page,
        "periods": periods.values(),
        "blocks": blocks,
        "opens_at": opens_at,
        "has_earlier": start > 0,
        "has_later": start + size < len(results) or side == "before",
    }
