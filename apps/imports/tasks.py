import time
from contextlib import ExitStack, closing
from datetime import timedelta

from django.core.files.storage import default_storage
from django.utils.translation import gettext_lazy as _

from apps.files.archives import Lister
from apps.files.entries import Entry
from apps.files.local import on_disk
from apps.imports import backfill, services
from apps.imports.candidates import Scan
from apps.imports.models import UNFINISHED, Import
from apps.imports.options import Options
from apps.imports.running import Run
from apps.imports.scanning import scan
from apps.jobs.registry import Queue, task
from apps.jobs.running import PostponedError, others_wait, report_progress

# After this long the job lets others in its queue have a turn, if any are waiting.
TURN_SECONDS = 20

# The listings of the imports that wait for their next turn in this worker, with their open zips.
_paused: dict[int, tuple[Lister, Scan]] = {}


@task(services.IMPORT_TASK, _("Import photos"), Queue.BULK)
def run_import(import_id: int) -> None:
    unfinished = Import.objects.filter(state__in=UNFINISHED).exclude(uploads={})
    # Another worker may have finished one of them.
    for pk in _paused.keys() - set(unfinished.values_list("pk", flat=True)):
        _paused.pop(pk)[0].close()
    record = unfinished.filter(pk=import_id).first()
    if record is None:
        return
    lister, found = _paused.pop(import_id, (Lister(Options(**record.options).code_page), None))
    with services.working_on(record), ExitStack() as turn:
        turn.enter_context(lister)
        found = found or _scanned(record, lister)
        if not _work_for_a_turn(Run(record, found.candidates)):
            _paused[import_id] = lister, found
            turn.pop_all()
            raise PostponedError(timedelta())


@task(
    "imports.backfill",
    _("Read more details from stored photos"),
    Queue.BULK,
    is_due=lambda: backfill.waiting().exists(),
)
def fill_in_details() -> None:
    done, total = 0, backfill.waiting().count()
    while filled := backfill.fill_some():
        done += filled
        report_progress(done, total)
        if others_wait():
            raise PostponedError(timedelta())


@task("imports.tidy", _("Clear old dry runs"), Queue.BULK, every=timedelta(hours=6))
def tidy() -> None:
    services.discard_old_dry_runs()


def _scanned(record: Import, lister: Lister) -> Scan:
    def listed(name: str) -> list[Entry]:
        file = lister.enter_context(default_storage.open(record.uploads[name]))
        return list(lister.entries(lister.enter_context(on_disk(file)), f"upload:/{name}"))

    options = Options(**record.options)
    entries = [entry for name in options.paths for entry in listed(name)]
    found = scan(entries, next(iter(listed(options.manifest)), None) if options.manifest else None)
    Import.objects.filter(pk=record.pk).update(notes=found.notes)
    return found


def _work_for_a_turn(run: Run) -> bool:
    """Return whether the import is finished."""
    record, end_of_turn = run.record, time.monotonic() + TURN_SECONDS
    with closing(run.lines()) as lines:
        for _line in lines:
            report_progress(record.files_done, record.files_total)
            if time.monotonic() > end_of_turn and record.files_done < record.files_total:
                if others_wait():
                    return False
                end_of_turn = time.monotonic() + TURN_SECONDS
    return True
