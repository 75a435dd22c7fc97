"""The kinds of detail that describe a photo.

A detail is declared once, on `Photo`. Validation, REST, the pages, manifests, XMP, the index,
filters, facets, export and history all read that declaration from `DETAILS`.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import KW_ONLY, dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar, Generic, TypeVar

from django.db import models
from django.utils.formats import date_format
from django.utils.functional import Promise
from django.utils.translation import gettext as _

from apps.accounts.models import Viewer
from apps.core.errors import RefusedError
from apps.core.text import clean_line, clean_text
from apps.files import dates
from apps.files.cameras import exposure_of, settings_in
from apps.files.dates import Precision
from apps.files.metadata import BEST_RATING, people_of
from apps.photos import access

Value = TypeVar("Value")

DETAILS: dict[str, "Detail[Any]"] = {}
# The photos whose details a viewer gets, by the name of each detail that not all get.
Reaches = Mapping[str, access.Reach]


@dataclass
class Detail(Generic[Value]):
    label: str | Promise
    _: KW_ONLY
    headings: Sequence[str] = ()  # other headings that its column may have in a manifest
    # Its XMP properties, each with its container: "Alt", "Seq", "Bag", or "" for plain text.
    xmp: Mapping[str, str] = field(default_factory=dict)
    has_filter: bool = False
    filter_name: str = ""  # if it is not the detail's own
    facet: str = ""  # its key under `facets` in REST, if it has one
    seen_by: Callable[[Viewer], access.Reach] = access.seeing
    name: str = field(init=False)

    # Tells the serializers and the templates in photos/details/ how to take it and show it.
    kind: ClassVar[str]
    empty: ClassVar[Any] = ""

    def contribute_to_class(self, model: type[models.Model], name: str) -> None:
        self.name, DETAILS[name] = name, self
        self.filter_name = self.filter_name or name
        self.column().contribute_to_class(model, name)

    def column(self) -> models.Field:
        raise NotImplementedError

    def clean(self, value: Any) -> Value:
        """Return a value as it is stored, or refuse it."""
        raise NotImplementedError

    def fit(self, value: Any) -> Value:
        """Return what a file says as it is stored. A file is never refused for its details."""
        return value

    def joined(self, own: Value, other: Value) -> Value:
        """Return what a photo has once it gains from another file or copy of itself."""
        return own or other

    def in_json(self, value: Value) -> Any:
        return value

    def in_words(self, value: Value) -> str:
        return str(value or "")

    def as_typed(self, value: Value) -> Value:
        """Return what a form or a manifest holds, which `clean` takes back."""
        return value

    def in_xmp(self, value: Value) -> dict[str, str]:
        return dict.fromkeys(self.xmp, str(value or ""))

    def parts(self, text: str) -> list[str]:
        """Split what `in_words` gives into the things that a facet counts one by one."""
        return [text]

    if TYPE_CHECKING:

        def __get__(self, photo: object, model: object) -> Value: ...


@dataclass
class Text(Detail[str]):
    """One line. Its filter finds a phrase anywhere in it, whatever the case and accents."""

    max_length: int
    is_searched: bool = field(default=False, kw_only=True)  # by bare words

    kind = "text"

    def __post_init__(self) -> None:
        if self.is_searched and self.seen_by is not access.seeing and not self.has_filter:
            raise ValueError("Bare words search a detail that not all may see through its filter.")

    def column(self) -> models.Field:
        return models.CharField(max_length=self.max_length, blank=True, db_default="", default="")

    def tidy(self, text: str) -> str:
        return clean_line(text)

    def clean(self, value: str) -> str:
        if len(text := self.tidy(value)) > self.max_length:
            message = _("%(field)s: that is longer than %(most)d characters.")
            raise RefusedError(message % {"field": self.label, "most": self.max_length})
        return text

    def fit(self, value: str) -> str:
        return self.tidy(value)[: self.max_length]


class Paragraphs(Text):
    kind = "paragraphs"

    def column(self) -> models.Field:
        return models.TextField(blank=True)

    def tidy(self, text: str) -> str:
        return clean_text("\n".join(text.splitlines()))


class People(Text):
    kind = "people"

    def column(self) -> models.Field:
        return models.TextField(blank=True, db_default="", default="")

    def tidy(self, text: str | list[str]) -> str:
        names = text if isinstance(text, list) else re.split("[;\n]", text)
        return people_of(map(clean_line, names))

    def fit(self, value: str) -> str:
        text = self.tidy(value)
        return text if len(text) <= self.max_length else text[: self.max_length].rpartition(";")[0]

    def joined(self, own: str, other: str) -> str:
        return self.fit(f"{own};{other}")

    def in_json(self, value: str) -> list[str]:
        return self.parts(value)

    def parts(self, text: str) -> list[str]:
        return text.split("; ") if text else []


class Exposure(Text):
    """Settings such as `1/250 s, f/8, ISO 400`. Each is found whole, so f/2 is not f/2.8."""

    def parts(self, text: str) -> list[str]:
        return text.split(", ")

    def in_xmp(self, value: str) -> dict[str, str]:
        settings = settings_in(value)
        typed = "" if exposure_of(*settings) == value else value
        return dict(zip(self.xmp, settings, strict=True)) | {"tagsite:Exposure": typed}


class Folder(Text):
    """A path with `/` between its levels. It never starts at the root of the server's disk."""

    kind = "folder"

    def tidy(self, text: str) -> str:
        return "/".join(filter(None, map(clean_line, text.split("/"))))

    def fit(self, value: str) -> str:
        return super().fit(value).rstrip("/ ")


