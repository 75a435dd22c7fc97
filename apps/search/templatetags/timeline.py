from collections.abc import Iterable

from django import template

from apps.search.results import Hit, Results
from apps.search.timeline import Period, position_of

register = template.Library()


@register.filter
def position_in(hit: Hit, results: Results) -> str:
    return position_of(results, hit.row)


@register.filter
def for_scrubber(periods: Iterable[Period]) -> list[tuple[str, str, int, int]]:
    return [(each.name, each.label, each.first_day.year, each.count) for each in periods]
