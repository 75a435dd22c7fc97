from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import TYPE_CHECKING, Any, ClassVar

from django.conf import settings
from django.utils.functional import Promise
from django.utils.translation import gettext as _

from apps.counts.errors import NoAnswerError, SetupError

if TYPE_CHECKING:
    from apps.counts.web import Reply, Web


@dataclass(frozen=True)
class Listed:
    """A picture that a service offers, with the credit that its licence asks for."""

    identifier: str
    address: str
    page: str
    author: str
    licence: str


@dataclass(frozen=True)
class Options:
    language: str
    key: str


class Provider(ABC):
    """One outside service. Each method makes one call, and raises a `ServiceError` if it fails."""

    do_not_call_in_templates = True

    name: ClassVar[str]
    label: ClassVar[str]
    description: ClassVar[str | Promise]
    notice: ClassVar[str] = ""  # wording that the service's terms require
    # Which of `language`, `key` and `total` the admin sets.
    asks_for: ClassVar[tuple[str, ...]] = ()
    # Services with one operator share one rate limit.
    operator: ClassVar[str]
    pause: ClassVar[timedelta]
    pause_after_slow_call: ClassVar[timedelta]
    counts_last: ClassVar[timedelta]
    has_pictures: ClassVar[bool] = False
    pictures_last: ClassVar[timedelta | None] = None

    def __init__(self, web: "Web", options: Options) -> None:
        self.web, self.options = web, options

    @abstractmethod
    def term(self, tag: str) -> str:
        """Return a tag as the service is asked for it, or nothing if it cannot be."""

    @abstractmethod
    def count(self, terms: Sequence[str]) -> int:
        """Return how many pages hold all of the terms."""

    def total(self) -> int:
        """Return N, unless the admin is asked for it."""
        raise NotImplementedError

    def pictures(self, term: str, page: int) -> list[Listed]:
        """Return one page of pictures, the best first. Pages start at 0."""
        raise NotImplementedError

    def download(self, address: str) -> bytes:
        hosts = settings.COUNT_SERVICES[self.name]["pictures"]
        return self.web.get(address, within=hosts).body

    def call(self, **query: Any) -> "Reply":
        address = settings.COUNT_SERVICES[self.name]["address"]
        if address == "off":
            raise SetupError(_("The site's operator has ruled this service out."))
        address = address.replace("{language}", self.options.language)
        return self.web.get(address, within=[address], query=query)


def dig(document: Any, *path: str | int) -> Any:
    """Follow a path into a reply, giving None where its shape is not as expected."""
    try:
        for step in path:
            document = document[step]
    except (LookupError, TypeError):
        return None
    return document


def as_count(value: Any) -> int:
    digits = str(value)
    if not digits.isdecimal() or len(digits) > 18:
        raise NoAnswerError(_("The service's reply held no count."))
    return int(digits)
