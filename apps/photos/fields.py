"""The kinds of detail that describe a photo.

A detail is declared once, on `Photo`. Validation, REST, the pages, manifests, XMP, the index,
filters, facets, export and history all read that declaration from `DETAILS`.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import KW_ONLY, dataclass, field
from datetime import datetime
from typing import TYPE_CHECKING, Any, ClassVar, Generic, TypeVar

from django.db import models
from django.utils.functional import Promise
from django.utils.translation import gettext as _

from apps.accounts.models import Viewer
from apps.core.errors import RefusedError
from apps.core.text import clean_line, clean_text
from apps.files.metadata import BEST_RATING
from apps.photos import access

Value = TypeVar("Value")

DETAILS: dict[str, "Detail[Any]"] = {}


@dataclass
class Detail(Generic[Value]):
    label: str | Promise
    _: KW_ONLY
    headings: Sequence[str] = ()  # other headings that its column may have in a manifest
    # Its XMP properties, each with its container: "Alt", "Seq", or "" for plain text.
    xmp: Mapping[str, str] = field(default_factory=dict)
    has_filter: bool = False  # the filter has the detail's name
    facet: str = ""  # its key under `facets` in REST, if it has one
    seen_by: Callable[[Viewer], access.Reach] = access.seeing
    name: str = field(init=False)

    # Tells the serializers and the templates in photos/details/ how to take it and show it.
    kind: ClassVar[str]
    empty: ClassVar[Any] = ""

    def contribute_to_class(self, model: type[models.Model], name: str) -> None:
        self.name, DETAILS[name] = name, self
        self.column().contribute_to_class(model, name)

    def column(self) -> models.Field:
        raise NotImplementedError

    def clean(self, value: Any) -> Value:
        """Return a value as it is stored, or refuse it."""
        raise NotImplementedError

    def fit(self, value: Any) -> Value:
        """Return what a file says as it is stored. A file is never refused for its details."""
        return value

    def in_json(self, value: Value) -> Any:
        return value

    if TYPE_CHECKING:

        def __get__(self, photo: object, model: object) -> Value: ...


@dataclass
class Text(Detail[str]):
    """One line. Its filter finds a phrase anywhere in it, whatever the case and accents."""

    max_length: int
    is_searched: bool = field(default=False, kw_only=True)  # by bare words

    kind = "text"

    def __post_init__(self) -> None:
        if self.is_searched and self.seen_by is not access.seeing:
            raise ValueError("Bare words search the same texts for every viewer.")

    def column(self) -> models.Field:
        return models.CharField(max_length=self.max_length, blank=True)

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


class ClockTime(Detail[str]):
    """A camera's clock as ISO text. It has no time zone, and a DateTimeField would impose one."""

    kind = "time"

    def column(self) -> models.Field:
        return models.CharField(max_length=19, blank=True)

    def clean(self, value: datetime | None) -> str:
        return value.replace(tzinfo=None).isoformat(timespec="seconds") if value else ""

    def in_json(self, value: str) -> str | None:
        return value or None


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


def clean_details(values: Mapping[str, Any]) -> dict[str, Any]:
    return {name: DETAILS[name].clean(value) for name, value in values.items()}
