"""The `name:value` clauses. All are literal."""

import re
from calendar import monthrange
from collections.abc import Callable
from datetime import datetime
from functools import partial

from django.utils.translation import gettext as _

from apps.accounts.models import Member
from apps.core.errors import RefusedError
from apps.core.query import Filter
from apps.files.dates import DAY
from apps.imports.models import Import
from apps.imports.selectors import photos_of
from apps.index.batch import seconds_of
from apps.index.visible import VisibleIndex
from apps.photos import access
from apps.photos.fields import DETAILS
from apps.search.details import match_detail
from apps.search.maps import match_box
from apps.search.matches import Match, literal
from tagsite.methods.arrays import Mask

END_OF_TIME = seconds_of(datetime.max)


def match_filter(index: VisibleIndex, clause: Filter) -> Match:
    if clause.name not in FILTERS:
        raise RefusedError(
            _("There is no filter “%(name)s:”. Use %(known)s, or put the text in quotes.")
            % {"name": clause.name, "known": ", ".join(f"{name}:" for name in FILTERS)}
        )
    return FILTERS[clause.name](index, clause.value)


def tagged(index: VisibleIndex, name: str) -> Match:
    tags = index.tags_named(name)
    reason = _("tagged %(tag)s") % {"tag": index.names[tags[0]]} if tags else ""
    return literal(index.carrying(tags), reason, tags)


def _owned_by(index: VisibleIndex, name: str) -> Match:
    ids = list(Member.objects.filter(key=Member.username_key(name)).values_list("pk", flat=True))
    found = index.snapshot["owners"] == (ids[0] if ids else -1)
    return literal(index.visible & found, _("added by %(name)s") % {"name": name})


def _brought_by(index: VisibleIndex, number: str) -> Match:
    """An import's report is its owner's alone, so for anyone else this finds nothing."""
    if not (number.isdecimal() and len(number) < 19):
        raise RefusedError(_("After import: write the number of one of your imports."))
    record = Import.objects.filter(pk=int(number), owner__pk=index.viewer.pk or -1).first()
    rows = index.snapshot.rows_of(list(photos_of(record)) if record else [])
    return literal(index.mask_of(rows), _("from import %(number)s") % {"number": number})


def _in_state(index: VisibleIndex, state: str) -> Match:
    if state.lower() not in STATES:
        message = _("“is:%(state)s” is unknown. After is: write one of %(known)s.")
        raise RefusedError(message % {"state": state, "known": ", ".join(STATES)})
    return literal(index.visible & STATES[state.lower()](index), f"is:{state.lower()}")


def _has_visibility(visibility: str) -> Callable[[VisibleIndex], Mask]:
    return lambda index: index.snapshot["visibility"] == access.width(visibility)


def _taken_during(index: VisibleIndex, text: str) -> Match:
    first, dots, last = text.partition("..")
    start = _period(first)[0] if first else 0
    stop = _period(last or first)[1] if last or not dots else END_OF_TIME
    if start >= stop:
        raise RefusedError(_("The period “%(text)s” ends before it starts.") % {"text": text})
    return _taken_between(index, start, stop, _("taken in %(period)s") % {"period": text})


def _taken_before(index: VisibleIndex, text: str) -> Match:
    reason = _("taken before %(period)s") % {"period": text}
    return _taken_between(index, 0, _period(text)[0], reason)


def _taken_after(index: VisibleIndex, text: str) -> Match:
    reason = _("taken after %(period)s") % {"period": text}
    return _taken_between(index, _period(text)[1], END_OF_TIME, reason)


def _taken_between(index: VisibleIndex, start: int, stop: int, reason: str) -> Match:
    """A vague date is in a period only if all of it is."""
    starts, spans = index.snapshot["dates"], index.snapshot["spans"]
    return literal(
        index.visible & (spans > 0) & (starts >= start) & (starts + spans <= stop), reason
    )


def _period(text: str) -> tuple[int, int]:
    """Return the first second of a decade, year, month or day, and the first second after it."""
    if re.fullmatch(r"[12]\d\d0s", text):
        return _period(text[:4])[0], _period(f"{text[:3]}9")[1]
    try:
        if not re.fullmatch(r"\d{4}([-/]\d\d?){0,2}", text):
            raise ValueError(text)
        year, month, day, *_rest = [*map(int, re.split("[-/]", text)), None, None]
        assert year is not None
        first = datetime(year, 1 if month is None else month, 1 if day is None else day)
        last = datetime(year, month or 12, day or monthrange(year, month or 12)[1])
    except ValueError as error:
        message = _("“%(text)s” is not a date. Write 2024, 2024-06, 2024-06-30 or 1920s.")
        raise RefusedError(message % {"text": text}) from error
    return seconds_of(first), seconds_of(last) + DAY


STATES: dict[str, Callable[[VisibleIndex], Mask]] = {
    "untagged": lambda index: ~index.snapshot.is_tagged,
    "undated": lambda index: index.snapshot["years"] == 0,
    "video": lambda index: index.snapshot["videos"],
    "missing": lambda index: index.snapshot["missing"],
    "mine": lambda index: index.snapshot["owners"] == (index.viewer.pk or -1),
    **{visibility: _has_visibility(visibility) for visibility in access.Visibility.values},
}
FILTERS: dict[str, Callable[[VisibleIndex, str], Match]] = {
    "tag": tagged,
    "owner": _owned_by,
    "import": _brought_by,
    "is": _in_state,
    **{
        each.filter_name: partial(match_detail, each)
        for each in DETAILS.values()
        if each.has_filter
    },
    "box": match_box,
    "year": _taken_during,
    "date": _taken_during,
    "before": _taken_before,
    "after": _taken_after,
}
