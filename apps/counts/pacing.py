"""One rate limit for all workers, kept in the database. Calls to one operator never overlap."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta

from django.utils import timezone

from apps.counts.errors import NoAnswerError, ThrottledError, UnavailableError
from apps.counts.models import Pace
from apps.counts.providers import Provider

# A worker that dies during a call holds up the others for this long.
TURN_LASTS = timedelta(minutes=2)
WORTH_WAITING = timedelta(seconds=2)
SLOW_CALL = timedelta(seconds=1)
FIRST_BACKOFF = timedelta(seconds=5)
LONGEST_BACKOFF = timedelta(hours=1)


class NotYetError(Exception):
    """The turn is too far off to wait for."""


def pace_of(provider: type[Provider]) -> Pace:
    return Pace.objects.filter(pk=provider.operator).first() or Pace(provider.operator)


def resumes_at(provider: type[Provider]) -> datetime | None:
    """Return the end of a pause that is too long for a worker to sit out."""
    free_at = pace_of(provider).free_at
    return free_at if free_at - timezone.now() > WORTH_WAITING else None


@contextmanager
def turn(provider: type[Provider]) -> Iterator[None]:
    """Wait for the right to make one call, and afterwards set when the next may follow."""
    failures = _take_turn(provider.operator)
    started, pause = timezone.now(), provider.pause
    try:
        yield
        failures = 0
    except NoAnswerError:
        failures = 0
        raise
    except UnavailableError as error:
        pause = min(FIRST_BACKOFF * 2 ** min(failures, 20), LONGEST_BACKOFF)
        if isinstance(error, ThrottledError) and error.retry_after:
            pause = max(pause, error.retry_after)
        failures += 1
        raise
    finally:
        now = timezone.now()
        if now - started > SLOW_CALL:
            pause = max(pause, provider.pause_after_slow_call)
        Pace.objects.filter(pk=provider.operator).update(free_at=now + pause, failures=failures)


def _take_turn(operator: str) -> int:
    while True:
        pace, _is_new = Pace.objects.get_or_create(pk=operator)
        wait = pace.free_at - timezone.now()
        if wait > WORTH_WAITING:
            raise NotYetError
        time.sleep(max(wait.total_seconds(), 0))
        unchanged = Pace.objects.filter(pk=operator, free_at=pace.free_at)
        if unchanged.update(free_at=timezone.now() + TURN_LASTS):
            return pace.failures
