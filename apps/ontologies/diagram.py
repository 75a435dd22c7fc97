"""Where a term and its neighbours go in the diagram. Every arrow points left, to the broader."""

import textwrap
from dataclasses import dataclass

from django.utils.translation import gettext as _

from apps.ontologies.browsing import Neighbour, Neighbourhood

WIDTH, BOX_WIDTH, BOX_HEIGHT, ROW = 720, 190, 40, 48
LEFT, MIDDLE, RIGHT = 1, (WIDTH - BOX_WIDTH) // 2, WIDTH - BOX_WIDTH - 1
MAX_OF_A_KIND = 6
LINE_LENGTH = 22


@dataclass(frozen=True)
class Box:
    x: int
    y: int
    label: str
    kind: str  # "centre", "is-a", "association" or "replacement"
    code: str = ""  # empty if there is no page to go to
    relation: str = ""
    edge: str = ""  # an SVG path, drawn in the link's direction

    @property
    def lines(self) -> list[tuple[int, str]]:
        """Return the label in one or two lines, each with its baseline."""
        lines = textwrap.wrap(self.label[:200], LINE_LENGTH, max_lines=2, placeholder="…")
        first = 25 if len(lines) == 1 else 17
        return [(first + 15 * number, line) for number, line in enumerate(lines)]


@dataclass(frozen=True)
class Diagram:
    boxes: list[Box]
    height: int
    width: int = WIDTH
    box_width: int = BOX_WIDTH
    box_height: int = BOX_HEIGHT


def diagram_of(label: str, near: Neighbourhood) -> Diagram:
    left = [*_some(near.parents, "is-a", len(near.parents))]
    left += _some(near.associations, "association", len(near.associations))
    left += _some(near.replaced_by, "replacement", len(near.replaced_by))
    right = [*_some(near.children, "is-a", near.children_count)]
    right += _some(near.associated_from, "association", near.associated_from_count)
    height = ROW * max(len(left), len(right), 1)
    boxes = [Box(MIDDLE, (height - BOX_HEIGHT) // 2, label, "centre")]
    for x, column in ((LEFT, left), (RIGHT, right)):
        top = (height - ROW * len(column) + ROW - BOX_HEIGHT) // 2
        for row, (kind, neighbour) in enumerate(column):
            y = top + ROW * row
            ends = (y + BOX_HEIGHT // 2, height // 2)
            edge = _curve(MIDDLE, *ends[::-1], LEFT) if x == LEFT else _curve(RIGHT, *ends, MIDDLE)
            code = neighbour.id if neighbour.declared else ""
            boxes.append(Box(x, y, neighbour.label, kind, code, neighbour.relation, edge))
    return Diagram(boxes, height)


def _some(neighbours: list[Neighbour], kind: str, count: int) -> list[tuple[str, Neighbour]]:
    if count > MAX_OF_A_KIND:
        rest = _("%s more") % f"{count - MAX_OF_A_KIND + 1:,}"
        neighbours = [*neighbours[: MAX_OF_A_KIND - 1], Neighbour("", rest, declared=False)]
    return [(kind, neighbour) for neighbour in neighbours]


def _curve(from_x: int, from_y: int, to_y: int, to_box: int) -> str:
    to_x = to_box + BOX_WIDTH + 2
    bend = (from_x + to_x) // 2
    return f"M{from_x} {from_y}C{bend} {from_y} {bend} {to_y} {to_x + 8} {to_y}H{to_x}"
