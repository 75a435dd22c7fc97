import time
from contextlib import closing
from datetime import timedelta

from django.core.files.storage import default_storage
from django.utils.translation import gettext_lazy as _

from apps.files.archives import Lister
from apps.files.entries import Entry
from apps.files.local import on_disk
from apps.imports import services
from apps.imports.models import Import, State
from apps.imports.options import Options
from apps.imports.running import Run
from apps.imports.scanning import scan
from apps.jobs.registry import Queue, task
from apps.jobs.running import PostponedError, report_progress

# After this long the job goes to the back of its queue, so that others get their turn.
TURN_SECONDS = 120


@task(services.IMPORT_TASK, label=_("Import photos"), queue=Queue.BULK)
def run_import(import_id: int) -> None:
    record = Import.objects.filter(pk=import_id, state__in=[State.RUNNING, State.STOPPED]).first()
    if record is None:
        return
    options = Options(**record.options)
    with services.working_on(record), Lister() as lister:

        def listed(name: str) -> list[Entry]:
            file = lister.enter_context(default_storage.open(record.uploads[name]))
            return list(lister.entries(lister.enter_context(on_disk(file)), f"upload:/{name}"))

        entries = [entry for name in options.paths for entry in listed(name)]
        manifest = next(iter(listed(options.manifest)), None) if options.manifest else None
        run = Run(record, scan(entries, manifest))
        end_of_turn = time.monotonic() + TURN_SECONDS
        with closing(run.lines()) as lines:
            for _line in lines:
                report_progress(record.files_done, record.files_total)
                if time.monotonic() > end_of_turn and record.files_done < record.files_total:
                    raise PostponedError(timedelta())
