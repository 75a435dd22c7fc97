"""Results by date: their periods, and positions among them that outlast new photos.

A position is a period's name, such as `2019-06`, or one photo's place in it, such as
`2019-06-14T102231_57`, which ends in the photo's id. The photo need not exist any more.
"""

import re
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from itertools import accumulate

from django.utils.formats import date_format
from django.utils.translation import gettext as _

from apps.index.periods import KINDS, LAST_SLOT, Kind, moment_at, period_at
from apps.search.results import Ranking

NAMES = {
    Kind.DECADE: "{year:04}s",
    Kind.CIRCA: "about-{year:04}",
    Kind.YEAR: "in-{year:04}",
    Kind.MONTH: "{year:04}-{month:02}",
    Kind.UNDATED: "added-{year:04}-{month:02}",
}
_POSITION = re.compile(
    r"(?:[a-z]+-)?(?P<year>\d{4})s?(?:-(?P<month>\d\d))?"
    r"(?P<time>-(?P<day>\d\d)(?:T(?P<hour>\d\d)(?P<minute>\d\d)(?P<second>\d\d))?)?"
    r"(?:_(?P<id>\d{1,18}))?"
)


@dataclass(frozen=True)
class Period:
    number: int
    count: int
    offset: int  # the rank of its first photo

    @property
    def kind(self) -> Kind:
        return Kind(self.number % KINDS)

    @property
    def first_day(self) -> date:
        year, month = divmod(self.number // KINDS, 12)
        return date(year, month + 1, 1)

    @property
    def name(self) -> str:
        return _name(self.first_day, self.kind)

    @property
    def label(self) -> str:
        match self.kind:
            case Kind.DECADE:
                return _("%(year)ds") % {"year": self.first_day.year}
            case Kind.CIRCA:
                return _("About %(year)d") % {"year": self.first_day.year}
            case Kind.YEAR:
                return str(self.first_day.year)
        month = date_format(self.first_day, "YEAR_MONTH_FORMAT")
        is_dated = self.kind == Kind.MONTH
        return month if is_dated else _("Undated, added in %(month)s") % {"month": month}


def periods_of(ranking: Ranking) -> list[Period]:
    numbers, counts = (each.tolist() for each in ranking.period_counts)
    return list(map(Period, numbers, counts, accumulate(counts, initial=0)))


def position_of(ranking: Ranking, row: int) -> str:
    snapshot = ranking.index.snapshot
    period = Period(int(snapshot["periods"][row]), 0, 0)
    name = period.name
    if period.kind == Kind.MONTH:
        seconds = int(snapshot["moments"][row] & LAST_SLOT) - Kind.MONTH
        name += f"{datetime.min + timedelta(seconds=seconds):-%dT%H%M%S}"
    return f"{name}_{snapshot['ids'][row]}"


def ranks_at(ranking: Ranking, position: str) -> range | None:
    """Return the ranks of the photos at a position, or None if the text is not one.

    If no photo is there, the empty range starts where one would be.
    """
    if not (found := _POSITION.fullmatch(position)):
        return None
    parts = {"month": 1, "day": 1, "hour": 0, "minute": 0, "second": 0, "year": 0}
    try:
        time = datetime(**{name: int(found[name] or parts[name]) for name in parts})  # type: ignore[arg-type]
    except ValueError:
        return None
    name = position[: found.start("time")] if found["time"] else position.partition("_")[0]
    kind = next((each for each in Kind if _name(time, each) == name), None)
    if kind is None:
        return None
    first = last = moment_at(time, kind)
    if kind == Kind.MONTH and not found["hour"]:
        last += 86400 - 1 if found["day"] else 31 * 86400
    photo = int(found["id"]) if found["id"] else None
    return ranking.ranks_between(period_at(time, kind), first, last, photo)


def _name(day: date, kind: Kind) -> str:
    return NAMES[kind].format(year=day.year, month=day.month)
