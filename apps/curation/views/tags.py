"""The admins' pages for tags. A name travels in the query string, since it may hold a slash."""

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from apps.accounts.access import admins_only, member_of
from apps.core.errors import RefusedError, UnconfirmedError
from apps.core.pages import offer_undo, onward, page_of
from apps.core.query import And
from apps.curation import duplicate_tags
from apps.curation.models import Edit
from apps.curation.selectors.tags import entries
from apps.curation.services import tags as services
from apps.curation.views.edits import go_on
from apps.index import cooccurrence
from apps.index.visible import index_for
from apps.photos.models import TagRule
from apps.search.selectors import SearchParams, search
from apps.search.tag_lookup import completions

ROWS_ON_A_PAGE = 50
PHOTOS_OF_A_TAG = 8


@admins_only
def tags(request: HttpRequest) -> HttpResponse:
    admin = member_of(request)
    index = index_for(admin)
    page = page_of(request, completions(index, request.GET.get("find", "").strip()), ROWS_ON_A_PAGE)
    context = {"page": page, "tags": entries(admin, index, list(page))}
    return render(request, "curation/tags.html", context)


@admins_only
def tag(request: HttpRequest) -> HttpResponse:
    admin = member_of(request)
    index = index_for(admin)
    found = index.tags_named(request.GET.get("name", ""))[:1]
    if not found:
        raise Http404
    (entry,) = entries(admin, index, found)
    if request.method == "POST":
        return _change(request, entry.name)
    hits = search(admin, SearchParams(And((entry.query,))))[:PHOTOS_OF_A_TAG]
    return render(request, "curation/tag.html", {"tag": entry, "hits": hits})


@admins_only
def duplicates(request: HttpRequest) -> HttpResponse:
    if request.method == "POST":
        return _change(request, request.POST.get("name", ""))
    page = page_of(request, duplicate_tags.likely_duplicates(member_of(request)), ROWS_ON_A_PAGE)
    is_looking = not page and (cooccurrence.is_stale() or duplicate_tags.is_stale())
    return render(request, "curation/duplicate_tags.html", {"page": page, "is_looking": is_looking})


@admins_only
@require_POST
def propose_again(request: HttpRequest) -> HttpResponse:
    services.propose_again(name=request.GET.get("name", ""), other=request.GET.get("other", ""))
    return redirect("duplicate-tags")


@admins_only
def rules(request: HttpRequest) -> HttpResponse:
    if request.method == "POST":
        return _change(request, request.POST.get("name", ""))
    page = page_of(request, TagRule.objects.seen_by(member_of(request)), ROWS_ON_A_PAGE)
    return render(request, "curation/tag_rules.html", {"page": page})


@admins_only
@require_POST
def remove_rule(request: HttpRequest, pk: int) -> HttpResponse:
    rule = get_object_or_404(TagRule.objects.seen_by(member_of(request)), pk=pk)
    services.remove_rule(actor=member_of(request), rule=rule)
    messages.success(request, _("The rule is removed. Photos keep the tags that they have."))
    return redirect(onward(request, reverse("tag-rules")))


def _change(request: HttpRequest, name: str) -> HttpResponse:
    """Do what the form asks, and come back to the page with the edit or the refusal on show."""
    try:
        edit = _edit_asked_for(request, name, request.POST.get("other", ""))
    except UnconfirmedError:
        raise
    except RefusedError as error:
        messages.error(request, str(error))
        edit = None
    # Without a rule, nothing leads on from the old name, so its page may be gone.
    is_gone = edit and not edit.rules and "name" in request.GET
    return go_on(request, edit, reverse("tags") if is_gone else request.get_full_path())


def _edit_asked_for(request: HttpRequest, name: str, other: str) -> Edit | None:
    admin, confirm = member_of(request), "confirm" in request.POST
    match request.POST.get("action"):
        case "rename":
            return services.rename_tag(actor=admin, name=name, new_name=other, confirm=confirm)
        case "merge":
            return services.merge_tags(actor=admin, names=[name], into=other, confirm=confirm)
        case "absorb":
            return services.merge_tags(actor=admin, names=[other], into=name, confirm=confirm)
        case "imply":
            return services.add_implication(actor=admin, name=name, implied=other, confirm=confirm)
        case "remove":
            return services.remove_tag(actor=admin, name=name)
        case "apart":
            services.keep_apart(name=name, other=other)
            pair = {"name": name, "other": other}
            text = _("“%(name)s” and “%(other)s” are not the same.") % pair
            offer_undo(request, text, reverse("propose-tags-again", query=pair))
    return None
