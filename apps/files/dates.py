"""Dates as files, file names, spreadsheets and people spell them, each with its precision.

A date is kept as text, whose shape tells the precision: `2024-06-30T14:05:00`, `2024-06-30`,
`1954-06`, `1923`, `1890~` for circa, or `1920s`. It is a clock's time, so it has no zone.
"""

import re
from calendar import monthrange
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime, timedelta
from enum import StrEnum
from typing import NoReturn

from dateutil import parser
from django.utils.translation import gettext as _

from apps.core.errors import RefusedError

FIRST_YEAR, LAST_YEAR = 1800, 2100
DAY = 86400
# What a clock that was never set counts from, in Unix and in QuickTime.
UNSET_CLOCKS = (datetime(1970, 1, 1), datetime(1904, 1, 1))
SPREADSHEET_EPOCH = datetime(1899, 12, 30)
_YEAR_FIRST = re.compile(
    r"(\d{4})(?:[-:/.](\d\d?)(?:[-:/.](\d\d?)(?:[T ]+(\d\d?)[:.](\d\d)(?:[:.](\d\d))?)?)?|$)"
)
_YEAR_LAST = re.compile(r"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)\b")
_ABOUT = r"(?:(?:circa|about|around|approx|abt|ca|c)\.?|~) ?"
_YEARS = re.compile(
    rf"(?i)\[?(?:the )?({_ABOUT})?(1\d{{3}}|20\d\d)(?:((?<=0)['’]?s)|( ?[~?]))?\]?", re.ASCII
)
_IN_NAME = re.compile(
    r"(?i)(?<![\da-z])(?:img|vid|dsc|pxl|screenshot)?"
    r"(18\d\d|19\d\d|20\d\d)([-_.]?)(\d\d)\2(\d\d)"
    r"(?:(?:[-_ t]| at )?(\d\d|\d(?=\.))([-_.:]?)(\d\d)\6(\d\d)\d{0,3}(?:\s?([ap])m)?)?(?![\da-z])"
)
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_ONLY_LIKE_A_DATE = re.compile(
    # A photo's number at Flickr or Facebook, before a secret or a size, or at a stock agency.
    r"(?i)(?<!\d)\d{8}(?:_[\da-f]{10}(?:_[a-z])?|_[no])\.\w+$"
    r"|^(?:pexels|shutterstock|istock|adobestock|fotolia|dreamstime|depositphotos|gettyimages)"
    # A date with its year last, and then a time: 12-03-2019-10-11.
    rf"|(?<![\da-z])(?:\d\d?|{_MONTH})([-_.])(?:\d\d?|{_MONTH})\1\d{{4}}\1\d\d\1\d\d"
)
_WHOLE_YEAR = re.compile(r"(?<![-+\d.:])(?:18|19|20)\d\d(?!\d)")


class Precision(StrEnum):
    SECOND = "second"
    DAY = "day"
    MONTH = "month"
    YEAR = "year"
    CIRCA = "circa"  # about a year
    DECADE = "decade"


_BY_LENGTH = {19: Precision.SECOND, 10: Precision.DAY, 7: Precision.MONTH, 4: Precision.YEAR}
_LENGTHS = {precision: length for length, precision in _BY_LENGTH.items()}


def precision_of(date: str) -> Precision:
    return _BY_LENGTH.get(len(date)) or (Precision.DECADE if date[-1] == "s" else Precision.CIRCA)


def start_of(date: str) -> datetime:
    if len(date) >= _LENGTHS[Precision.DAY]:
        return datetime.fromisoformat(date)
    return datetime(int(date[:4]), int(date[5:] or 1), 1)


def seconds_in(date: str) -> int:
    """Return how long the period is that a date stands for. That of `1890~` is the year."""
    if (precision := precision_of(date)) in (Precision.SECOND, Precision.DAY):
        return 1 if precision is Precision.SECOND else DAY
    start = start_of(date)
    if precision is Precision.MONTH:
        return monthrange(start.year, start.month)[1] * DAY
    last = datetime(start.year + 9 * (precision is Precision.DECADE), 12, 31)
    return ((last - start).days + 1) * DAY


def date_at(moment: datetime, precision: str = Precision.SECOND) -> str:
    """Return the date of this precision that holds a moment. An offset is dropped, not applied."""
    text = moment.isoformat(timespec="seconds")
    if precision == Precision.DECADE:
        return f"{max(moment.year // 10, 1):03}0s"
    return (
        f"{text[:4]}~" if precision == Precision.CIRCA else text[: _LENGTHS[Precision(precision)]]
    )


def first_time(*texts: str) -> str:
    """Return the first of some EXIF, XMP or ISO dates that is a possible one.

    EXIF cannot say just 1923, so programs pad that there. A later text may be the unpadded date.
    """
    dates = list(filter(None, map(_clock_time, filter(None, texts))))
    return min(
        (each for each in dates if start_of(each) == start_of(dates[0])), key=len, default=""
    )


