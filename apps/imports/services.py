"""Starting, finishing and undoing imports."""

import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, replace
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from apps.accounts.models import Member
from apps.core.errors import ConflictError, RefusedError
from apps.core.text import clean_line
from apps.files.limits import check_bytes
from apps.files.members import clean_code_page
from apps.imports import undoing
from apps.imports.models import UNFINISHED, Import, ImportState, Line
from apps.imports.options import Options
from apps.imports.selectors import shareable_photos
from apps.jobs.registry import TASKS
from apps.jobs.services import enqueue
from apps.photos import writing
from apps.photos.access import Visibility
from apps.photos.models import Event, Photo
from apps.photos.tags import clean_tags
from apps.photos.writing import Cause, changing_photos

IMPORT_TASK = "imports.run"
DRY_RUN_KEEPS_FILES = timedelta(days=1)


def begin_import(*, owner: Member, label: str, options: Options) -> Import:
    """Return the unfinished import that was asked for in the same words, or else a new one."""
    unfinished = owner.imports.filter(state__in=UNFINISHED, uploads={})
    same = (record for record in unfinished if Options(**record.options) == options)
    return next(same, None) or owner.imports.create(label=label, options=asdict(options))


def upload_import(
    *, owner: Member, files: Sequence[File], manifest: File | None = None, **choices: Any
) -> Import:
    """Keep uploaded zips, and queue their import."""
    if not files:
        raise RefusedError(_("Choose at least one zip or tar file."))
    options = Options(**choices)
    options = replace(
        options, tags=clean_tags(options.tags), code_page=clean_code_page(options.code_page)
    )
    everything = [*files, manifest] if manifest else files
    check_bytes(sum(file.size for file in everything), settings.MAX_ARCHIVE_BYTES)
    names = [clean_line(file.name or "") for file in everything]
    if len(set(names)) < len(names):
        raise RefusedError(_("Two of the files have the same name."))
    folder = f"imports/{uuid.uuid4().hex}"
    stored = [default_storage.save(f"{folder}-{at}", file) for at, file in enumerate(everything)]
    options = replace(options, paths=names[: len(files)], manifest=names[-1] if manifest else "")
    with transaction.atomic():
        label, uploads = label_of(options.paths), dict(zip(names, stored, strict=True))
        record = owner.imports.create(label=label, options=asdict(options), uploads=uploads)
        record.job = enqueue(TASKS[IMPORT_TASK], owner=owner, import_id=record.pk)
        record.save(update_fields=["job"])
    return record


@transaction.atomic
def confirm_import(*, record: Import) -> None:
    """Import the files of a dry run for real. Its report starts afresh."""
    record.refresh_from_db(from_queryset=Import.objects.select_for_update())
    if not record.can_be_confirmed:
        raise RefusedError(_("Only a finished dry run of the last day can be confirmed."))
    record.lines.all().delete()
    record.options["dry_run"] = False
    record.state, record.files_done, record.active = ImportState.RUNNING, 0, timezone.now()
    record.job = enqueue(TASKS[IMPORT_TASK], owner=record.owner, import_id=record.pk)
    record.save()


def discard_old_dry_runs() -> None:
    oldest = timezone.now() - DRY_RUN_KEEPS_FILES
    old = Import.objects.filter(state=ImportState.DONE, active__lt=oldest)
    for record in old.exclude(uploads={}):
        _discard_uploads(record)


def label_of(names: Sequence[str]) -> str:
    more = _("%(first)s and %(count)d more") % {"first": names[0], "count": len(names) - 1}
    return clean_line(more if len(names) > 1 else names[0])


@contextmanager
def working_on(record: Import) -> Iterator[None]:
    """Mark the import as done after the block, or as stopped, with the cause, if that raises."""
    rows = Import.objects.filter(pk=record.pk)
    rows.update(state=ImportState.RUNNING, error="", active=timezone.now())
    try:
        yield
    except BaseException as error:
        is_for_users = isinstance(error, RefusedError | OSError)
        cause = getattr(error, "strerror", None) or str(error) if is_for_users else ""
        rows.update(state=ImportState.STOPPED, error=cause)
        if isinstance(error, RefusedError):
            _discard_uploads(record)  # The same files would be refused again.
        raise
    rows.update(state=ImportState.DONE)
    if not record.is_dry_run:
        _discard_uploads(record)


def undo_import(*, record: Import) -> list[str]:
    """Move the photos that it added to the trash, and take back its changes to the others.

    Return notes on what stays as it is. The report keeps them.
    """
    if record.status == ImportState.RUNNING:
        raise ConflictError(_("The import is still running. Undo it when it has ended."))
    if record.state == ImportState.UNDONE:
        raise RefusedError(_("This import has been undone already."))
    notes = undoing.undo(record)
    Import.objects.filter(pk=record.pk).update(state=ImportState.UNDONE, error="", notes=notes)
    _discard_uploads(record)
    if record.job is not None:
        record.job.delete()  # A failed one would otherwise still ask for a retry.
    return notes


def share_import(*, record: Import) -> int:
    """Show the `shareable_photos` to all members. Return how many there were."""
    count = 0
    for batch in undoing.batches_of(shareable_photos(record), "pk"):
        with changing_photos():
            before = writing.read(Photo.objects.filter(pk__in=batch))
            wanted = {pk: {"visibility": Visibility.SHARED.value} for pk in before}
            count += len(writing.write(Cause(Event.Cause.BULK_EDIT, record.owner), before, wanted))
            # One that is made private after this is private by choice.
            Line.objects.filter(photo__in=batch).update(is_shareable=False)
    return count


def _discard_uploads(record: Import) -> None:
    uploads, record.uploads = record.uploads, {}
    record.save(update_fields=["uploads"])
    for name in uploads.values():
        default_storage.delete(name)
