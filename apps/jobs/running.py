"""Running one job: claim it, show signs of life, record how it ended."""

import logging
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from datetime import timedelta

from django.db import Error, connection
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from apps.core.errors import RefusedError
from apps.core.outages import is_outage
from apps.jobs.models import Job, Status
from apps.jobs.registry import TASKS

logger = logging.getLogger(__name__)

MAX_ATTEMPTS = 3
NICENESS, LOWEST_PRIORITY = 15, 19
# An outage is not the job's fault, so it gets about an hour to pass.
MAX_ATTEMPTS_IN_OUTAGE = 15
HEARTBEAT_SECONDS = 2
FIRST_RETRY_AFTER = timedelta(seconds=2)
LONGEST_RETRY_AFTER = timedelta(minutes=5)

_current: ContextVar[Job | None] = ContextVar("current_job", default=None)


class PostponedError(Exception):
    """Raised by a task that should run again later, without that counting as a failure."""

    def __init__(self, delay: timedelta) -> None:
        self.delay = delay


def give_way(process: int, niceness: int = NICENESS) -> None:
    """Lower a worker's priority, so that pages stay quick while it uses the same cores."""
    with suppress(OSError):  # It is lower already, or has ended.
        os.setpriority(os.PRIO_PROCESS, process, niceness)


def report_progress(done: int, total: int) -> None:
    """Note how far the running job is. Free to call often, and outside a job."""
    if job := _current.get():
        job.steps_done, job.steps_total = done, total


def age_of_job() -> timedelta:
    """How long ago the running job was first asked for."""
    job = _current.get()
    return timezone.now() - job.created if job else timedelta()


def others_wait() -> bool:
    """Whether other work is due in the running job's queue."""
    job = _current.get()
    same = [name for name, task in TASKS.items() if job and task.queue == TASKS[job.task].queue]
    return Job.objects.filter(status=Status.QUEUED, due__lte=timezone.now(), task__in=same).exists()


def run_job(job_id: int) -> None:
    """Run a job if it is waiting and due. A message delivered twice finds it taken."""
    now = timezone.now()
    claimed = Job.objects.filter(pk=job_id, status=Status.QUEUED, due__lte=now).update(
        status=Status.RUNNING, attempts=F("attempts") + 1, started=now, heartbeat=now
    )
    if not claimed:
        return
    job = Job.objects.get(pk=job_id)
    facts: dict[str, object] = {"job": job.pk, "task": job.task, "attempt": job.attempts}
    try:
        with _beating(job):
            TASKS[job.task].run(**job.arguments)
    except PostponedError as postponed:
        due = timezone.now() + postponed.delay
        _this_run(job).update(status=Status.QUEUED, due=due, sent=None, attempts=job.attempts - 1)
    except RefusedError as error:
        record_failure(job, str(error), attempts=1)
    except Exception as error:
        logger.exception("Job %s (%s) failed", job.pk, job.task, extra=facts)
        attempts = MAX_ATTEMPTS_IN_OUTAGE if is_outage(error) else MAX_ATTEMPTS
        record_failure(job, f"{type(error).__name__}: {error}", attempts=attempts)
    else:
        facts["seconds"] = round((timezone.now() - now).total_seconds(), 3)
        logger.info("Job %s (%s) is done", job.pk, job.task, extra=facts)
        steps = {"steps_done": job.steps_total, "steps_total": job.steps_total}
        _this_run(job).update(status=Status.DONE, error="", finished=timezone.now(), **steps)
        earlier = Job.objects.filter(key=job.key).exclude(pk=job.pk)
        # A learner runs after every change, and only its last run is news.
        earlier.filter(Q(status=Status.FAILED) | Q(status=Status.DONE, owner=None)).delete()


def record_failure(job: Job, cause: str, *, attempts: int = MAX_ATTEMPTS) -> None:
    now = timezone.now()
    # PostgreSQL would refuse the text, and the job would seem to run on.
    cause = cause.replace("\0", "").encode(errors="replace").decode()
    if job.attempts >= attempts:
        is_ours = _this_run(job).update(status=Status.FAILED, error=cause, finished=now)
        if is_ours and job.task in TASKS and (on_failure := TASKS[job.task].on_failure):
            on_failure(**job.arguments)
        Job.objects.filter(key=job.key, status=Status.FAILED, pk__lt=job.pk).delete()
    else:
        due = now + min(FIRST_RETRY_AFTER * 4 ** (job.attempts - 1), LONGEST_RETRY_AFTER)
        _this_run(job).update(status=Status.QUEUED, error=cause, due=due, sent=None)


def _this_run(job: Job) -> QuerySet[Job]:
    """The job's row, unless it was given up for lost and handed to another worker."""
    return Job.objects.filter(pk=job.pk, status=Status.RUNNING, started=job.started)


@contextmanager
def _beating(job: Job) -> Iterator[None]:
    stopped = threading.Event()

    def beat() -> None:
        while not stopped.wait(HEARTBEAT_SECONDS):
            with suppress(Error):
                steps = {"steps_done": job.steps_done, "steps_total": job.steps_total}
                _this_run(job).update(heartbeat=timezone.now(), **steps)
            connection.close()

    token = _current.set(job)
    threading.Thread(target=beat, daemon=True).start()
    try:
        yield
    finally:
        stopped.set()
        _current.reset(token)
