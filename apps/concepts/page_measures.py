"""The count measures on an outside source's page counts, by tag id."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from django.utils.translation import gettext as _
from numpy.typing import NDArray

from apps.core.batches import batched
from apps.core.errors import RefusedError
from apps.counts.providers import PROVIDERS
from apps.counts.selectors import PageCounts, counts_stamp, label_of, page_counts
from apps.index import cooccurrence
from apps.photos.models import Tag
from tagsite.methods.tags import measures

KEYS_AT_ONCE = 5000


@dataclass(frozen=True)
class _Counted:
    counts: PageCounts
    tags: NDArray[np.int64]  # for each of its keys: the tag's id, or -1


def row_of(measure: str, source: str, tag: int) -> NDArray[np.float32] | None:
    """Return a tag's relatedness to every tag, NaN for a pair that has not been counted."""
    # Tags are renamed and merged, which the tag model's revision tells of.
    counted = _counted(source, counts_stamp(), cooccurrence.store.facts().get("revision"))
    if counted is None:
        raise switched_off(source)
    counts, tags = counted.counts, counted.tags
    places = np.flatnonzero(tags == tag)
    if not len(places):
        return None
    own, alone = places[0], counts.singles
    both = np.where((alone == 0) | (alone[own] == 0), 0, np.nan)
    for here, there in ((counts.first, counts.second), (counts.second, counts.first)):
        both[there[here == own]] = counts.both[here == own]
    both[own] = alone[own]
    known = np.flatnonzero(~np.isnan(both) & (tags >= 0))
    row = np.full(tags.max() + 1, np.nan, np.float32)
    scores = measures.relatedness(measure, alone[own], alone[known], both[known], counts.total)
    row[tags[known]] = scores
    return row


def switched_off(source: str) -> RefusedError:
    message = _("The site has no page counts from %(source)s. An admin can switch them on.")
    return RefusedError(message % {"source": label_of(source)})


@lru_cache(maxsize=len(PROVIDERS))
def _counted(source: str, *stamps: object) -> _Counted | None:
    counts = page_counts(source)
    if counts is None:
        return None
    id_of: dict[str, int] = {}
    for keys in batched(counts.keys, KEYS_AT_ONCE):
        id_of.update(Tag.objects.filter(key__in=keys).values_list("key", "pk"))
    return _Counted(counts, np.array([id_of.get(key, -1) for key in counts.keys], np.int64))
