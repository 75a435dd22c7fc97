"""What opens on one concept of the net, and on one pair."""

from dataclasses import dataclass

import numpy as np

from apps.concepts import labels
from apps.concepts.graph import Node, VisibleNet
from apps.concepts.net import appearance
from apps.concepts.relatedness import measures_in_use
from apps.counts.selectors import label_of
from tagsite.methods.visual import blend

PHOTOS = 8
NEIGHBOURS = 10
PHOTOS_OF_A_TOPIC = 4
PHOTOS_OF_A_SIDE = 4


@dataclass(frozen=True)
class Neighbour:
    node: Node
    distance: float

    @property
    def closeness(self) -> float:
        return 1 - self.distance


@dataclass(frozen=True)
class Topic:
    share: float
    photos: list[int]


@dataclass(frozen=True)
class Concept:
    node: Node
    photos: list[int]
    neighbours: list[Neighbour]
    topics: list[Topic]
    samples: int  # fetched pictures that helped to train it


@dataclass(frozen=True)
class Reading:
    """What one signal or measure makes of a pair."""

    name: str
    label: str
    score: float | None

    @property
    def figure(self) -> float | None:
        """The number that goes with the label: some measures are named as distances."""
        is_distance = self.name.partition("-")[0] in labels.DISTANCES
        return 1 - self.score if is_distance and self.score is not None else self.score


@dataclass(frozen=True)
class PagesFound:
    provider: str
    label: str
    a: int
    b: int
    both: int


@dataclass(frozen=True)
class Pair:
    a: Node
    b: Node
    a_photos: list[int]
    b_photos: list[int]
    together: int
    shared_photos: list[int]
    shared_neighbours: list[Node]
    signals: list[Reading]
    measures: list[Reading]
    pages: list[PagesFound]


def neighbours(net: VisibleNet, concept: int, most: int = NEIGHBOURS) -> list[Neighbour]:
    found = dict(net.neighbours_of(concept, most))
    return list(map(Neighbour, net.nodes_at(found), found.values()))


def concept_named(net: VisibleNet, name: str) -> Concept:
    concept, seen = net.named(name), appearance.current()
    tag = int(net.tags[concept])
    examples = seen.topics_of(tag)
    shown = [(share, net.shown_of(tag, ids, PHOTOS_OF_A_TOPIC)) for share, ids in examples]
    topics = [Topic(share, photos) for share, photos in shown if photos]
    [node], [photos] = net.nodes_at([concept]), net.typical_photos([concept], PHOTOS)
    return Concept(node, photos, neighbours(net, concept), topics, seen.samples_of(tag))


def pair_named(net: VisibleNet, a: str, b: str) -> Pair:
    concepts = [net.named(a), net.named(b)]
    assert net.whole is not None
    tags = net.tags[concepts].tolist()
    place = tuple(net.whole.place_of[tag] for tag in tags)
    evidence, shared = net.whole.evidence(tags), net.photos_with(tags)
    signals = evidence.signals() | {"visual": net.whole.visual_signal(tags)}
    near_a, near_b = (dict(net.neighbours_of(concept, NEIGHBOURS)) for concept in concepts)
    one, other = net.nodes_at(concepts)
    ones, others = net.typical_photos(concepts, PHOTOS_OF_A_SIDE)
    return Pair(
        one,
        other,
        ones,
        others,
        together=len(shared),
        shared_photos=shared[:PHOTOS].tolist(),
        shared_neighbours=net.nodes_at(concept for concept in near_a if concept in near_b),
        signals=[
            Reading(name, str(label), _score(blend.relatedness_of(signals[name].likeness)[0, 1]))
            for name, label in labels.SIGNALS.items()
            if name in signals and signals[name].trust[0, 1]
        ],
        measures=[
            Reading(key, labels.measure_label(key), _score(1 - chart.distances[place]))
            for key in measures_in_use()
            if (chart := net.whole.charts.get(key))
        ],
        pages=[
            PagesFound(source, label_of(source), *map(int, (table[0, 0], table[1, 1], table[0, 1])))
            for source, counts in evidence.pages.items()
            if not np.isnan(table := counts.matrix()).any()
        ],
    )


def _score(value: float) -> float | None:
    return None if np.isnan(value) else round(float(value), 4)