def _clock_time(text: str) -> str:
    found = _YEAR_FIRST.match(text.strip())
    if found is None or (not found[3] and found.end() < len(text.strip())):
        return ""
    year, month, day, *time = (int(part or 0) for part in found.groups())
    try:
        moment = datetime(year, month or 1, day or 1).replace(hour=time[0], minute=time[1])
        moment = moment.replace(second=time[2])
    except ValueError:
        return ""
    if not FIRST_YEAR <= year <= LAST_YEAR or (day and (moment in UNSET_CLOCKS or not month)):
        return ""
    if day:
        return date_at(moment, Precision.SECOND if found[4] else Precision.DAY)
    # IPTC writes zeros for an unknown month or day.
    return date_at(moment, Precision.MONTH if month else Precision.YEAR)


def date_in_name(filename: str) -> str:
    """Read a name such as `IMG-20190312-WA0004.jpg`, if it has one whole date, year first."""
    dates = set()
    if _ONLY_LIKE_A_DATE.search(filename):
        return ""
    for year, _mark, month, day, hour, _colon, minute, second, half in _IN_NAME.findall(filename):
        hours = int(hour) % 12 + 12 * (half.lower() == "p") if half else hour
        whole_day = f"{year}-{month}-{day}"
        date = _clock_time(f"{whole_day} {hours}:{minute}:{second}") or _clock_time(whole_day)
        if len(date) >= len(whole_day) and start_of(date) < datetime.now() + timedelta(days=2):
            dates.add(date)
    return dates.pop() if len(dates) == 1 else ""


def typed_date(text: str) -> str:
    """Read a date that a person or a program gives, or refuse it."""
    if re.match(r"\d{4}-\d\d-\d\d[T ]", text):
        with suppress(ValueError):
            return date_at(datetime.fromisoformat(text))
    column = DateColumn([text])
    # Only a spreadsheet counts days. Typed, such a number is a slip.
    return _refuse(text) if re.fullmatch(r"\d{5}", text) else column.read(text)


class DateColumn:
    """The dates of one column. Whether 01/02/2024 is in January is learnt from the others."""

    def __init__(self, cells: Iterable[str]) -> None:
        dates = list(filter(None, map(_YEAR_LAST.match, cells)))
        day_first = any(int(date[1]) > 12 or date[2] == "." for date in dates)
        month_first = any(int(date[3]) > 12 for date in dates)
        self.is_day_first = day_first if day_first != month_first else None

    def read(self, cell: str) -> str:
        if not cell.strip("0:-/. T") or cell.lower() in ("n/a", "na", "unknown", "null", "none"):
            return ""
        if years := _YEARS.fullmatch(cell):
            return years[2] + ("s" if years[3] else "~" if years[1] or years[4] else "")
        if re.fullmatch(r"\d{5}([.,]\d+)?", cell):
            seconds = round(float(cell.replace(",", ".")) * DAY)
            precision = Precision.DAY if cell.isdecimal() else Precision.SECOND
            return date_at(SPREADSHEET_EPOCH + timedelta(seconds=seconds), precision)
        if re.fullmatch(r"\d{4}-\d\d-\d\d", cell):
            with suppress(ValueError):
                return date_at(datetime.fromisoformat(cell), Precision.DAY)
        if _YEAR_FIRST.match(cell) and not re.search("(?i)[ap]m", cell):
            return _clock_time(cell) or _refuse(cell)
        date = _YEAR_LAST.match(cell)
        if date and self.is_day_first is None and int(date[1]) != int(date[3]):
            message = _("In the date “%s” the day could come first or second. Write 2024-06-30.")
            raise RefusedError(message % cell)
        return _in_any_form(cell, day_first=bool(date and self.is_day_first))


def _in_any_form(text: str, day_first: bool) -> str:
    """What the text leaves out shows where two readings with other defaults differ."""
    try:
        moment, other = (
            parser.parse(text, default=unset, dayfirst=day_first, ignoretz=True)
            for unset in (datetime(4, 1, 1), datetime(4, 3, 2, 1))
        )
    except (ValueError, OverflowError, ArithmeticError):
        _refuse(text)
    parts = {Precision.YEAR: "month", Precision.MONTH: "day", Precision.DAY: "hour"}
    unsaid = (key for key, part in parts.items() if getattr(moment, part) != getattr(other, part))
    if moment.year > datetime.now().year and str(moment.year) not in text:
        moment = moment.replace(year=moment.year - 100)  # No photo is taken in the future.
    # The parser takes `12-15 June 1954` for 19:54 on a day in 2012, and guesses at `120654`.
    years = _WHOLE_YEAR.findall(text)
    is_misread = (years and str(moment.year) not in years) or re.fullmatch(r"\d{6}", text)
    if is_misread or not FIRST_YEAR <= moment.year <= LAST_YEAR:
        _refuse(text)
    return date_at(moment, next(unsaid, Precision.SECOND))


def _refuse(text: str) -> NoReturn:
    message = _("“%(text)s” is not a date. Write 2024-06-30, June 1954, 1923, c. 1890 or 1920s.")
    raise RefusedError(message % {"text": text[:40]})
