from collections import Counter
from collections.abc import Iterable, Mapping

from django.db.models import Count, QuerySet

from apps.accounts.models import Member
from apps.imports.models import Import, Line, Outcome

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


def summary(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{counts[outcome]:,} {outcome.label.lower()}" for outcome in SUMMARY_ORDER)
