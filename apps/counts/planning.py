"""Which counts are worth asking for, and in what order."""

from collections.abc import Iterator
from itertools import islice

import numpy as np
from django.db.models import Count as CountOf

from apps.counts.models import Source
from apps.photos.models import Photo, Tagging

Question = tuple[str, str]  # two tags' keys in order, or one and ""

MOST_TAGS = 2_000
MOST_QUESTIONS = 100_000
# A count is asked for again after this share of its life, so that it never lapses.
RENEW_AFTER = 0.8


def most_used_tags() -> list[tuple[str, int]]:
    taggings = Tagging.objects.filter(photo__in=Photo.objects.learnable())
    uses = taggings.values_list("tag__key").annotate(uses=CountOf("pk"))
    return list(uses.order_by("-uses", "tag__key")[:MOST_TAGS])


def plan_of(source: Source) -> list[Question]:
    """Return as many questions as the budget can keep fresh, the most useful first."""
    days = max(source.provider.counts_last.days * RENEW_AFTER, 1)
    size = min(int(source.daily_budget * days), MOST_QUESTIONS)
    return list(islice(_by_usefulness(source.tags, size), size))


def _by_usefulness(tags: list[tuple[str, int]], most: int) -> Iterator[Question]:
    """Comparing photos needs a pair in proportion to the product of its tags' uses.

    A tag's own count comes just before its first pair. Ties complete the earlier tags first.
    """
    uses = np.array([count for _key, count in tags], dtype=np.int64)
    later, earlier = np.tril_indices(len(tags), -1)
    order = np.argsort(-uses[later] * uses[earlier], kind="stable")[:most]
    counted: set[str] = set()
    for one, other in zip(earlier[order].tolist(), later[order].tolist(), strict=True):
        pair = tags[one][0], tags[other][0]
        yield from ((key, "") for key in pair if key not in counted)
        counted.update(pair)
        yield min(pair), max(pair)
