"""What the fetching worker does: connection tests, then samples, then counts."""

from contextlib import closing, suppress

from django.db.models import Q
from django.utils import timezone

from apps.counts import counting, pacing, sampling
from apps.counts.errors import ServiceError
from apps.counts.models import Count, Sample, SampleSet, Source, shareable_tags
from apps.counts.visit import Visit, VisitOverError

# A fixed word, so that a test sends no tag and is allowed while a source is off.
TEST_WORD = "tree"


def due_sources() -> list[Source]:
    candidates = Source.objects.filter(Q(is_on=True) | Q(wants_test=True)).defer("tags")
    busy = filter(_has_work, candidates.order_by("-wants_test", "name"))
    return [source for source in busy if not pacing.resumes_at(source.provider)]


def visit_due_sources() -> None:
    for source in due_sources():
        # A service's errors are on the source's row, and its pace says when to come back.
        ended = suppress(VisitOverError, pacing.NotYetError, ServiceError)
        with closing(Visit(source)) as visit, ended:
            if source.wants_test:
                _test_connection(visit)
            sampling.fetch_samples(visit)
            if source.may_count and counting.is_due(source):
                counting.fetch_counts(visit)


def drop_outdated() -> None:
    """Remove what has expired, and what is about tags that the site no longer shares."""
    now, shared = timezone.now(), shareable_tags().values("key")
    lapsed = Q(expires__lt=now) | Q(expires=None, renews__lt=now)
    withheld = ~Q(first__in=shared) | (~Q(second="") & ~Q(second__in=shared))
    if Count.objects.filter(lapsed | withheld).delete()[0]:
        Source.objects.update(counts_changed=now, counts_due=now)
    for sample_set in SampleSet.objects.exclude(tag__in=shared):
        sampling.remove_set(sample_set)
    expired = Sample.objects.filter(expires__lt=now)
    refilled = list(expired.values_list("sample_set", flat=True))
    sampling.remove_samples(expired)
    sets = SampleSet.objects.filter(pk__in=refilled)
    sets.update(is_complete=False, next_page=0, seen=[], waiting=[])


def _has_work(source: Source) -> bool:
    if source.wants_test:
        return True
    wants_samples = source.may_call and source.sample_sets.filter(is_complete=False).exists()
    return wants_samples or (source.may_count and counting.is_due(source))


def _test_connection(visit: Visit) -> None:
    outcome: dict[str, object] = {"test_error": "", "error": "", "is_stopped": False}
    try:
        with pacing.turn(visit.source.provider):
            visit.provider.count([visit.provider.term(TEST_WORD)])
    except ServiceError as error:
        outcome = {"test_error": str(error)}
    else:
        # What failed while the service was away need not wait out its hours.
        now = timezone.now()
        visit.source.counts.filter(pages=None).update(renews=now)
        outcome |= {"counts_due": now} | ({} if visit.source.total else {"total_renews": None})
    visit.note(wants_test=False, tested=timezone.now(), **outcome)
