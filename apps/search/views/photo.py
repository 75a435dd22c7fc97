from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from apps.accounts.access import member_of, open_to_visitors
from apps.core.query import Filter
from apps.index.visible import VisibleIndex
from apps.index.words import number_forms, plain_text
from apps.photos.history import history_of
from apps.photos.models import Photo
from apps.search import selectors
from apps.search.suggestions.default import Suggestion
from apps.search.suggestions.methods import DEFAULT_METHOD, METHODS, suggestions_for
from apps.search.views.trail import trail_of

SUGGESTIONS_SHOWN = 8
STEPS_SHOWN = 5
LEAST_SCORE_SHOWN = 0.04


@open_to_visitors
def photo(request: HttpRequest, pk: int) -> HttpResponse:
    shown = get_object_or_404(Photo.objects.visible_to(request.user).select_related("owner"), pk=pk)
    trail = trail_of(request, shown)
    # If an edit takes the photo out of the results, only a true rank can say what came next.
    if trail and trail.moved_to:
        return redirect(trail.moved_to)
    related = selectors.related(request.user, shown, selectors.SearchParams())
    groups = selectors.related_by_facet(related, shown)
    can_edit = shown.is_editable_by(request.user)
    method = next((name for name in METHODS if name == request.GET.get("suggest")), DEFAULT_METHOD)
    context = {
        "suggestions": _worth_showing(related.index, shown, method) if can_edit else [],
        "suggest": method,
        "suggestion_methods": list(METHODS),
        "photo": shown,
        "details": shown.details_for(request.user),
        "steps": history_of(shown, member_of(request))[:STEPS_SHOWN] if can_edit else [],
        "trail": trail,
        "search_text": request.GET.get("q", "") if trail else "",
        "can_edit": can_edit,
        "tags": [Filter("tag", name) for name in shown.tag_names],
        "tag_lines": "\n".join(shown.tag_names),
        "owner_filter": Filter("owner", shown.owner.username),
        "related_count": len(related),
        "groups": [(tag and Filter("tag", tag), hits) for tag, hits in groups.items()],
    }
    return render(request, "search/photo.html", context)


def _worth_showing(index: VisibleIndex, photo: Photo, method: str) -> list[Suggestion]:
    """Return the likely suggestions, and only one of a word's singular and plural."""
    least = LEAST_SCORE_SHOWN if method == DEFAULT_METHOD else 0
    taken, shown = {plain_text(name) for name in photo.tag_names}, []
    for suggestion in suggestions_for(index, selectors.row_of(index, photo), method):
        word = plain_text(suggestion.name)
        if suggestion.score >= least and taken.isdisjoint(number_forms(word)):
            taken.add(word)
            shown.append(suggestion)
    return shown[:SUGGESTIONS_SHOWN]
