"""Starting, finishing and undoing a change to many photos."""

import time
from collections.abc import Callable, Collection, Iterator
from dataclasses import asdict
from typing import Any

import numpy as np
from django.utils import timezone
from django.utils.translation import gettext as _

from apps.accounts.models import Member
from apps.core.errors import NotAllowedError, RefusedError
from apps.curation import rulebook
from apps.curation.changes import PhotoChange
from apps.curation.models import Edit, EditBatch
from apps.curation.models.edits import EDIT_KEEPS
from apps.curation.models.selections import Ids, packed, unpacked
from apps.curation.selectors.selections import Seen
from apps.curation.services.batches import run_next_batch
from apps.jobs.registry import TASKS
from apps.jobs.services import enqueue
from apps.photos.models import Tagging
from apps.photos.selectors import integer_columns
from apps.photos.writing import changing_photos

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
        return begin(actor, ids, len(ids), summary=str(change), change=asdict(change))


def begin(actor: Member, ids: Ids, counted: int, **fields: Any) -> Edit:
    """Record an edit and start it, inside `changing_photos`. The actor sees the first `counted`."""
    edit = Edit.objects.create(actor=actor, count=counted, **fields)
    _add_batches(edit, ids, counted)
    return _set_going(edit)


def at_once(
    actor: Member, ids: Collection[int], summary: str, write: Callable[[int], Collection[int]]
) -> Edit:
    """Record a small edit that `write` makes, given its number. That returns what it changed."""
    with changing_photos():
        edit = Edit.objects.create(actor=actor, summary=summary, count=len(ids), applied=len(ids))
        _add_batches(edit, np.array(sorted(ids), np.int64), len(ids), is_applied=True)
        edit.changed = len(write(edit.pk))
        edit.save()
        return edit


def _add_batches(edit: Edit, ids: Ids, counted: int, is_applied: bool = False) -> None:
    batches = []
    for start in range(0, len(ids), PHOTOS_IN_A_BATCH):
        photos = packed(ids[start : start + PHOTOS_IN_A_BATCH])
        seen = np.clip(counted - start, 0, PHOTOS_IN_A_BATCH)
        batches.append(EditBatch(edit=edit, photos=photos, counted=seen, is_applied=is_applied))
    EditBatch.objects.bulk_create(batches)


def undo(*, actor: Member, edit: Edit) -> Edit:
    """Take an edit back, even one that is still running. Asking twice changes nothing."""
    with changing_photos():
        edit = Edit.objects.get(pk=edit.pk, actor=actor)
        if edit.is_undone:
            return edit
        if edit.rules:
            rulebook.take_back(edit, **edit.rules)
            _add_batches(edit, _tagged_since_renaming(edit), counted=0, is_applied=True)
        edit.is_undone, edit.left = True, {}
        edit.save()
        return _set_going(edit)


def _tagged_since_renaming(edit: Edit) -> Ids:
    renamed = [tag for tag, _old, _new in (edit.rules or {})["names"]]
    (carriers,) = integer_columns(Tagging.objects.filter(tag__in=renamed).order_by(), "photo_id")
    done = [unpacked(batch.photos) for batch in edit.batches.filter(is_applied=True)]
    return np.setdiff1d(carriers, np.concatenate([carriers[:0], *done]))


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
