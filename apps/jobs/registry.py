"""Declaring background work. An app's `tasks` module does it, and is found at start-up."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from enum import StrEnum
from typing import Any

from django.utils.functional import Promise


class Queue(StrEnum):
    """Each queue can have workers of its own, so that one kind of work cannot starve another."""

    INDEX = "index"  # short runs that keep search and similar cases fresh
    PICTURES = "pictures"  # whatever needs the picture model in memory
    BULK = "bulk"  # imports, exports and edits of many photos
    TRAINING = "training"
    FETCHING = "fetching"  # calls to outside services


@dataclass(frozen=True)
class Task:
    name: str
    label: str | Promise
    queue: Queue
    run: Callable[..., None]
    is_due: Callable[[], bool] | None
    every: timedelta | None
    on_failure: Callable[..., None] | None = None


TASKS: dict[str, Task] = {}


def task(
    name: str,
    *,
    label: str | Promise,
    queue: Queue,
    is_due: Callable[[], bool] | None = None,
    every: timedelta | None = None,
    on_failure: Callable[..., None] | None = None,
) -> Callable[[Callable[..., None]], Task]:
    """Declare a task. It takes JSON keyword arguments and must be safe to run twice.

    A learner gives `is_due`, a cheap check that the scheduler makes every second, and is queued
    whenever that is true. Upkeep gives `every`. Any other task is queued by `enqueue`.
    `on_failure` gets the same arguments once the last attempt has failed or lost its worker.
    """

    def register(run: Callable[..., Any]) -> Task:
        TASKS[name] = Task(name, label, queue, run, is_due, every, on_failure)
        return TASKS[name]

    return register
