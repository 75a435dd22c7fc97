"""What the timeline, the folder tree and the map take and give."""

from typing import Any

from django.http import HttpRequest
from django.urls import reverse
from rest_framework import serializers

from apps.core.query import Filter
from apps.search import maps
from apps.search.results import Ranking
from apps.search.templatetags.links import for_id


class PeriodSerializer(serializers.Serializer):
    name = serializers.CharField(
        help_text="`2019-06`, `in-1923`, `about-1890`, `1920s`, or `added-2024-01` for the undated."
    )
    label = serializers.CharField(help_text="Its heading.")  # type: ignore[assignment]
    count = serializers.IntegerField()
    offset = serializers.IntegerField(help_text="Of its first photo in `search/`, sorted alike.")


class BranchQuerySerializer(serializers.Serializer):
    parent = serializers.CharField(default="", help_text="A folder's `path`. The top if left out.")  # type: ignore[assignment]


class BranchSerializer(serializers.Serializer):
    name = serializers.CharField()
    path = serializers.CharField()
    count = serializers.IntegerField(help_text="With the folders below it.")
    has_children = serializers.BooleanField()
    query = serializers.CharField(help_text="The filter that gives exactly these photos.")


class MapQuerySerializer(serializers.Serializer):
    box = serializers.CharField(
        default=maps.text_of(maps.WORLD), help_text="The view: west,south,east,north in degrees."
    )
    zoom = serializers.IntegerField(
        default=maps.LAST_ZOOM,
        min_value=0,
        max_value=maps.LAST_ZOOM,
        help_text=f"As for tiles. It is lowered until the box has at most {maps.MOST_CELLS} cells.",
    )


class BoxField(serializers.ListField):
    child = serializers.FloatField()


class MapClusterSerializer(serializers.Serializer):
    count = serializers.IntegerField()
    latitude = serializers.FloatField(help_text="The mean of its photos.")
    longitude = serializers.FloatField()
    box = BoxField(help_text="Around its photos: west, south, east, north.")
    query = serializers.CharField(help_text="The filter that gives exactly these photos.")
    cover = serializers.IntegerField(help_text="The id of its photo that was added last.")
    thumbnail = serializers.URLField(help_text="The cover's.")


class MapSerializer(serializers.Serializer):
    count = serializers.IntegerField(help_text="The photos in all the clusters.")
    zoom = serializers.IntegerField()
    extent = BoxField(allow_null=True, help_text="The narrowest box around the clusters.")
    results = MapClusterSerializer(many=True)


def map_of(request: HttpRequest, ranking: Ranking, box: str, zoom: int) -> dict[str, Any]:
    """Return what `MapSerializer` describes, for a page's script and for REST."""
    view = maps.box_in(box)
    zoom = maps.fitting_zoom(view, zoom)
    clusters = maps.clusters_in(ranking, view, zoom)
    covers = ranking.index.snapshot["ids"][[each.best for each in clusters]].tolist()
    thumbnail = request.build_absolute_uri(reverse("api:thumbnail", args=[0]))
    return {
        "count": sum(each.count for each in clusters),
        "zoom": zoom,
        "extent": maps.extent_of(clusters),
        "results": [
            {
                "count": cluster.count,
                "latitude": cluster.latitude,
                "longitude": cluster.longitude,
                "box": cluster.box,
                "query": str(Filter("box", maps.text_of(cluster.box))),
                "cover": cover,
                "thumbnail": for_id(thumbnail, cover),
            }
            for cluster, cover in zip(clusters, covers, strict=True)
        ],
    }
