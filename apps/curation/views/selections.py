"""From ticks in the grid to a set that is shown, and then changed."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST
from rest_framework import serializers

from apps.accounts.access import member_of
from apps.core.api import checked
from apps.core.errors import RefusedError
from apps.core.pages import onward, page_of
from apps.curation.api.edits import ChangeSerializer
from apps.curation.changes import PhotoChange
from apps.curation.models import Selection
from apps.curation.selectors.selections import Seen
from apps.curation.services import edits, selections
from apps.curation.views.edits import go_on
from apps.photos.access import Visibility
from apps.photos.serializers import PhotoIds
from apps.photos.services.shots import MOST_FILES
from apps.search.serializers import params_in

TAGS_OFFERED = 12


class TickedSerializer(serializers.Serializer):
    photos = PhotoIds()
    unticked = PhotoIds()


@require_POST
def select(request: HttpRequest) -> HttpResponse:
    ticks = checked(TickedSerializer, request.POST)
    params = params_in(request.POST) if request.POST.get("all") else None
    by_hand = {"photos": ticks["photos"], "without": ticks["unticked"]}
    selection = selections.select(member=member_of(request), params=params, **by_hand)
    if "download" in request.POST:
        return redirect("api:selection-download", selection.pk)
    return redirect(reverse("selection", args=[selection.pk], query={"next": onward(request)}))


def selection(request: HttpRequest, pk: int) -> HttpResponse:
    """The address says whether inferred photos count, so the form acts on what the page shows."""
    member = member_of(request)
    selection = get_object_or_404(Selection, pk=pk, member=member)
    with_inferred = bool(request.GET.get("inferred"))
    ids, context = selection.ids(inferred=with_inferred), dict[str, Any]()
    if request.method == "POST":
        try:
            edit = edits.edit_photos(actor=member, ids=ids, change=_change_in(request))
        except RefusedError as error:
            context = {"error": error, "values": request.POST}
            context["ticked_tags"] = request.POST.getlist("ticked_tags")
        else:
            return go_on(request, edit, onward(request))
    seen = Seen.among(ids, member)
    page = page_of(request, seen)
    context |= {
        "selection": selection,
        "seen": seen,
        "page": page,
        "may_join": 2 <= len(seen) <= MOST_FILES and all(p.owner_id == member.pk for p in page),
        "back": onward(request),
        "with_inferred": with_inferred,
        "inferred_count": len(Seen.among(selection.inferred_ids, member)),
        "inferred_ids": selection.inferred_among([photo.pk for photo in page]),
        "common_tags": seen.commonest_tags(TAGS_OFFERED),
        "visibilities": Visibility.choices,
    }
    status = context["error"].status if "error" in context else 200
    return render(request, "curation/selection.html", context, status=status)


def _change_in(request: HttpRequest) -> PhotoChange:
    if "delete" in request.POST:
        return PhotoChange(delete=True)
    change = checked(ChangeSerializer, request.POST)
    change["remove_tags"] += request.POST.getlist("ticked_tags")
    return PhotoChange(**change)
