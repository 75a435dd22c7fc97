"""Reading the time on a camera's clock, as files and spreadsheets spell it."""

import re
from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import NoReturn

from dateutil import parser
from django.utils.translation import gettext as _

from apps.core.errors import RefusedError

FIRST_YEAR, LAST_YEAR = 1800, 2100
# What a clock that was never set counts from, in Unix and in QuickTime.
UNSET_CLOCKS = (datetime(1970, 1, 1), datetime(1904, 1, 1))
SPREADSHEET_EPOCH = datetime(1899, 12, 30)
_YEAR_FIRST = re.compile(
    r"(\d{4})(?:[-:/.](\d\d?)(?:[-:/.](\d\d?)(?:[T ]+(\d\d?)[:.](\d\d)(?:[:.](\d\d))?)?)?|$)"
)
_YEAR_LAST = re.compile(r"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)\b")


def clock_time(text: str) -> datetime | None:
    """Read an EXIF, XMP or ISO time and drop its offset. An impossible one is unknown."""
    found = _YEAR_FIRST.match(text.strip())
    if found is None:
        return None
    year, month, day, hour, minute, second = found.groups()
    try:
        moment = datetime(int(year), int(month or 1), int(day or 1))
        hours, minutes, seconds = (int(part or 0) for part in (hour, minute, second))
        moment = moment.replace(hour=hours, minute=minutes, second=seconds)
    except ValueError:
        return None
    return moment if FIRST_YEAR <= moment.year <= LAST_YEAR and moment not in UNSET_CLOCKS else None


class DateColumn:
    """The dates of one column. Whether 01/02/2024 is in January is learnt from the others."""

    def __init__(self, cells: Iterable[str]) -> None:
        dates = list(filter(None, map(_YEAR_LAST.match, cells)))
        day_first = any(int(date[1]) > 12 or date[2] == "." for date in dates)
        month_first = any(int(date[3]) > 12 for date in dates)
        self.is_day_first = day_first if day_first != month_first else None

    def read(self, cell: str) -> datetime | None:
        if not cell.strip("0:-/. T") or cell.lower() in ("n/a", "na", "unknown", "null", "none"):
            return None
        if re.fullmatch(r"\d{5}([.,]\d+)?", cell):
            seconds = round(float(cell.replace(",", ".")) * 86400)
            return SPREADSHEET_EPOCH + timedelta(seconds=seconds)
        if _YEAR_FIRST.match(cell) and not re.search("(?i)[ap]m", cell):
            return clock_time(cell) or self._refuse(cell)
        date = _YEAR_LAST.match(cell)
        if date and self.is_day_first is None and int(date[1]) != int(date[3]):
            message = _("In the date “%s” the day could come first or second. Write 2024-06-30.")
            raise RefusedError(message % cell)
        try:
            day_first = bool(date and self.is_day_first)
            unset = datetime(4, 1, 1)
            moment = parser.parse(cell, default=unset, dayfirst=day_first, ignoretz=True)
        except (ValueError, OverflowError):
            self._refuse(cell)
        if moment.year > datetime.now().year and str(moment.year) not in cell:
            moment = moment.replace(year=moment.year - 100)  # No photo is taken in the future.
        return moment if FIRST_YEAR <= moment.year <= LAST_YEAR else self._refuse(cell)

    def _refuse(self, cell: str) -> NoReturn:
        raise RefusedError(_("“%(cell)s” is not a date. Write 2024-06-30.") % {"cell": cell[:40]})
