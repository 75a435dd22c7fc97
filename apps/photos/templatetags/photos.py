"""A photo's details and history, as its pages show them."""

from collections.abc import Mapping
from itertools import accumulate
from typing import Any

from django import template
from django.utils.translation import gettext as _
from rapidfuzz.distance import Prefix

from apps.accounts.models import Member
from apps.core.query import Filter
from apps.photos.access import Visibility
from apps.photos.fields import DETAILS, ClockTime, Detail, Folder, Stars
from apps.photos.history import changes_shown, is_partly_private
from apps.photos.models import Event
from apps.photos.place_fields import Place, Position
from apps.photos.writing import LABELS

register = template.Library()
register.filter(is_partly_private)


@register.filter
def with_details(values: Mapping[str, Any]) -> list[tuple[Detail[Any], Any]]:
    return [(detail, values.get(name) or detail.empty) for name, detail in DETAILS.items()]


@register.filter
def in_words(detail: Detail[Any], value: Any) -> str:
    return detail.in_words(value)


@register.filter
def as_typed(detail: Detail[Any], value: Any) -> Any:
    return detail.as_typed(value)


@register.filter
def links_for(detail: Detail[Any], value: Any) -> list[tuple[str, Filter]]:
    """Return each part of a value, with the filter that finds the photos that share it."""
    text = detail.in_words(value)
    if isinstance(detail, ClockTime):
        return [(text, Filter("date", value[:10].rstrip("~")))]
    if isinstance(detail, Folder):
        levels = text.split("/")
        paths = accumulate(f"/{level}" for level in levels)
        return [(level, Filter("folder", path)) for level, path in zip(levels, paths, strict=True)]
    detail = DETAILS["place"] if isinstance(detail, Position) else detail
    return [(part, Filter(detail.filter_name, part)) for part in detail.parts(text)]


@register.filter
def differences(event: Event, member: Member) -> list[dict[str, Any]]:
    """Return each field's `label` with what was `removed` and what was `added`."""
    found = []
    for name, sides in changes_shown(event, member).items():
        old, new = (_in_words(name, value) for value in sides)
        removed, added = [each for each in old if each not in new], [e for e in new if e not in old]
        if not (removed or added):
            removed, added = old, new  # Only the order changed.
        if (
            name in DETAILS
            and len(removed) == len(added) == 1
            and (same := Prefix.similarity(*removed, *added)) > 60
        ):
            removed, added = ([f"…{text[same - 30 :]}"] for text in (*removed, *added))
        found.append({"label": LABELS[name], "removed": removed, "added": added})
    return found


def _in_words(name: str, value: Any) -> list[str]:
    if name in ("trashed", "is_kept_copy", "is_missing"):
        return [_("yes") if value else _("no")]
    if not value or isinstance(value, list):
        return [" › ".join(each) if isinstance(each, list) else each for each in value or []]
    if name == "visibility":
        return [str(Visibility(value).label)]
    if isinstance(DETAILS.get(name), Stars):
        return ["★" * value]
    if isinstance(DETAILS.get(name), ClockTime | Place):
        return [DETAILS[name].in_words(value)]
    if name == "people":
        return DETAILS[name].parts(value)
    return [value[:8] if name == "rendition_key" else value]
