"""Fetching one source's counts."""

from datetime import datetime, timedelta

from django.db.models import Min
from django.utils import timezone

from apps.counts import planning
from apps.counts.errors import NoAnswerError, ThrottledError, UnavailableError
from apps.counts.models import Count, Source
from apps.counts.planning import RENEW_AFTER, Question
from apps.counts.visit import Visit, WithheldError
from apps.photos.changes import SHARED_TAGS, current_revision, last_change

REREAD_TAGS_AFTER = timedelta(minutes=2)
RETRY_FAILED_AFTER = timedelta(hours=6)


def is_due(source: Source) -> bool:
    has_come = source.counts_due is not None and source.counts_due <= timezone.now()
    return has_come or _tags_are_stale(source)


def fetch_counts(visit: Visit) -> None:
    """Ask the plan's open questions in order, until none is left or the visit is over."""
    source, started = visit.source, timezone.now()
    if _tags_are_stale(source):
        revision = current_revision()
        tags = [each for each in planning.most_used_tags() if visit.provider.term(each[0])]
        visit.note(tags=tags, tags_revision=revision, tags_read=started, counts_due=started)
    try:
        _renew_total(visit)
        _ask_open_questions(visit)
    finally:
        if source.counts.filter(expires__gte=started + source.provider.counts_last).exists():
            visit.note(counts_changed=timezone.now())
    renewal = source.counts.filter(renews__gt=started).aggregate(at=Min("renews"))["at"]
    visit.note(counts_due=min(filter(None, [renewal, source.total_renews]), default=None))


def _tags_are_stale(source: Source) -> bool:
    if source.tags_read is None:
        return True
    has_rested = source.tags_read < timezone.now() - REREAD_TAGS_AFTER
    return has_rested and source.tags_revision < last_change(*SHARED_TAGS)


def _renew_total(visit: Visit) -> None:
    renews = visit.source.total_renews
    if "total" in visit.provider.asks_for or (renews and renews > timezone.now()):
        return
    try:
        with visit.call():
            total = visit.provider.total()
    except NoAnswerError:
        visit.note(total_renews=timezone.now() + RETRY_FAILED_AFTER)
    else:
        visit.note(total=total, total_renews=_renewal(visit), counts_changed=timezone.now())


def _ask_open_questions(visit: Visit) -> None:
    settled = visit.source.counts.filter(renews__gt=timezone.now())
    known = {(a, b): pages for a, b, pages in settled.values_list("first", "second", "pages")}
    for question in planning.plan_of(visit.source):
        # A pair says nothing while either tag's own count is zero or unknown.
        is_pointless = question[1] and not all(known.get((key, "")) for key in question)
        if question not in known and not is_pointless:
            known[question] = _ask(visit, question)


def _ask(visit: Visit, question: Question) -> int | None:
    tags = [key for key in question if key]
    try:
        with visit.call(*tags):
            pages = visit.provider.count([visit.provider.term(key) for key in tags])
    except WithheldError:
        return None
    except NoAnswerError:
        _store(visit, question, renews=timezone.now() + RETRY_FAILED_AFTER)
        return None
    except UnavailableError as error:
        if visit.keeps_failing() and not isinstance(error, ThrottledError):
            _store(visit, question, renews=timezone.now() + RETRY_FAILED_AFTER)
        raise
    expires = timezone.now() + visit.provider.counts_last
    _store(visit, question, pages=pages, expires=expires, renews=_renewal(visit))
    return pages


def _renewal(visit: Visit) -> datetime:
    return timezone.now() + visit.provider.counts_last * RENEW_AFTER


def _store(visit: Visit, question: Question, **fields: object) -> None:
    # An answer from before a change of language belongs to another set of pages.
    if visit.row().exists():
        first, second = question
        Count.objects.update_or_create(fields, source=visit.source, first=first, second=second)
