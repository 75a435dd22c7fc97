"""Starting, finishing and undoing imports."""

import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, replace
from datetime import datetime
from typing import Any

from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from apps.accounts.models import Member
from apps.core.batches import batched
from apps.core.errors import ConflictError, RefusedError
from apps.files.limits import check_bytes
from apps.imports.merging import reverted_tags
from apps.imports.models import Import, Line, Outcome, Source, State
from apps.imports.options import Options
from apps.imports.selectors import shareable_photos
from apps.jobs.registry import TASKS
from apps.jobs.services import enqueue
from apps.photos.changes import changing_photos
from apps.photos.models import Photo, Visibility
from apps.photos.taggings import store_tags
from apps.photos.tags import clean_line, clean_tags

IMPORT_TASK = "imports.run"
CHANGE_AT_ONCE = 500


def begin_import(*, owner: Member, label: str, options: Options) -> Import:
    """Return the unfinished import that was asked for in the same words, or else a new one."""
    unfinished = owner.imports.filter(state__in=[State.RUNNING, State.STOPPED], uploads={})
    same = (record for record in unfinished if record.options == asdict(options))
    return next(same, None) or owner.imports.create(label=label, options=asdict(options))


def upload_import(
    *, owner: Member, files: Sequence[File], manifest: File | None = None, **choices: Any
) -> Import:
    """Keep uploaded zips, and queue their import."""
    if not files:
        raise RefusedError(_("Choose at least one zip file."))
    options = Options(**choices)
    options = replace(options, tags=clean_tags(options.tags))
    everything = [*files, manifest] if manifest else files
    check_bytes(sum(file.size for file in everything), settings.MAX_ARCHIVE_BYTES)
    names = [clean_line(file.name or "") for file in everything]
    if len(set(names)) < len(names):
        raise RefusedError(_("Two of the files have the same name."))
    folder = f"imports/{uuid.uuid4().hex}"
    stored = [default_storage.save(f"{folder}-{at}", file) for at, file in enumerate(everything)]
    options = replace(options, paths=names[: len(files)], manifest=names[-1] if manifest else "")
    with transaction.atomic():
        record = owner.imports.create(
            label=label_of(options.paths),
            options=asdict(options),
            uploads=dict(zip(names, stored, strict=True)),
        )
        record.job = enqueue(TASKS[IMPORT_TASK], owner=owner, import_id=record.pk)
        record.save(update_fields=["job"])
    return record


def label_of(names: Sequence[str]) -> str:
    more = _("%(first)s and %(count)d more") % {"first": names[0], "count": len(names) - 1}
    return clean_line(more if len(names) > 1 else names[0])


@contextmanager
def working_on(record: Import) -> Iterator[None]:
    """Mark the import as done after the block, or as stopped, with the cause, if that raises."""
    rows = Import.objects.filter(pk=record.pk)
    rows.update(state=State.RUNNING, error="", active=timezone.now())
    try:
        yield
    except BaseException as error:
        is_for_users = isinstance(error, RefusedError | OSError)
        cause = getattr(error, "strerror", None) or str(error) if is_for_users else ""
        rows.update(state=State.STOPPED, error=cause)
        raise
    _close(record, State.DONE)


def undo_import(*, record: Import) -> None:
    """Move the photos that it added to the trash, and take back its changes to the others."""
    if record.status == State.RUNNING:
        raise ConflictError(_("The import is still running. Undo it when it has ended."))
    if record.state == State.UNDONE:
        raise RefusedError(_("This import has been undone already."))
    now = timezone.now()
    lines = record.applied_lines.filter(photo__isnull=False).order_by("-id")
    for batch in _batches(lines.filter(outcome=Outcome.UPDATED), "pk"):
        with changing_photos() as changed:
            for line in lines.filter(pk__in=batch):
                changed.add(_revert(record, line))
    for batch in _batches(lines.filter(outcome=Outcome.ADDED), "photo"):
        _trash(record, batch, now)
    _close(record, State.UNDONE)


def share_import(*, record: Import) -> int:
    """Show the `shareable_photos` to all members. Return how many there were."""
    count = 0
    for batch in _batches(shareable_photos(record), "pk"):
        with changing_photos() as changed:
            photos = Photo.objects.filter(pk__in=batch)
            count += photos.update(visibility=Visibility.SHARED, version=F("version") + 1)
            # One that is made private after this is private by choice.
            record.lines.filter(photo__in=batch).update(is_shareable=False)
            changed.update(batch)
    return count


def _close(record: Import, state: State) -> None:
    uploads, record.uploads, record.state, record.error = record.uploads, {}, state, ""
    record.save(update_fields=["uploads", "state", "error"])
    for name in uploads.values():
        default_storage.delete(name)
    if state == State.UNDONE and record.job is not None:
        record.job.delete()  # A failed one would otherwise still ask for a retry.


def _revert(record: Import, line: Line) -> int:
    photo = Photo.objects.with_details().get(pk=line.photo_id or 0)
    changes = dict(line.changes)
    changes.pop("visibility", None)  # An undo never shows a photo to more people.
    if tags := changes.pop("tags", None):
        store_tags(photo, reverted_tags(photo.tag_names, *tags))
    values = {name: old for name, (old, new) in changes.items() if getattr(photo, name) == new}
    Photo.objects.filter(pk=photo.pk).update(**values, version=photo.version + 1)
    source = Source.objects.filter(owner=record.owner, key=line.key)
    if line.source_before:
        # Without these two marks, the next import reads the file afresh.
        source.update(said=line.source_before, fingerprint="", look="")
    else:
        source.delete()
    return photo.pk


def _trash(record: Import, ids: list[int], now: datetime) -> None:
    with changing_photos() as changed:
        changed.update(Photo.objects.live().filter(pk__in=ids).values_list("pk", flat=True))
        Source.objects.filter(photo__in=changed).update(undone=now)
        Photo.objects.filter(pk__in=changed).update(
            trashed=now, trashed_by=record.owner, version=F("version") + 1
        )


def _batches(rows: QuerySet, field: str) -> Iterator[list[int]]:
    return batched(rows.values_list(field, flat=True), CHANGE_AT_ONCE)
