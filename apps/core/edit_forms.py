"""Edit forms that keep what others changed while the form was open.

Such a form has two hidden fields: the `version` that it was opened at, and in `opened` a digest of
each value at that time. Those tell which fields its user changed.
"""

from collections.abc import Mapping
from typing import Any

from django.http import HttpRequest, QueryDict
from django.utils.http import urlencode
from xxhash import xxh3_64_hexdigest

Values = Mapping[str, Any]


def opened_with(stored: Values) -> dict[str, Any]:
    return {**stored, **noted_as_opened(stored)}


def noted_as_opened(stored: Values) -> dict[str, Any]:
    digests = {name: _digest(value) for name, value in stored.items() if name != "version"}
    return {"version": stored.get("version"), "opened": urlencode(digests)}


def with_later_edits(request: HttpRequest, stored: Values) -> dict[str, Any]:
    """Return the form's values, with the stored ones in the fields that its user left alone.

    If no field was changed on both sides, they get the stored version, and so can be saved.
    """
    values: dict[str, Any] = request.POST.dict()
    opened, is_clash = QueryDict(values.get("opened", "")), False
    for name in opened.keys() & stored.keys() & values.keys():
        if _digest(values[name]) == opened[name]:
            values[name] = stored[name]
        elif _digest(stored[name]) not in (opened[name], _digest(values[name])):
            is_clash = True
    return values | noted_as_opened(stored) if opened and not is_clash else values


def _digest(value: object) -> str:
    """A browser sends line ends as CR LF."""
    return xxh3_64_hexdigest("\n".join(str(value).strip().splitlines()).encode())
