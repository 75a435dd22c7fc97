"""Results on the map. Only the photos whose coordinates the viewer may see take part."""

import re

import numpy as np
from django.utils.translation import gettext as _

from apps.core.errors import RefusedError
from apps.index.visible import VisibleIndex
from apps.search.matches import Match, literal
from apps.search.results import Ranking
from tagsite.methods.arrays import Mask, Rows
from tagsite.methods.maps import Box, Cluster, box_around, clusters_of, grid_over

WORLD = Box()
LAST_ZOOM = 19
# Four cells lie across a map's tile, so a cell is 64 pixels wide.
CELLS_AT_ZOOM_0 = 4
MOST_CELLS = 4096

_NUMBER = r"\s*([-+]?\d{1,3}(?:\.\d+)?)\s*"


def box_in(text: str) -> Box:
    found = re.fullmatch(",".join([_NUMBER] * 4), text)
    box = found and Box(*map(float, found.groups()))
    if not (
        box and max(abs(box.west), abs(box.east)) <= 180 and -90 <= box.south <= box.north <= 90
    ):
        message = _(
            "“%(text)s” is not a box. Write west,south,east,north in degrees, as in %(box)s."
        )
        raise RefusedError(message % {"text": text, "box": "box:-0.5,51.3,0.3,51.7"})
    return box


def text_of(box: Box) -> str:
    return ",".join(np.format_float_positional(edge, trim="-") for edge in box)


def match_box(index: VisibleIndex, text: str) -> Match:
    return literal(_located_in(index, box_in(text)))


def rows_in(ranking: Ranking, box: Box = WORLD) -> Rows:
    return ranking.rows[_located_in(ranking.index, box)[ranking.rows]]


def fitting_zoom(box: Box, closest: int) -> int:
    """Return the closest zoom, up to the one asked for, at which a box has few enough cells."""
    sizes = ((zoom, grid_over(box, CELLS_AT_ZOOM_0 << zoom)[2:]) for zoom in range(closest, -1, -1))
    return next(zoom for zoom, (width, height) in sizes if width * height <= MOST_CELLS)


def clusters_in(ranking: Ranking, box: Box, zoom: int) -> list[Cluster]:
    """Each cluster's best row is its photo that was added last."""
    snapshot, rows = ranking.index.snapshot, rows_in(ranking, box)
    spots = snapshot["latitudes"], snapshot["longitudes"]
    return clusters_of(*spots, snapshot["ids"], rows, box, CELLS_AT_ZOOM_0 << zoom)


def extent_of(clusters: list[Cluster]) -> Box | None:
    return box_around([cluster.box for cluster in clusters]) if clusters else None


def _located_in(index: VisibleIndex, box: Box) -> Mask:
    is_inside = box.holds(index.snapshot["latitudes"], index.snapshot["longitudes"])
    return is_inside & index.within(index.reaches["coordinates"])
