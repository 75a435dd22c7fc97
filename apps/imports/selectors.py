from collections import Counter
from collections.abc import Iterable, Mapping

from django.db.models import Count, QuerySet

from apps.accounts.models import Member
from apps.imports.models import Import, Line, Outcome
from apps.photos.models import Photo, Visibility

REPORT_ORDER = [Outcome.FAILED, Outcome.ADDED, Outcome.UPDATED, Outcome.KNOWN, Outcome.SKIPPED]
SUMMARY_ORDER = [Outcome.ADDED, Outcome.UPDATED, Outcome.KNOWN, Outcome.SKIPPED, Outcome.FAILED]


def imports_of(member: Member) -> QuerySet[Import]:
    """A report names private files, so not even an admin sees another member's."""
    return Import.objects.filter(owner=member).select_related("job")


def counts_of(records: Iterable[Import]) -> dict[int, Counter[str]]:
    """Return how many files had each outcome, by import."""
    counts = {record.pk: Counter({Outcome.KNOWN.value: record.unchanged}) for record in records}
    lines = Line.objects.filter(record__in=counts).order_by()
    for pk, outcome, count in lines.values_list("record", "outcome").annotate(Count("pk")):
        counts[pk][outcome] += count
    return counts


def shareable_photos(record: Import) -> QuerySet[Photo]:
    """The photos that are private only because their source does not say who may see them."""
    lines = record.applied_lines.filter(is_shareable=True)
    return Photo.objects.live().filter(pk__in=lines.values("photo"), visibility=Visibility.PRIVATE)


def summary(counts: Mapping[str, int]) -> str:
    outcomes = [outcome for outcome in SUMMARY_ORDER if outcome in counts]
    return ", ".join(f"{counts[outcome]:,} {outcome.label.lower()}" for outcome in outcomes)
