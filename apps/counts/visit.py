"""A worker's short spell with one source. Every call to a service passes its checks."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone

from apps.counts import pacing
from apps.counts.errors import ServiceError, SetupError
from apps.counts.models import Source, shareable_tags
from apps.counts.providers.base import Options

# The sources share one worker, so they take turns.
VISIT_SECONDS = 10
# A question that the service fails on this often in a row is set aside, to let the rest through.
TRIES_IN_A_ROW = 3


class VisitOverError(Exception):
    """The time or the budget is used up, or an admin changed the settings."""


class WithheldError(Exception):
    """A tag is now only on private photos, or on none."""


class Visit:
    def __init__(self, source: Source) -> None:
        # Here, so that only the process that fetches loads an HTTP client.
        from apps.counts.web import Web

        self.source = source
        self.web = Web(source.contact)
        self.provider = source.provider(self.web, Options(source.language, source.key))
        self._ends = time.monotonic() + VISIT_SECONDS

    def close(self) -> None:
        self.web.close()

    def row(self) -> QuerySet[Source]:
        """The source's row, unless its settings changed since the visit began."""
        settings = ("name", "is_on", "contact", "language", "key", "daily_budget")
        return Source.objects.filter(**{name: getattr(self.source, name) for name in settings})

    def note(self, **fields: Any) -> None:
        for name, value in fields.items():
            setattr(self.source, name, value)
        self.row().update(**fields)

    @contextmanager
    def call(
        self, *tags: str, is_budgeted: bool = True, is_download: bool = False
    ) -> Iterator[None]:
        """Surround one call that names these tags."""
        if time.monotonic() > self._ends:
            raise VisitOverError
        with pacing.turn(self.source.provider):
            # After the wait, so that a switch or a photo changed a moment ago is respected.
            current = self.row().defer("tags").first()
            if current is None or not (current.may_count if is_budgeted else current.may_call):
                raise VisitOverError
            if shareable_tags().filter(key__in=tags).count() < len(tags):
                raise WithheldError
            if is_budgeted:
                self.note(budget_day=timezone.localdate(), budget_spent=current.calls_today + 1)
            if is_download:  # One picture that fails says nothing about the service.
                yield
                return
            try:
                yield
            except ServiceError as error:
                self.note(error=str(error), is_stopped=isinstance(error, SetupError))
                raise
            if current.error:
                self.note(error="")

    def keeps_failing(self) -> bool:
        return pacing.pace_of(self.source.provider).failures >= TRIES_IN_A_ROW
