"""The sweep: queue what is due, and recover what a crash or the broker lost."""

import logging
import time
from datetime import timedelta

from django.conf import settings
from django.db import close_old_connections, connection
from django.db.models import Q, Window
from django.db.models.functions import RowNumber
from django.utils import timezone

from apps.core.outages import is_outage
from apps.jobs import services
from apps.jobs.models import Job, Status
from apps.jobs.registry import TASKS, Queue, Task
from apps.jobs.running import record_failure, run_job
from apps.jobs.selectors import due_learners, last_job

logger = logging.getLogger(__name__)

SWEEP_SECONDS = 0.5
# While nothing is written, only the clock can make work due.
IDLE_SWEEP_SECONDS = 10
RESEND_AFTER = settings.WORKER_IS_LOST_AFTER / 2
RESEND_AT_ONCE = 50
FRONT_OF_THE_LINE = 8
# A learner rests this many times as long as it last ran, so that a burst becomes one run.
REST_FACTOR = 3
SHORTEST_REST = timedelta(seconds=1)
LONGEST_REST = timedelta(seconds=60)


class Scheduler:
    def __init__(self) -> None:
        self._idle_at: object = None
        self._swept = 0.0
        self.busy_queues: set[Queue] = set()  # as of the last sweep

    def sweep(self) -> None:
        """Do one round. An outage is logged, and the next round tries again."""
        try:
            close_old_connections()
            mark = _write_mark()
            if mark == self._idle_at and time.monotonic() - self._swept < IDLE_SWEEP_SECONDS:
                return
            recover_stalled_jobs()
            queue_due_work()
            send_waiting_jobs()
            jobs = Job.objects.pending().order_by()
            pending = set(jobs.values_list("task", flat=True).distinct())
            self.busy_queues = {TASKS[name].queue for name in pending if name in TASKS}
            self._idle_at = None if pending else mark
            self._swept = time.monotonic()
        except Exception as error:
            logger.error("The scheduler failed: %s", error, exc_info=not is_outage(error))


def _write_mark() -> object:
    """Return a value that changes when another connection commits a write."""
    is_sqlite = connection.vendor == "sqlite"
    with connection.cursor() as cursor:
        cursor.execute("PRAGMA data_version" if is_sqlite else "SELECT pg_current_snapshot()::text")
        return cursor.fetchone()


def recover_stalled_jobs() -> None:
    cutoff = timezone.now() - settings.WORKER_IS_LOST_AFTER
    for job in Job.objects.filter(status=Status.RUNNING, heartbeat__lt=cutoff):
        record_failure(job, "The worker stopped while it ran this job.")


def release_running_jobs() -> None:
    """Put back what was running, for a caller who knows that no worker is left."""
    Job.objects.pending().update(status=Status.QUEUED, sent=None, attempts=0)


def queue_due_work() -> None:
    for task in due_learners():
        services.enqueue(task, delay=_rest_left(task))
    for task in TASKS.values():
        if task.every is not None:
            last = last_job(task)
            if last is None or last.created < timezone.now() - task.every:
                services.enqueue(task)


def send_waiting_jobs() -> None:
    now = timezone.now()
    waiting = Job.objects.filter(status=Status.QUEUED, due__lte=now, task__in=TASKS)
    # Further back in a long line, waiting is no sign that the message was lost.
    in_line = waiting.annotate(place=Window(RowNumber(), partition_by="task", order_by="id"))
    at_front = in_line.filter(place__lte=FRONT_OF_THE_LINE).values("pk")
    unsent = waiting.filter(Q(sent=None) | Q(sent__lt=now - RESEND_AFTER, pk__in=at_front))
    for job in unsent.order_by("id")[:RESEND_AT_ONCE]:
        services.send(job)


def run_until_idle() -> None:
    """Do all waiting and due work in this process, without rests, for commands and tests."""
    while True:
        for task in due_learners():
            services.enqueue(task)
        job = Job.objects.filter(status=Status.QUEUED).order_by("due").first()
        if job is None:
            return
        Job.objects.filter(pk=job.pk).update(due=timezone.now())
        run_job(job.pk)


def _rest_left(task: Task) -> timedelta:
    last = last_job(task)
    if last is None or last.started is None or last.finished is None:
        return timedelta()
    rest = min(SHORTEST_REST + (last.finished - last.started) * REST_FACTOR, LONGEST_REST)
    return max(last.finished + rest - timezone.now(), timedelta())
