"""Starting, finishing and undoing a change to many photos."""

import time
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

import numpy as np
from django.utils import timezone
from django.utils.translation import gettext as _

from apps.accounts.models import Member
from apps.core.errors import NotAllowedError, RefusedError
from apps.curation import rulebook
from apps.curation.changes import PhotoChange
from apps.curation.models import Edit, EditBatch, KeptCopy
from apps.curation.models.edits import EDIT_KEEPS
from apps.curation.models.selections import Ids, packed
from apps.curation.selectors.selections import Seen
from apps.curation.services.batches import run_next_batch
from apps.jobs.registry import TASKS
from apps.jobs.services import enqueue
from apps.photos.changes import NO_PHOTO, changing_photos
from apps.photos.models import Photo
from apps.photos.taggings import tags_named
from apps.vision import rejections

EDIT_TASK = "curation.edit"
PHOTOS_IN_A_BATCH = 1000
# SQLite's waiting writers poll for the lock, and would never find it free without a gap.
PAUSE_SECONDS = 0.02


def edit_photos(*, actor: Member, ids: Ids, change: PhotoChange) -> Edit:
    """Change exactly these photos, as far as the actor may. A small edit is done on return."""
    change = change.cleaned()
    if not len(ids):
        raise RefusedError(_("No photo is selected."))
    if not Seen.among(ids, actor).editable:
        raise NotAllowedError(_("None of these photos is yours to change."))
    with changing_photos():
        tags_named(change.add_tags, Photo.objects.visible_to(actor))
        return begin(actor, ids, len(ids), summary=str(change), change=asdict(change))


def begin(actor: Member, ids: Ids, counted: int, **fields: Any) -> Edit:
    """Record an edit and start it, inside `changing_photos`. The actor sees the first `counted`."""
    edit = Edit.objects.create(actor=actor, count=counted, **fields)
    EditBatch.objects.bulk_create(
        EditBatch(
            edit=edit,
            photos=packed(ids[start : start + PHOTOS_IN_A_BATCH]),
            counted=np.clip(counted - start, 0, PHOTOS_IN_A_BATCH),
        )
        for start in range(0, len(ids), PHOTOS_IN_A_BATCH)
    )
    return _set_going(edit)


def undo(*, actor: Member, edit: Edit) -> Edit:
    """Take an edit back, even one that is still running. Asking twice changes nothing."""
    with changing_photos() as changed:
        edit = Edit.objects.get(pk=edit.pk, actor=actor)
        if edit.is_undone:
            return edit
        if edit.rules:
            rulebook.take_back(actor, **edit.rules)
            changed.add(NO_PHOTO)
        if edit.rejections:
            _take_back_rejections(actor, **edit.rejections)
        KeptCopy.objects.filter(photo__in=edit.change.get("kept", [])).delete()
        edit.is_undone, edit.left = True, {}
        edit.save()
        return _set_going(edit)


def _take_back_rejections(actor: Member, key: str, made: list[int], lifted: list[int]) -> None:
    editable = Photo.objects.editable_by(actor).values_list("pk", flat=True)
    rejections.forget(editable.filter(pk__in=made), key)
    rejections.remember(editable.filter(pk__in=lifted), key)


def _set_going(edit: Edit) -> Edit:
    edit = run_next_batch(edit.pk) or edit
    # A rule always gets a job: its absence would tell that no hidden photo has the tag.
    if edit.rules or edit.done < edit.count:
        edit.job = enqueue(TASKS[EDIT_TASK], owner=edit.actor, edit_id=edit.pk)
        edit.save(update_fields=["job"])
    return edit


def finishing(edit_id: int) -> Iterator[Edit]:
    """Run what is left of an edit, and yield it after each batch. Several callers may at once."""
    while edit := run_next_batch(edit_id):
        yield edit
        time.sleep(PAUSE_SECONDS)


def forget_old_edits() -> None:
    """One at a time, since the batches of all would hold the database's lock for long."""
    for edit in Edit.objects.filter(created__lt=timezone.now() - EDIT_KEEPS):
        edit.delete()
