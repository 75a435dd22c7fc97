from datetime import timedelta

from django.utils.translation import gettext_lazy as _

from apps.curation import duplicate_tags, near_duplicates
from apps.curation.services import edits, selections
from apps.jobs.registry import Queue, task
from apps.jobs.running import report_progress


@task(edits.EDIT_TASK, _("Change many photos"), Queue.BULK)
def finish_edit(edit_id: int) -> None:
    for edit in edits.finishing(edit_id):
        report_progress(edit.done, edit.count)


@task("curation.forget", _("Clear old selections and edits"), Queue.BULK, every=timedelta(hours=6))
def forget_old() -> None:
    selections.forget_old_selections()
    edits.forget_old_edits()


@task(
    "curation.near_duplicates",
    _("Find near-duplicates"),
    Queue.TRAINING,
    is_due=near_duplicates.is_stale,
)
def find_near_duplicates() -> None:
    near_duplicates.find()


@task(
    "curation.duplicate_tags",
    _("Find duplicate tags"),
    Queue.TRAINING,
    is_due=duplicate_tags.is_stale,
)
def find_duplicate_tags() -> None:
    duplicate_tags.find()
