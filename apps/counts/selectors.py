"""Reading counts and samples. Tags are named by their keys."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from django.db.models import Count as CountOf
from django.db.models import Max, QuerySet
from django.utils import timezone
from numpy.typing import NDArray

from apps.counts.models import Count, Sample, SampleSet, Source, shareable_tags
from apps.counts.providers import PROVIDERS

# Beyond this many tags, reading all of a source's rows beats naming them in the query.
NAMED_IN_QUERY = 400


@dataclass(frozen=True)
class PageCounts:
    """Counts from one source, clamped so that both <= each single <= total.

    An unknown single is NaN. A pair that is not listed is unknown, which is not zero.
    """

    keys: list[str]
    total: float
    singles: NDArray[np.float64]
    first: NDArray[np.intp]
    second: NDArray[np.intp]
    both: NDArray[np.float64]

    def matrix(self) -> NDArray[np.float64]:
        """Return N(a and b) for all pairs, with N(a) on the diagonal and NaN where unknown."""
        matrix = np.full((len(self.keys), len(self.keys)), np.nan)
        matrix[self.first, self.second] = matrix[self.second, self.first] = self.both
        matrix[self.singles == 0] = matrix[:, self.singles == 0] = 0
        np.fill_diagonal(matrix, self.singles)
        return matrix


def label_of(source: str) -> str:
    return PROVIDERS[source].label


def sources_with_counts() -> list[str]:
    return list(_usable_sources().order_by("name").values_list("name", flat=True))


def page_counts(source: str, keys: Sequence[str] | None = None) -> PageCounts | None:
    """Return what a source has counted of these tags, or of all. None if it is off."""
    total = _usable_sources().filter(pk=source).values_list("total", flat=True).first()
    if total is None:
        return None
    counts = Count.objects.usable().filter(source=source)
    if keys is not None and len(keys) <= NAMED_IN_QUERY:
        counts = counts.filter(first__in=keys, second__in=[*keys, ""])
    rows = list(counts.values_list("first", "second", "pages"))
    alone = {first: pages for first, second, pages in rows if not second}
    keys = sorted(alone) if keys is None else list(keys)
    singles = np.minimum(np.array([alone.get(key, np.nan) for key in keys], dtype=float), total)
    place = {key: index for index, key in enumerate(keys) if key in alone}
    pairs = [(place[a], place[b], pages) for a, b, pages in rows if a in place and b in place]
    one, other, pages = np.array(pairs, dtype=np.intp).reshape(-1, 3).T
    both = np.minimum(pages, np.minimum(singles[one], singles[other]))
    first, second = np.minimum(one, other), np.maximum(one, other)
    return PageCounts(keys, float(total), singles, first, second, both)


def pair_counts(source: str, a: str, b: str) -> tuple[float, float, float, float] | None:
    """Return N(a), N(b), N(a and b) and N, or None unless all are known."""
    counts = page_counts(source, list(dict.fromkeys([a, b])))
    if counts is None or np.isnan(matrix := counts.matrix()).any():
        return None
    return float(matrix[0, 0]), float(matrix[-1, -1]), float(matrix[0, -1]), counts.total


def counts_stamp() -> str:
    """Return text that changes whenever any source's counts do."""
    sources = _usable_sources().order_by("name").values_list("name", "counts_changed")
    return " ".join(f"{name}@{changed}" for name, changed in sources)


def samples_of(key: str) -> QuerySet[Sample]:
    return _usable_samples().filter(sample_set__tag=key)


def sample_stamps() -> dict[str, tuple[int, int]]:
    """Return, for each tag with samples, how many it has and the newest one's id."""
    by_tag = _usable_samples().order_by().values_list("sample_set__tag")
    return {tag: (size, newest) for tag, size, newest in by_tag.annotate(CountOf("pk"), Max("pk"))}


def samples_stamp() -> str:
    """Return text that changes whenever `sample_stamps` does."""
    found = _usable_samples().aggregate(size=CountOf("pk"), newest=Max("pk"))
    return f"{found['size']}@{found['newest']}"


def sample_sets() -> QuerySet[SampleSet]:
    """Return the sets that an admin may see: not those of a tag that has since become private."""
    sets = SampleSet.objects.filter(tag__in=shareable_tags().values("key"))
    sets = sets.select_related("source").defer("seen", "waiting", "source__tags")
    return sets.annotate(size=CountOf("samples")).order_by("-id")


def _usable_sources() -> QuerySet[Source]:
    return Source.objects.filter(is_on=True, total__gt=0)


def _usable_samples() -> QuerySet[Sample]:
    return Sample.objects.exclude(expires__lte=timezone.now())