class ClockTime(Detail[str]):
    """A date with its precision, as `files.dates` keeps it. A DateTimeField would impose a zone."""

    kind = "time"

    def column(self) -> models.Field:
        return models.CharField(max_length=19, blank=True)

    def clean(self, value: str | None) -> str:
        return dates.typed_date(clean_line(value or ""))

    def revised(self, stored: str, typed: str, precision: str | None) -> str:
        """Combine a date with a precision that was sent beside it, or left out.

        A program sends back what it read: the date's first second, and perhaps the old precision.
        """
        if not typed:
            return ""
        start = dates.start_of(typed)
        is_exact = dates.precision_of(typed) is Precision.SECOND
        if not precision:
            return stored if is_exact and self.in_json(stored) == typed else typed
        date = dates.date_at(start, precision)
        is_sharper = dates.seconds_in(date) < dates.seconds_in(typed)
        is_left_over = stored and dates.precision_of(stored) == precision
        says_otherwise = dates.seconds_in(typed) > dates.DAY or dates.start_of(date) != start
        return typed if is_sharper or (is_left_over and says_otherwise) else date

    def in_json(self, value: str) -> str | None:
        return dates.start_of(value).isoformat() if value else None

    def in_words(self, value: str) -> str:
        if not value:
            return ""
        match dates.precision_of(value):
            case Precision.CIRCA:
                return _("c. %(year)s") % {"year": value[:4]}
            case Precision.YEAR | Precision.DECADE:
                return value
            case Precision.MONTH:
                return date_format(dates.start_of(value), "YEAR_MONTH_FORMAT")
        has_time = value[10:] not in ("", "T00:00:00")
        return date_format(dates.start_of(value), "DATETIME_FORMAT" if has_time else "DATE_FORMAT")

    def as_typed(self, value: str) -> str:
        return f"c. {value[:4]}" if value.endswith("~") else value

    def in_xmp(self, value: str) -> dict[str, str]:
        """XMP has years and months, but no circa and no decades."""
        plain = value.rstrip("~s")
        return super().in_xmp(plain) | {"tagsite:Taken": value if plain != value else ""}


class Stars(Detail[int]):
    """A rating, where 0 is none. Its filter takes a number or a range."""

    kind = "stars"
    empty = 0

    def column(self) -> models.Field:
        return models.PositiveSmallIntegerField(db_default=0, default=0)

    def clean(self, value: int | str | None) -> int:
        """A spreadsheet may write the rating as 4,0 or as stars."""
        text = str(value or 0)
        with suppress(ValueError):
            if (number := float(text.replace(",", "."))) in range(BEST_RATING + 1):
                return int(number)
        if isinstance(value, int) or text.lower().strip("★☆*") not in ("", "-", "-1", "n/a", "nan"):
            message = _("The rating “%(text)s” is not a number from 0 to %(most)d.")
            raise RefusedError(message % {"text": text[:40], "most": BEST_RATING})
        return self.clean(text.count("★") + text.count("*"))

    def range_in(self, text: str) -> range:
        found = re.fullmatch(r"([0-5]?)(\.\.|\+)?([0-5]?)", text)
        if not found or not (found[1] or found[3]) or (found[3] and not found[2]):
            message = _("“%(text)s” is not a rating. Write 5, 4.. or 1..3, or 0 for none.")
            raise RefusedError(message % {"text": text})
        last = int(found[3] or BEST_RATING) if found[2] else int(found[1])
        least, most = sorted([int(found[1] or 1), last])
        return range(least, most + 1)


def clean_details(
    values: Mapping[str, Any], stored: Mapping[str, Any] | None = None, *, is_typed: bool = False
) -> dict[str, Any]:
    """Return the details that someone sends as they are stored, or refuse them.

    `stored` has the photo's own, so that what was read and is sent back changes nothing. A form
    never shows the place near the coordinates, so there it `is_typed` and is no such echo.
    """
    cleaned = {n: DETAILS[n].clean(value) for n, value in values.items() if n != "taken_precision"}
    stored, taken, place = stored or {}, DETAILS["taken"], DETAILS["place"]
    assert isinstance(taken, ClockTime)
    if "taken" in values or values.get("taken_precision"):
        date = stored.get("taken", "")
        typed = cleaned.get("taken", taken.in_json(date) or "")
        cleaned["taken"] = taken.revised(date, typed, values.get("taken_precision"))
    # Were a place that comes from the coordinates stored as written, more people would see it.
    shown = place.in_words(stored.get("place", ""))
    if not (shown or is_typed):
        shown = DETAILS["coordinates"].in_words(stored.get("coordinates", ""))
    if shown and place.in_words(cleaned.get("place", "")) == shown:
        cleaned["place"] = stored["place"]
    return cleaned


def reaches_of(viewer: Viewer) -> Reaches:
    """Some rules ask the database, so ask this once for many photos."""
    rules = {detail.seen_by for detail in DETAILS.values()} - {access.seeing}
    reaches = {rule: rule(viewer) for rule in rules}
    return {n: reaches[each.seen_by] for n, each in DETAILS.items() if each.seen_by in reaches}
