from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from apps.accounts.access import member_of
from apps.core.errors import RefusedError
from apps.core.pages import page_of
from apps.curation import near_duplicates, review
from apps.engine.arrays import largest
from apps.search.scope import scope_of
from apps.search.selectors import nearest_guesses
from apps.search.suggestions.services import decide
from apps.vision import selectors as vision

REVIEWED_AT_ONCE = 60
REJECTED_SHOWN = 30
TAGS_OFFERED = 40
GROUPS_ON_A_PAGE = 20


def review_tag(request: HttpRequest) -> HttpResponse:
    member, name = member_of(request), request.GET.get("tag", "").strip()
    if request.method == "POST":
        _decide(request, name)
        return redirect(reverse("review-tag", query={"tag": name}))
    context: dict[str, object] = {"sight": vision.state()}
    if name:
        found = review.review_of(member, name)
        has_room = len(found.candidates) < REVIEWED_AT_ONCE and context["sight"] in vision.SEEING
        context |= {
            "name": found.name,
            "count": len(found.candidates),
            "matches": found.candidates[:REVIEWED_AT_ONCE],
            "guesses": nearest_guesses(found.candidates) if has_room else [],
            "rejected": found.rejected[:REJECTED_SHOWN],
        }
    else:
        scope = scope_of(member)
        common = largest(scope.tag_counts, TAGS_OFFERED, above=0)
        context["tags"] = [scope.names[tag] for tag in common]
    return render(request, "curation/review.html", context)


def duplicates(request: HttpRequest) -> HttpResponse:
    member = member_of(request)
    if request.method == "POST":
        trash = _ids(request, "ticked")
        near_duplicates.settle(actor=member, keep=_ids(request, "shown") - trash, trash=trash)
        if trash:
            moved = ngettext(
                "%(n)d photo is in the trash.", "%(n)d photos are in the trash.", len(trash)
            )
            messages.success(request, moved % {"n": len(trash)})
        return redirect(request.get_full_path())
    page = page_of(request, near_duplicates.Groups(member), GROUPS_ON_A_PAGE)
    groups = [
        (group, [(each, each.is_editable_by(member)) for each in group.photos])
        for group in page.object_list
    ]
    context = {"page": page, "groups": groups, "sight": vision.state()}
    return render(request, "curation/near_duplicates.html", context)


def _decide(request: HttpRequest, name: str) -> None:
    ticked, action = _ids(request, "ticked"), request.POST.get("action")
    accept = set() if action == "reject" else ticked
    reject = {"reject": ticked, "both": _ids(request, "shown") - ticked}.get(action or "", set())
    decide(actor=member_of(request), name=name, accept=accept, reject=reject)
    counts = {"accepted": len(accept), "rejected": len(reject)}
    messages.success(request, _("Tagged: %(accepted)d. Rejected: %(rejected)d.") % counts)


def _ids(request: HttpRequest, field: str) -> set[int]:
    values = request.POST.getlist(field)
    if not all(value.isdecimal() and len(value) < 19 for value in values):
        raise RefusedError(_("The form is damaged. Open the page again."))
    return set(map(int, values))
