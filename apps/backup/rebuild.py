"""Learning everything again from the database and the original files."""

import time
from collections.abc import Iterator
from datetime import datetime

from django.apps import apps
from django.db import transaction
from django.utils import timezone

from apps.backup.inventory import derived_files, rendition_keys
from apps.backup.verify import fault_of
from apps.core.commands import with_progress
from apps.core.errors import RefusedError
from apps.files.storage import StoredFile
from apps.jobs import published, scheduler, selectors, services
from apps.jobs.models import Job, Status
from apps.jobs.registry import TASKS, Queue
from apps.jobs.running import run_job
from apps.photos import playback, renditions
from apps.photos.models import Photo, PhotoFile
from apps.photos.models.files import PLAYS

POLL_SECONDS = 0.1
ASIDE = (Queue.FETCHING, Queue.VIDEO)  # These are left to the workers.


def rebuild(*, quick: bool = False) -> list[str]:
    """Return what failed. Running workers share the work; without any, this process does it."""
    started = timezone.now()
    failures = [*_mend_renditions(), *_mend_playback()]
    if not quick:
        _empty_derived_tables()
    published.withdraw_all()
    # A learner that failed lately would otherwise sit out its wait.
    Job.objects.filter(status=Status.FAILED, task__in=_learners()).delete()
    for _job in with_progress(_learn(), "Learning"):
        pass
    return failures + _failed_jobs(started)


def _mend_renditions() -> Iterator[str]:
    for key in with_progress(list(rendition_keys()), "Checking previews"):
        photos = Photo.objects.filter(rendition_key=key)
        if any(map(fault_of, derived_files(key))) and (photo := photos.first()):
            try:
                renditions.remake_renditions(photo)
            except (FileNotFoundError, RefusedError) as error:
                if photos.exists():
                    yield f"The previews of {key} cannot be made again: {error}"


def _mend_playback() -> Iterator[str]:
    for file in list(PhotoFile.objects.filter(playback__in=PLAYS, is_linked=False)):
        if fault_of(StoredFile(playback.path_of(file), is_derived=True)):
            try:
                playback.remake(file)
            except (FileNotFoundError, RefusedError) as error:
                yield f"The playback copy of {file.sha256} cannot be made again: {error}"


@transaction.atomic
def _empty_derived_tables() -> None:
    for model in apps.get_models():
        if getattr(model, "is_derived", False):
            model._base_manager.all().delete()


def _learners() -> list[str]:
    return [task.name for task in TASKS.values() if task.is_due and task.queue not in ASIDE]


def _learn() -> Iterator[Job]:
    """Work until nothing is left to learn. Members' imports and fetching are left to workers."""
    local = (task for task in TASKS.values() if task.queue not in ASIDE)
    tasks = [task.name for task in local if not task.every]
    pending = Job.objects.pending().filter(task__in=tasks, owner=None)
    # Learners' rests are for merging bursts of edits, and nobody wants to wait for them here.
    pending.filter(status=Status.QUEUED).update(due=timezone.now())
    while True:
        waiting = pending.filter(status=Status.QUEUED, due__lte=timezone.now())
        if job := waiting.order_by("due").first():
            run_job(job.pk)
            yield job
            continue
        was_busy = pending.exists()
        scheduler.recover_stalled_jobs()
        due = [task for task in selectors.due_learners() if task.name in tasks]
        for task in due:
            services.enqueue(task)
        if not due:
            if not (was_busy or pending.exists()):
                return
            time.sleep(POLL_SECONDS)


def _failed_jobs(since: datetime) -> list[str]:
    failed = Job.objects.filter(status=Status.FAILED, owner=None, finished__gte=since)
    return [f"{job}: {job.error}" for job in failed]
