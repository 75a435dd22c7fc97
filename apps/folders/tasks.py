import time
from collections.abc import Generator, Iterator
from contextlib import ExitStack, closing, contextmanager
from datetime import timedelta

from django.conf import settings
from django.utils.translation import gettext_lazy as _

from apps.folders import previews, services, sidecars
from apps.folders.scanning import FolderScan, working_on_folders
from apps.folders.selectors import linked_folders
from apps.jobs.models import Job
from apps.jobs.registry import Queue, task
from apps.jobs.running import PostponedError, age_of_job, others_wait, report_progress
from apps.jobs.services import enqueue

# After this long a job lets others in its queue have a turn, if any are waiting. A scan's turn is
# the longer one, since it lists the folder again each time.
TURN_SECONDS, SCAN_TURN_SECONDS = 2, 20
WAIT = timedelta(seconds=3)


@task(services.SCAN_TASK, _("Scan a linked folder"), Queue.BULK)
def scan(folder_id: int) -> None:
    # Each turn reads some files again, such as the failed ones. Growing turns get past them.
    seconds = max(SCAN_TURN_SECONDS, age_of_job().total_seconds() / 2)
    with _folders_to_ourselves():
        for folder in linked_folders().filter(pk=folder_id):
            for done, total in _for_a_turn(FolderScan(folder).steps(), seconds):
                report_progress(done, total)
            if folder.writes_sidecars:
                list(sidecars.write_edits(folder, again=True))


@task(services.UNLINK_TASK, _("Unlink a folder"), Queue.BULK)
def unlink(folder_id: int) -> None:
    with _folders_to_ourselves():
        for folder in linked_folders().filter(pk=folder_id):
            services.unlink_folder(folder=folder)


@task(
    "folders.rescan",
    _("Look for changes in linked folders"),
    Queue.BULK,
    every=timedelta(minutes=settings.SCAN_MINUTES),
)
def rescan() -> None:
    services.discard_unlinked()
    for folder in linked_folders():
        enqueue(scan, folder_id=folder.pk)


@task(
    "folders.previews",
    _("Make previews of linked photos"),
    Queue.BULK,
    is_due=lambda: previews.waiting().exists(),
)
def make_previews() -> None:
    """Names and keywords come first, so this stands back for a scan that is under way."""
    total, end_of_turn = previews.waiting().count(), time.monotonic() + TURN_SECONDS
    done = 0
    while previews.waiting().exists():
        if Job.objects.pending().filter(task=services.SCAN_TASK, steps_total__gt=0).exists():
            raise PostponedError(WAIT)
        with _folders_to_ourselves():
            pass  # Only asked, and not held, so that a command need not wait for previews.
        done += previews.read_some()
        report_progress(done, max(done, total))
        if time.monotonic() > end_of_turn and others_wait():
            raise PostponedError(timedelta())


@task(
    "folders.sidecars",
    _("Write edits into sidecars"),
    Queue.BULK,
    is_due=lambda: bool(sidecars.folders_behind()),
)
def write_sidecars() -> None:
    with _folders_to_ourselves():
        for folder in sidecars.folders_behind():
            list(_for_a_turn(sidecars.write_edits(folder), TURN_SECONDS))


@contextmanager
def _folders_to_ourselves() -> Iterator[None]:
    """A command may be scanning, and waiting for it would hold up the queue."""
    with ExitStack() as stack:
        try:
            stack.enter_context(working_on_folders(wait=False))
        except TimeoutError as error:
            raise PostponedError(WAIT) from error
        yield


def _for_a_turn(steps: Generator, seconds: float) -> Iterator:
    """The turn starts with the first step, so that each turn gets something done."""
    end = None
    with closing(steps):
        for step in steps:
            yield step
            end = end or time.monotonic() + seconds
            if time.monotonic() > end and others_wait():
                raise PostponedError(timedelta())
