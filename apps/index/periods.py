"""Where a photo lies on the timeline: its period, which has a heading, and its moment.

Each month has a period of each kind. A vague date lies just before the first month of its year,
and a photo with no date lies at the end of the month in which it was added.
"""

from datetime import datetime
from enum import IntEnum

from apps.files.dates import Precision, precision_of, start_of

# A moment is its month followed by this many bits, which hold any second of a month.
MONTH_BITS = 22
LAST_SLOT = (1 << MONTH_BITS) - 1


class Kind(IntEnum):
    """In their order within a month."""

    DECADE = 0
    CIRCA = 1
    YEAR = 2
    MONTH = 3
    UNDATED = 4


KINDS = len(Kind)
_VAGUE = {Precision.DECADE: Kind.DECADE, Precision.CIRCA: Kind.CIRCA, Precision.YEAR: Kind.YEAR}


def period_at(time: datetime, kind: Kind) -> int:
    return (time.year * 12 + time.month - 1) * KINDS + kind


def moment_at(time: datetime, kind: Kind) -> int:
    """Return a number of 39 bits that orders photos by period, and then by time."""
    if kind == Kind.MONTH:
        slot = kind + (time.day - 1) * 86400 + time.hour * 3600 + time.minute * 60 + time.second
    else:
        slot = LAST_SLOT if kind == Kind.UNDATED else kind
    return (time.year * 12 + time.month - 1) << MONTH_BITS | slot


def _placed(taken: str, added: datetime) -> tuple[datetime, Kind]:
    if not taken:
        return added, Kind.UNDATED
    return start_of(taken), _VAGUE.get(precision_of(taken), Kind.MONTH)


def period_of(taken: str, added: datetime) -> int:
    return period_at(*_placed(taken, added))


def moment_of(taken: str, added: datetime) -> int:
    return moment_at(*_placed(taken, added))
