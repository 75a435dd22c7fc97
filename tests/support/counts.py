"""Counts and samples as if a worker had fetched them."""

from datetime import timedelta

from django.utils import timezone

from apps.counts.models import SampleSet, Source
from apps.counts.providers.base import Listed
from apps.counts.sampling import store_sample


def store_counts(source, *, total, counts):
    """`counts` maps a tag's key, or a pair of keys, to its number of pages."""
    later = timezone.now() + timedelta(days=1)
    # A budget of nothing keeps the fetching task idle.
    fields = {"is_on": True, "total": total, "daily_budget": 0, "counts_changed": timezone.now()}
    source = Source.objects.update_or_create(pk=source, defaults=fields)[0]
    for tags, pages in counts.items():
        first, second = (tags, "") if isinstance(tags, str) else sorted(tags)
        source.counts.update_or_create(
            first=first, second=second, defaults={"pages": pages, "expires": later, "renews": later}
        )


def store_samples(key, jpegs):
    source = Source.objects.get_or_create(pk="commons")[0]
    sample_set = SampleSet.objects.get_or_create(
        source=source, tag=key, defaults={"wanted": len(jpegs), "is_complete": True}
    )[0]
    for number, jpeg in enumerate(jpegs):
        store_sample(sample_set, Listed(str(number), "", "", "", "CC0"), jpeg)
    return sample_set
