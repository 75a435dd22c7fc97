"""A photo's details and history, as its pages show them."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any

from django import template
from django.utils.formats import date_format
from django.utils.translation import gettext as _
from rapidfuzz.distance import Prefix

from apps.accounts.models import Member
from apps.core.query import Filter
from apps.photos.access import Visibility
from apps.photos.fields import DETAILS, ClockTime, Detail, Stars
from apps.photos.history import changes_shown, is_partly_private
from apps.photos.models import Event
from apps.photos.writing import LABELS

register = template.Library()
register.filter(is_partly_private)


@register.filter
def with_details(values: Mapping[str, Any]) -> list[tuple[Detail[Any], Any]]:
    return [(detail, values.get(name) or detail.empty) for name, detail in DETAILS.items()]


@register.filter
def filter_for(detail: Detail[Any], value: object) -> Filter:
    return Filter(detail.name, str(value))


@register.filter
def as_moment(text: str) -> datetime:
    return datetime.fromisoformat(text)


@register.filter
def differences(event: Event, member: Member) -> list[dict[str, Any]]:
    """Return each field's `label` with what was `removed` and what was `added`."""
    found = []
    for name, sides in changes_shown(event, member).items():
        old, new = (_in_words(name, value) for value in sides)
        removed, added = [each for each in old if each not in new], [e for e in new if e not in old]
        if not (removed or added):
            removed, added = old, new  # Only the order changed.
        if name in DETAILS and (same := Prefix.similarity(*map(str, sides))) > 60:
            removed, added = ([f"…{text[same - 30 :]}"] for text in sides)
        found.append({"label": LABELS[name], "removed": removed, "added": added})
    return found


def _in_words(name: str, value: Any) -> list[str]:
    if name in ("trashed", "is_kept_copy"):
        return [_("yes") if value else _("no")]
    if not value or isinstance(value, list):
        return [" › ".join(each) if isinstance(each, list) else each for each in value or []]
    if name == "visibility":
        return [str(Visibility(value).label)]
    if isinstance(DETAILS.get(name), Stars):
        return ["★" * value]
    if isinstance(DETAILS.get(name), ClockTime):
        return [date_format(as_moment(value), "DATETIME_FORMAT")]
    return [value[:8] if name == "rendition_key" else value]
