from collections import Counter
from collections.abc import Iterable, Mapping

from django.db.models import Count, Exists, OuterRef, QuerySet

from apps.accounts.models import Member
from apps.imports.metadata import Layer
from apps.imports.models import Import, ImportState, KnownFile, Line, Outcome
from apps.imports.options import Options
from apps.photos.access import Visibility
from apps.photos.models import Photo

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
    """The photos that are private only because their export has no word for who may see them.

    One copy of a photo can be in an album and another in a locked folder, so all its sources count.
    """
    lines = record.applied_lines.filter(is_shareable=True)
    sources = KnownFile.objects.filter(photo=OuterRef("pk"))
    return Photo.objects.live().filter(
        Exists(sources.filter(metadata__layers__has_key=Layer.SERVICE.value)),
        ~Exists(sources.filter(metadata__asked=Visibility.PRIVATE.value)),
        pk__in=lines.values("photo"),
        visibility=Visibility.PRIVATE,
    )


def photos_of(record: Import) -> QuerySet[Line, int]:
    """Return the ids of the photos that an import added, changed or found already there."""
    return record.applied_lines.filter(photo__isnull=False).values_list("photo", flat=True)


def is_repeat(record: Import) -> bool:
    """Whether the same folders were imported before, as they are by a nightly command."""
    earlier = Import.objects.filter(owner=record.owner, state=ImportState.DONE, pk__lt=record.pk)
    options = Options(**record.options)
    return options.is_of_folders and earlier.filter(options__paths=options.paths).exists()


def summary(counts: Mapping[str, int]) -> str:
    outcomes = [outcome for outcome in SUMMARY_ORDER if outcome in counts]
    return ", ".join(f"{counts[outcome]:,} {outcome.label.lower()}" for outcome in outcomes)
