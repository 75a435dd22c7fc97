"""Declaring background work. An app's `tasks` module does it, and is found on first use."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from enum import StrEnum
from typing import Any, cast

from django.utils.functional import Promise, SimpleLazyObject
from django.utils.module_loading import autodiscover_modules


class Queue(StrEnum):
    """Each queue can have workers of its own, so that one kind of work cannot starve another."""

    INDEX = "index"  # short runs that keep search and similar cases fresh
    PICTURES = "pictures"  # whatever needs the picture model in memory
    BULK = "bulk"  # imports, exports and edits of many photos
    TRAINING = "training"
    FETCHING = "fetching"  # calls to outside services
    VIDEO = "video"  # converting videos, which can take days and gives way to all else


@dataclass(frozen=True)
class Task:
    name: str
    label: str | Promise
    queue: Queue
    run: Callable[..., None]
    is_due: Callable[[], bool] | None
    every: timedelta | None
    on_failure: Callable[..., None] | None


_declared: dict[str, Task] = {}


def discover() -> dict[str, Task]:
    """A process that lives long calls this as it starts, so that no request or job waits."""
    autodiscover_modules("tasks")
    return _declared


# Lazy, since the learners' libraries would double the time that every command takes to start.
TASKS = cast(dict[str, Task], SimpleLazyObject(discover))


def task(
    name: str,
    label: str | Promise,
    queue: Queue,
    *,
    is_due: Callable[[], bool] | None = None,
    every: timedelta | None = None,
    on_failure: Callable[..., None] | None = None,
) -> Callable[[Callable[..., None]], Task]:
    """Declare a task. It takes JSON keyword arguments and must be safe to run twice.

    A learner gives `is_due`, a cheap check that the scheduler makes after each write, and is
    queued whenever that is true. Upkeep gives `every`. Any other task is queued by `enqueue`.
    `on_failure` gets the same arguments once the last attempt has failed or lost its worker.
    """

    def register(run: Callable[..., Any]) -> Task:
        _declared[name] = Task(name, label, queue, run, is_due, every, on_failure)
        return _declared[name]

    return register
