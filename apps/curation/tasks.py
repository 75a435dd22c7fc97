import time
from datetime import timedelta

from django.utils.translation import gettext_lazy as _

from apps.accounts.models import Member
from apps.curation import duplicate_tags, near_duplicates
from apps.curation.services import edits, pairs, selections
from apps.jobs.registry import Queue, task
from apps.jobs.running import PostponedError, others_wait, report_progress
from apps.photos.pairs import pairs_of

TURN_SECONDS = 20


@task(edits.EDIT_TASK, _("Change many photos"), Queue.BULK)
def finish_edit(edit_id: int) -> None:
    for edit in edits.finishing(edit_id):
        report_progress(edit.done, edit.count)


@task(pairs.JOIN_TASK, _("Join pairs"), Queue.BULK)
def join_pairs(member_id: int) -> None:
    end_of_turn = time.monotonic() + TURN_SECONDS
    member = Member.objects.get(pk=member_id)
    for _photos in pairs.joining(member, pairs_of(member)):
        if time.monotonic() > end_of_turn and others_wait():
            raise PostponedError(timedelta())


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
