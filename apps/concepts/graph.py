"""The published net, cut down to the concepts on photos that a viewer may see."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

import numpy as np
from django.http import Http404
from django.utils.translation import gettext as _
from numpy.typing import NDArray

from apps.accounts.models import Viewer
from apps.concepts.net import concept_net
from apps.concepts.net.concept_net import Chart
from apps.concepts.page_measures import switched_off
from apps.concepts.relatedness import DEFAULT_MEASURE, measures_in_use
from apps.core.query import MAX_LENGTH, Filter, Or
from apps.index.visible import VisibleIndex, index_for
from tagsite.methods.visual import graph
from tagsite.methods.visual.graph import EdgeRule

PHOTOS_IN_A_MOSAIC = 5
NAMES_IN_A_TITLE = 3
# A search takes 60 terms, and some must be left for narrowing it.
TAGS_IN_A_SEARCH = 25


@dataclass(frozen=True)
class Node:
    name: str
    count: int
    cluster: int
    x: float
    y: float
    cover: int  # a typical photo

    @property
    def query(self) -> str:
        return str(Filter("tag", self.name))


@dataclass(frozen=True)
class Cluster:
    id: int
    nodes: list[Node]  # the most telling first

    @property
    def name(self) -> str:
        if self.id == graph.UNCLUSTERED:
            return _("Not linked to any other")
        return ", ".join(node.name for node in self.nodes[:NAMES_IN_A_TITLE])

    @property
    def cover(self) -> int:
        return self.nodes[0].cover

    @property
    def mosaic(self) -> list[int]:
        """Different photos, though related concepts often have the same one as their cover."""
        return list(dict.fromkeys(node.cover for node in self.nodes))[:PHOTOS_IN_A_MOSAIC]

    @cached_property
    def searched(self) -> list[Node]:
        """The first concepts, as many as one search can name."""
        nodes = self.nodes[:TAGS_IN_A_SEARCH]
        lengths = np.cumsum([len(f"{node.query} OR ") for node in nodes])
        return nodes[: np.searchsorted(lengths, MAX_LENGTH * 0.9)]

    @property
    def query(self) -> str:
        return str(Or(tuple(Filter("tag", node.name) for node in self.searched)))


class VisibleNet:
    """Concepts are numbered by their place in `tags`."""

    def __init__(self, index: VisibleIndex, measure: str = DEFAULT_MEASURE) -> None:
        self.index, self.measure, self.whole = index, measure, concept_net.store.current()
        chart = self.whole and self.whole.charts.get(measure)
        tags = self.whole.tags if self.whole and chart else np.empty(0, np.int64)
        self._chart = chart or Chart(np.empty((0, 0), "f"), tags, np.empty((0, 2), "f"))
        indexed = np.flatnonzero(tags < len(index.names))
        self._places = indexed[index.tag_counts[tags[indexed]] > 0] if len(indexed) else indexed
        self.tags: NDArray[np.int64] = tags[self._places]

    def __len__(self) -> int:
        return len(self.tags)

    @cached_property
    def distances(self) -> NDArray[np.float32]:
        return self._chart.distances[self._places][:, self._places]

    @cached_property
    def nodes(self) -> list[Node]:
        return self.nodes_at(range(len(self)))

    def nodes_at(self, concepts: Iterable[int]) -> list[Node]:
        chosen = list(concepts)
        places, tags = self._places[chosen], self.tags[chosen].tolist()
        clusters = self._chart.clusters[places].tolist()
        spots = self._chart.places[places].astype(float).round(2).tolist()
        names, counts = self.index.names, self.index.tag_counts
        rows = zip(tags, clusters, spots, self.typical_photos(chosen, 1), strict=True)
        return [
            Node(names[tag], int(counts[tag]), at, x, y, own[0]) for tag, at, (x, y), own in rows
        ]

    def find(self, tags: list[int]) -> int | None:
        """Return the first of these tags that is a concept."""
        return next((int(at) for tag in tags for at in np.flatnonzero(self.tags == tag)), None)

    def named(self, name: str) -> int:
        concept = self.find(self.index.tags_named(name))
        if concept is None:
            raise Http404(_("No such concept."))
        return concept

    def neighbours_of(self, concept: int, most: int) -> list[tuple[int, float]]:
        """Return the nearest related concepts, each with its distance."""
        row = self._chart.distances[self._places[concept], self._places]
        order = [at for at in np.argsort(row, kind="stable")[: most + 1].tolist() if at != concept]
        return [(at, float(row[at])) for at in order[:most] if row[at] < 1]

    def edges(self, rule: EdgeRule) -> tuple[NDArray[np.intp], NDArray[np.intp], NDArray]:
        """Return both ends and the length of each edge, the shortest first."""
        a, b = graph.edges(self.distances, rule)
        return a, b, self.distances[a, b].astype(float).round(6)

    @cached_property
    def clusters(self) -> list[Cluster]:
        """The largest first. A concept is telling if it is much used and central to its cluster."""
        numbers, found = self._chart.clusters[self._places], []
        for number in np.unique(numbers).tolist():
            members = np.flatnonzero(numbers == number)
            spread = np.nan_to_num(self.distances[members][:, members], nan=1).mean(axis=1)
            ranks = spread.argsort().argsort() / len(members)
            worth = np.log(self.index.tag_counts[self.tags[members]]) - 2 * ranks
            found.append(Cluster(number, [self.nodes[at] for at in members[np.argsort(-worth)]]))
        return sorted(found, key=lambda each: (each.id == graph.UNCLUSTERED, -len(each.nodes)))

    def typical_photos(self, concepts: list[int], most: int) -> list[list[int]]:
        """Return photo ids for each concept: at least one, and the most typical first."""
        if self.whole is None:
            return []
        published = self.whole.typical[self._places[concepts]]
        row_of, found = self._visible_rows(published.ravel()), []
        for tag, photos in zip(self.tags[concepts].tolist(), published.tolist(), strict=True):
            kept = self._still_tagged(tag, photos, row_of, most)
            if len(kept) < most:
                kept = list(dict.fromkeys(kept + self.photos_with([tag])[:most].tolist()))[:most]
            found.append(kept)
        return found

    def shown_of(self, tag: int, photos: list[int], most: int) -> list[int]:
        """Keep those of a model's photos that the viewer may see and that still carry the tag."""
        return self._still_tagged(tag, photos, self._visible_rows(np.array(photos)), most)

    def photos_with(self, tags: list[int]) -> NDArray[np.int64]:
        """Return the ids of the visible photos that carry all these tags, the last added first."""
        rows = self.index.snapshot.tags.rows_with(tags[:1])
        for tag in tags[1:]:
            rows = np.intersect1d(rows, self.index.snapshot.tags.rows_with([tag]))
        return np.sort(self.index.snapshot["ids"][rows[self.index.visible[rows]]])[::-1]

    def _visible_rows(self, photos: NDArray[np.int64]) -> dict[int, int]:
        rows = self.index.snapshot.rows_of(photos)
        rows = rows[self.index.visible[rows]]
        return dict(zip(self.index.snapshot["ids"][rows].tolist(), rows.tolist(), strict=True))

    def _still_tagged(
        self, tag: int, photos: list[int], row_of: dict[int, int], most: int
    ) -> list[int]:
        lists = self.index.snapshot.tags
        tagged = (pk for pk in photos if pk in row_of and tag in lists[row_of[pk]])
        return list(islice(tagged, most))


def net_for(viewer: Viewer, measure: str = DEFAULT_MEASURE) -> VisibleNet:
    if measure not in measures_in_use():
        raise switched_off(measure.partition("-")[2])
    return VisibleNet(index_for(viewer), measure)
