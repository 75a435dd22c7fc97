"""The map beside the results, and the tiles of its backdrop."""

from typing import Any

from csp.decorators import csp_update
from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.cache import cache_control
from django.views.decorators.gzip import gzip_page

from apps.accounts.access import open_to_visitors
from apps.core.api import checked
from apps.core.query import Filter, narrowed, split_off
from apps.search import backdrop, maps
from apps.search.overview_serializers import MapQuerySerializer, map_of
from apps.search.results import Results

# The view of a search that has no box yet is worked out from clusters at this zoom.
EXTENT_ZOOM = 2
WEEK = 7 * 86400


def clusters(request: HttpRequest, results: Results) -> HttpResponse:
    """Answer the map's script. It asks the page, since REST has no map of related photos."""
    given = {"box": request.GET["clusters"], "zoom": request.GET.get("zoom", "0")}
    return JsonResponse(map_of(request, results, **checked(MapQuerySerializer, given)))


def map_page(request: HttpRequest, context: dict[str, Any]) -> HttpResponse:
    rest, chosen = split_off(context["params"].q, "box")
    if chosen:
        box = maps.box_in(chosen.value)
    else:
        found = maps.clusters_in(context["results"], maps.WORLD, EXTENT_ZOOM)
        box = maps.extent_of(found) or maps.WORLD
        context["unplaced"] = len(context["results"]) - sum(each.count for each in found)
    tiles = settings.MAP_TILES
    context["map"] = {
        "box": box,
        "chosen": chosen and chosen.value,
        "query": str(rest),
        "queryUpToBox": str(narrowed(rest, Filter("box", "?"))).removesuffix("?"),
        "tiles": tiles.get("address")
        or reverse("backdrop", args=[0, 0, 0]).replace("0/0/0", "{z}/{x}/{y}"),
        "lastZoom": maps.LAST_ZOOM,
    }
    context["tile_credit"] = tiles.get("credit")
    draw: Any = render
    if tiles:
        draw = csp_update({"img-src": [tiles["origin"]]})(draw)
    return draw(request, "search/map.html", context)


@open_to_visitors
@gzip_page
@cache_control(private=True, max_age=WEEK)
def backdrop_tile(request: HttpRequest, zoom: int, x: int, y: int) -> HttpResponse:
    if zoom > maps.LAST_ZOOM or max(x, y) >= 1 << zoom:
        raise Http404
    return render(request, "search/backdrop.svg", backdrop.tile(zoom, x, y), "image/svg+xml")
