from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from rest_framework import serializers

from apps.accounts.access import member_of
from apps.core.api import checked
from apps.core.pages import page_of
from apps.curation import near_duplicates
from apps.curation.models import Edit
from apps.curation.selectors.review import review_of
from apps.curation.services import review as services
from apps.curation.views.edits import go_on
from apps.index.visible import index_for
from apps.photos.serializers import PhotoIds
from apps.search.selectors import nearest_guesses
from apps.vision import selectors as vision
from tagsite.methods.arrays import largest

REVIEWED_AT_ONCE = 60
REJECTED_SHOWN = 30
TAGS_OFFERED = 40
GROUPS_ON_A_PAGE = 20


class TicksSerializer(serializers.Serializer):
    ticked = PhotoIds()
    shown = PhotoIds()


def review_tag(request: HttpRequest) -> HttpResponse:
    member, name = member_of(request), request.GET.get("tag", "").strip()
    if request.method == "POST":
        return go_on(request, _decide(request, name), request.get_full_path())
    context: dict[str, object] = {"model_state": vision.state()}
    if name:
        found = review_of(member, name)
        is_seeing = context["model_state"] in vision.SEEING
        has_room = is_seeing and len(found.candidates) < REVIEWED_AT_ONCE
        context |= {
            "name": found.name,
            "count": len(found.candidates),
            "matches": found.candidates[:REVIEWED_AT_ONCE],
            "guesses": nearest_guesses(found.candidates) if has_room else [],
            "rejected": found.rejected[:REJECTED_SHOWN],
        }
    else:
        index = index_for(member)
        common = largest(index.tag_counts, TAGS_OFFERED, above=0)
        context["tags"] = [index.names[tag] for tag in common]
    return render(request, "curation/review.html", context)


def duplicates(request: HttpRequest) -> HttpResponse:
    member = member_of(request)
    if request.method == "POST":
        return go_on(request, _settle(request), request.get_full_path())
    page = page_of(request, near_duplicates.Groups(member), GROUPS_ON_A_PAGE)
    groups = [(own, [(each, each.is_editable_by(member)) for each in own.photos]) for own in page]
    model_state = vision.state()
    is_waiting = model_state in vision.AT_WORK or near_duplicates.is_behind()
    context = {"page": page, "groups": groups, "model_state": model_state, "is_waiting": is_waiting}
    return render(request, "curation/near_duplicates.html", context)


def _settle(request: HttpRequest) -> Edit | None:
    member, (ticked, others) = member_of(request), _ticks(request)
    if "keep_all" in request.POST:
        return services.settle_copies(actor=member, keep=ticked | others)
    if not ticked:
        messages.warning(request, _("No copy is ticked, so nothing was changed."))
    elif not (others or "has_more" in request.POST):
        messages.error(request, _("Every copy is ticked. Leave the one that you want to keep."))
    else:
        carry_over = "without_details" not in request.POST
        return services.settle_copies(
            actor=member, keep=others, trash=ticked, carry_over=carry_over
        )
    return None


def _decide(request: HttpRequest, name: str) -> Edit | None:
    (ticked, others), nothing = _ticks(request), set[int]()
    choices = {"reject": (nothing, ticked), "both": (ticked, others)}
    accept, reject = choices.get(request.POST.get("action", ""), (ticked, nothing))
    if not accept | reject:
        messages.warning(request, _("No photo is ticked."))
        return None
    return services.review_tag(actor=member_of(request), name=name, accept=accept, reject=reject)


def _ticks(request: HttpRequest) -> tuple[set[int], set[int]]:
    """Return the photos that were ticked, and the others that were shown."""
    ticks = checked(TicksSerializer, request.POST)
    return set(ticks["ticked"]), set(ticks["shown"]) - set(ticks["ticked"])
