"""Exact counts over all the matches. Each count is what adding its filter to the query gives."""

from dataclasses import dataclass
from datetime import MAXYEAR

import numpy as np
from numpy.typing import NDArray

from apps.accounts.models import Member
from apps.core.query import Filter
from apps.index.visible import VisibleIndex
from apps.photos.fields import DETAILS, Stars
from apps.search.details import commonest_values
from tagsite.methods.arrays import Rows, largest
from tagsite.methods.tags.lists import count_values

TAGS_SHOWN = 30
RELATED_SHOWN = 8
RELATED_AMONG = 1000
LEAST_RELATED = 0.4


@dataclass(frozen=True)
class Facet:
    name: str
    count: int
    query: Filter

    @classmethod
    def of_tag(cls, name: str, count: int) -> "Facet":
        return cls(name, int(count), Filter("tag", name))

    def as_json(self) -> dict[str, object]:
        return {"name": self.name, "count": self.count, "query": str(self.query)}


def facets_of(index: VisibleIndex, rows: Rows, asked_for: list[int]) -> dict[str, list[Facet]]:
    counts = index.count_tags(rows)
    common = largest(counts, RELATED_AMONG, above=0)

    def tag_facets(tags: NDArray[np.int64]) -> list[Facet]:
        return [Facet.of_tag(index.names[tag], counts[tag]) for tag in tags]

    return {
        "tags": tag_facets(common[:TAGS_SHOWN]),
        "related_tags": tag_facets(_related_tags(index, counts, common, asked_for)),
        "owners": _owners(index, rows),
        "years": _years(index, rows),
        **{
            detail.facet: [
                Facet("★" * int(name) if isinstance(detail, Stars) else name, count, query)
                for name, count, query in commonest_values(detail, index, rows, TAGS_SHOWN)
            ]
            for detail in DETAILS.values()
            if detail.facet
        },
    }


def _related_tags(
    index: VisibleIndex, counts: NDArray[np.int32], common: NDArray[np.int64], asked_for: list[int]
) -> NDArray[np.int64]:
    """Favour tags that mean something like the query over tags that are merely everywhere."""
    tags = common[(counts[common] > 1) & (common < index.model.size) & ~np.isin(common, asked_for)]
    nearness = index.model.vectors[tags] @ index.model.direction(asked_for)
    worth = (nearness - LEAST_RELATED) * np.log1p(counts[tags])
    return tags[largest(worth, RELATED_SHOWN, above=0)]


def _owners(index: VisibleIndex, rows: Rows) -> list[Facet]:
    counts = count_values(index.snapshot["owners"], rows, index.snapshot.last_owner + 1)
    owners = largest(counts, TAGS_SHOWN, above=0).tolist()
    names = dict(Member.objects.filter(pk__in=owners).values_list("pk", "username"))
    return [Facet(names[pk], int(counts[pk]), Filter("owner", names[pk])) for pk in owners]


def _years(index: VisibleIndex, rows: Rows) -> list[Facet]:
    counts = count_values(index.snapshot["sure_years"], rows, MAXYEAR + 1)
    years = [year for year in np.flatnonzero(counts)[::-1] if year]
    return [Facet(str(year), int(counts[year]), Filter("year", f"{year:04}")) for year in years]
