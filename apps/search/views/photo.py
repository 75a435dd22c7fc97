from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render

from apps.accounts.access import open_to_visitors
from apps.photos.models import Photo
from apps.search import selectors
from apps.search.query import Filter
from apps.search.suggestions.methods import DEFAULT_METHOD, METHODS, suggestions_for

SUGGESTIONS_SHOWN = 8
LEAST_SCORE_SHOWN = 0.04


@open_to_visitors
def photo(request: HttpRequest, pk: int) -> HttpResponse:
    shown = get_object_or_404(Photo.objects.visible_to(request.user).with_details(), pk=pk)
    related = selectors.related(request.user, shown, selectors.Asked())
    groups = selectors.related_by_facet(related, shown)
    can_edit = shown.is_editable_by(request.user)
    row = selectors.row_of(related.scope, shown)
    method = next((name for name in METHODS if name == request.GET.get("suggest")), DEFAULT_METHOD)
    least = LEAST_SCORE_SHOWN if method == DEFAULT_METHOD else 0
    suggestions = (
        suggestions_for(related.scope, row, method)[:SUGGESTIONS_SHOWN] if can_edit else []
    )
    context = {
        "suggestions": [each for each in suggestions if each.score >= least],
        "suggest": method,
        "suggestion_methods": list(METHODS),
        "photo": shown,
        "can_edit": can_edit,
        "tags": [Filter("tag", name) for name in shown.tag_names],
        "tag_lines": "\n".join(shown.tag_names),
        "owner_filter": Filter("owner", shown.owner.username),
        "related_count": len(related),
        "groups": [(tag and Filter("tag", tag), hits) for tag, hits in groups.items()],
    }
    return render(request, "search/photo.html", context)
