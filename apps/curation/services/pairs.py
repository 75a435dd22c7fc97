"""Joining all the pairs that Tidy offers."""

from collections.abc import Iterator
from contextlib import suppress

from apps.accounts.models import Member
from apps.core.errors import RefusedError
from apps.jobs.models import Job
from apps.jobs.registry import TASKS
from apps.jobs.running import report_progress
from apps.jobs.services import enqueue
from apps.photos.pairs import pairs_of
from apps.photos.services.shots import join_photos

JOIN_TASK = "curation.join_pairs"
JOINED_AT_ONCE = 25


def join_all(*, actor: Member) -> Job | None:
    """Join a few now. For more, return the job that does it."""
    pairs = pairs_of(actor)
    if len(pairs) > JOINED_AT_ONCE:
        return enqueue(TASKS[JOIN_TASK], owner=actor, member_id=actor.pk)
    for _photos in joining(actor, pairs):
        pass
    return None


def joining(actor: Member, pairs: list[list[int]]) -> Iterator[list[int]]:
    for done, photos in enumerate(pairs, 1):
        # A pair that is refused, as for having too many tags, stays on the list.
        with suppress(RefusedError):
            join_photos(actor=actor, photos=photos)
        report_progress(done, len(pairs))
        yield photos


def is_joining(member: Member) -> bool:
    return Job.objects.pending().filter(task=JOIN_TASK, owner=member).exists()
