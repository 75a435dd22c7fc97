"""The admins' pages for tags. A name travels in the query string, since it may hold a slash."""

from collections.abc import Callable, Mapping

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from apps.accounts.access import admins_only, member_of
from apps.core.errors import RefusedError
from apps.core.pages import page_of
from apps.curation.models import Edit
from apps.curation.selectors.duplicates import likely_duplicates
from apps.curation.selectors.tags import entries, rules_seen_by
from apps.curation.services import tags as services
from apps.search.scope import scope_of
from apps.search.tag_lookup import completions

ROWS_ON_A_PAGE = 50


@admins_only
def tags(request: HttpRequest) -> HttpResponse:
    admin = member_of(request)
    scope = scope_of(admin)
    found = completions(scope, request.GET.get("find", "").strip())
    page = page_of(request, found.tolist(), ROWS_ON_A_PAGE)
    context = {"page": page, "tags": entries(admin, scope, list(page))}
    return render(request, "curation/tags.html", context)


@admins_only
def tag(request: HttpRequest) -> HttpResponse:
    admin = member_of(request)
    scope = scope_of(admin)
    found = scope.tags_named(request.GET.get("name", ""))[:1]
    if not found:
        raise Http404
    (entry,) = entries(admin, scope, found)
    if request.method == "POST":
        name, other = entry.name, request.POST.get("other", "")
        actions: dict[str, Callable[[], Edit]] = {
            "rename": lambda: services.rename_tag(actor=admin, name=name, new_name=other),
            "merge": lambda: services.merge_tags(actor=admin, names=[name], into=other),
            "alias": lambda: services.merge_tags(actor=admin, names=[other], into=name),
            "imply": lambda: services.add_implication(actor=admin, name=name, implied=other),
        }
        return _act(request, actions)
    return render(request, "curation/tag.html", {"tag": entry, "edit": _last_edit(request)})


@admins_only
def duplicates(request: HttpRequest) -> HttpResponse:
    admin = member_of(request)
    if request.method == "POST":
        name, other = request.POST.get("name", ""), request.POST.get("other", "")
        actions: dict[str, Callable[[], Edit | None]] = {
            "merge": lambda: services.merge_tags(actor=admin, names=[name], into=other),
            "reverse": lambda: services.merge_tags(actor=admin, names=[other], into=name),
            "apart": lambda: services.keep_apart(name=name, other=other),
        }
        return _act(request, actions)
    page = page_of(request, likely_duplicates(admin), ROWS_ON_A_PAGE)
    return render(
        request, "curation/duplicate_tags.html", {"page": page, "edit": _last_edit(request)}
    )


@admins_only
def rules(request: HttpRequest) -> HttpResponse:
    admin = member_of(request)
    if request.method == "POST":
        name, other = request.POST.get("name", ""), request.POST.get("other", "")
        actions: dict[str, Callable[[], Edit]] = {
            "alias": lambda: services.merge_tags(actor=admin, names=[name], into=other),
            "imply": lambda: services.add_implication(actor=admin, name=name, implied=other),
        }
        return _act(request, actions)
    page = page_of(request, rules_seen_by(admin), ROWS_ON_A_PAGE)
    return render(request, "curation/tag_rules.html", {"page": page, "edit": _last_edit(request)})


@admins_only
@require_POST
def remove_rule(request: HttpRequest, pk: int) -> HttpResponse:
    rule = get_object_or_404(rules_seen_by(member_of(request)), pk=pk)
    services.remove_rule(actor=member_of(request), rule=rule)
    messages.success(request, _("The rule is removed. Photos keep the tags that they have."))
    name = request.POST.get("tag")
    return redirect(reverse("tag", query={"name": name}) if name else reverse("tag-rules"))


def _act(request: HttpRequest, actions: Mapping[str, Callable[[], Edit | None]]) -> HttpResponse:
    """Do what the form asks, and come back to the page with the edit or the refusal on show."""
    query = request.GET.copy()
    query.pop("edit", None)
    action = actions.get(request.POST.get("action", ""))
    try:
        if edit := action and action():
            if not edit.rules:
                # No alias leads on from the old name, so its page may be gone.
                return redirect(edit)
            query["edit"] = str(edit.pk)
    except RefusedError as error:
        messages.error(request, str(error))
    return redirect(f"{request.path}?{query.urlencode()}")


def _last_edit(request: HttpRequest) -> Edit | None:
    pk = request.GET.get("edit", "")
    edits = Edit.objects.filter(actor=member_of(request))
    return edits.filter(pk=pk).first() if pk.isdecimal() else None
