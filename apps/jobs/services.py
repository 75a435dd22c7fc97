"""Asking for work."""

import hashlib
import json
import logging
from datetime import timedelta
from functools import partial
from typing import Any

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from apps.accounts.models import Member
from apps.core.errors import NotAllowedError, RefusedError
from apps.jobs import broker
from apps.jobs.models import Job, Status
from apps.jobs.registry import TASKS, Task

logger = logging.getLogger(__name__)


@transaction.atomic
def enqueue(
    task: Task, *, owner: Member | None = None, delay: timedelta = timedelta(), **arguments: Any
) -> Job:
    """Queue a task, unless the same work is already waiting. A worker is woken after commit."""
    key = hashlib.sha256(json.dumps([task.name, arguments], sort_keys=True).encode()).hexdigest()
    waiting = Job.objects.select_for_update().filter(key=key, status=Status.QUEUED).first()
    if waiting is not None:
        return waiting
    due = timezone.now() + delay
    job = Job.objects.create(task=task.name, arguments=arguments, key=key, owner=owner, due=due)
    if not delay:
        transaction.on_commit(partial(send, job))
    return job


def send(job: Job) -> None:
    try:
        broker.wake_worker(job.pk, TASKS[job.task].queue)
    except Exception as error:  # The row is safe, and the scheduler will send it again.
        logger.warning("The broker did not take job %s: %s", job.pk, error)
    else:
        Job.objects.filter(pk=job.pk, status=Status.QUEUED).update(sent=timezone.now())


def retry(*, actor: Member, job: Job) -> None:
    if job.status != Status.FAILED:
        raise RefusedError(_("Only a failed job can be tried again."))
    if not job.can_be_retried_by(actor):
        raise NotAllowedError(_("Only an admin can retry the site's own jobs."))
    Job.objects.filter(pk=job.pk, status=Status.FAILED).update(
        status=Status.QUEUED, attempts=0, due=timezone.now(), sent=None, finished=None
    )
    job.refresh_from_db()
    send(job)
