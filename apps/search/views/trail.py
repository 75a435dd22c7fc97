"""A photo's place in the results that it was opened from.

The photo's address repeats the results' parameters, and adds the rank `at` which it was listed.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from urllib.parse import urlencode

from django.http import Http404, HttpRequest
from django.shortcuts import get_object_or_404
from django.urls import reverse
from rest_framework import serializers

from apps.core.api import checked
from apps.core.errors import RefusedError
from apps.photos.models import Photo
from apps.search import pictures, selectors
from apps.search.results import Results
from apps.search.serializers import params_in
from apps.search.views import windows
from apps.search.views.browse import PAGE_SIZE


class PlaceSerializer(serializers.Serializer):
    at = serializers.IntegerField(min_value=0, max_value=2**31)
    related_to = serializers.IntegerField(default=None)
    like = serializers.CharField(default=None)


@dataclass(frozen=True)
class Trail:
    number: int | None  # counted from 1; None once an edit has taken the photo out of the results
    count: int
    back: str
    previous: str | None
    next: str | None
    # The photo's address, if its rank is no longer the one asked for.
    moved_to: str | None


def trail_of(request: HttpRequest, photo: Photo) -> Trail | None:
    """Return None if the address names no results, or ones that can no longer be had."""
    try:
        place = checked(PlaceSerializer, request.GET)
        path, find = _listing(request, **place)
        window = windows.around(request, path, photo.pk, place["at"], find)
    except (serializers.ValidationError, RefusedError, Http404):
        return None
    start, ids = window.start, window.ids
    is_listed = photo.pk in ids
    # Tagging takes a photo out of `is:untagged`. The one that moved up into its place is next.
    rank = start + ids.index(photo.pk) if is_listed else min(place["at"], window.count)
    query = {name: values for name, values in request.GET.lists() if name != "at"}

    def link(to: int) -> str | None:
        if not 0 <= to - start < len(ids):
            return None
        return reverse("photo", args=[ids[to - start]], query=query | {"at": to})

    page = {"page": rank // PAGE_SIZE + 1} if rank >= PAGE_SIZE else {}
    listing = urlencode(windows.parameters_of(request) | page, doseq=True)
    return Trail(
        number=rank + 1 if is_listed else None,
        count=window.count,
        back=f"{path}?{listing}#photo-{photo.pk}",
        previous=link(rank - 1),
        next=link(rank + is_listed),
        moved_to=link(rank) if is_listed and rank != place["at"] else None,
    )


def _listing(
    request: HttpRequest, at: int, related_to: int | None, like: str | None
) -> tuple[str, Callable[[], Results]]:
    """Return the path of the page that listed the photo, and how to find its results again."""
    viewer, params = request.user, params_in(request.GET)
    if related_to is not None:
        source = get_object_or_404(Photo.objects.visible_to(viewer), pk=related_to)
        find = partial(selectors.related, viewer, source, params, depth=at + windows.DRIFT)
        return reverse("related", args=[source.pk]), find
    if like and viewer.is_authenticated:
        vector = pictures.from_text(like)
        return reverse("by-picture"), partial(pictures.search, viewer, vector, params)
    return reverse("browse"), partial(selectors.search, viewer, params)
