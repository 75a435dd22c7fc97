"""The pages that list photos: everything, a search, and a photo's related photos."""

from collections.abc import Callable
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.translation import gettext_lazy as _
from rest_framework.exceptions import ValidationError

from apps.accounts.access import open_to_visitors
from apps.concepts.relatedness import measures_in_use
from apps.core.api import reason_of
from apps.core.errors import RefusedError
from apps.core.query import And, Clause, Filter, Not, narrowed
from apps.photos.fields import DETAILS
from apps.photos.models import Photo
from apps.search import selectors
from apps.search.ranking.methods import METHOD_LABELS, PICTURE_METHODS
from apps.search.results import Results, Sort
from apps.search.selectors import SearchParams
from apps.search.serializers import params_in
from apps.search.tag_lookup import respelt
from apps.search.views import folders, maps
from apps.search.views.stretches import stretch_of
from apps.vision import selectors as vision

PAGE_SIZE = 60
FACETS_SHOWN = 10
# In this order. Only the first few groups are open.
FACET_TITLES = {
    "related_tags": _("Related tags"),
    "tags": _("Tags"),
    **{DETAILS[name].facet: DETAILS[name].label for name in ("people", "place")},
    "years": _("Year"),
    **{detail.facet: detail.label for detail in DETAILS.values() if detail.facet},
    "owners": _("Added by"),
}


@open_to_visitors
def browse(request: HttpRequest) -> HttpResponse:
    return results_page(request, lambda params: selectors.search(request.user, params))


@open_to_visitors
def related(request: HttpRequest, pk: int) -> HttpResponse:
    photo = get_object_or_404(Photo.objects.visible_to(request.user), pk=pk)
    number = request.GET.get("page", "1")
    depth = int(number) * PAGE_SIZE + 1 if number.isdecimal() and len(number) < 9 else None
    return results_page(
        request, lambda params: selectors.related(request.user, photo, params, depth), source=photo
    )


def results_page(
    request: HttpRequest, find: Callable[[SearchParams], Results], **context: Any
) -> HttpResponse:
    if not context:
        context["search_text"] = request.GET.get("q", "")
    try:
        params = params_in(request.GET)
        results = find(params)
    except (RefusedError, ValidationError) as error:
        context["reason"] = reason_of(error)
        return render(request, "search/bad_query.html", context, status=400)
    if "clusters" in request.GET:
        return maps.clusters(request, results)
    is_everything = not params.q.clauses and results.match.score is None and "source" not in context
    context |= {"params": params, "results": results, "is_everything": is_everything}
    # Filters give every photo the same reason, which the heading shows already.
    has_only_filters = all(isinstance(each, Filter | Not) for each in params.q.clauses)
    context["is_obvious"] = has_only_filters and results.match.score is None
    context |= stretch_of(request, results, PAGE_SIZE)
    if "stretch" in request.GET:
        return render(request, "search/stretch.html", context)
    page, model_state = context["page"], vision.state()
    sees = params.method in PICTURE_METHODS and results.match.score is not None
    has_guesses = sees and model_state in vision.SEEING and not page.has_next()
    context |= {
        "model_state": model_state if sees else None,
        "is_waiting": sees and model_state in vision.AT_WORK and not len(results),
        "takes_pictures": model_state in vision.SEEING and request.user.is_authenticated,
        "guesses": selectors.nearest_guesses(results) if has_guesses else [],
        "facets": _facet_links(params.q, results),
        "clauses": _removable_clauses(params.q),
        "respelt": respelt(results.index, params.q, has_results=len(results) > 0),
        "sorts": [
            choice for choice in Sort.choices if results.match.score or choice[0] != Sort.RELEVANCE
        ],
        "methods": METHOD_LABELS.items(),
        "measures": measures_in_use(),
    }
    match request.GET.get("view"):
        case "map":
            return maps.map_page(request, context | {"view": "map"})
        case "folders":
            return folders.folders_page(request, context | {"view": "folders"}, find)
    return render(request, "search/browse.html", context | {"view": "photos"})


def _facet_links(query: And, results: Results) -> list[dict[str, Any]]:
    """Leave out what is already chosen or offered above, and what every result has."""
    listed, groups = set(query.clauses), []
    for kind, title in FACET_TITLES.items():
        telling = (facet for facet in results.facets[kind] if facet.count < len(results))
        facets = [facet for facet in telling if facet.query not in listed]
        facets = facets if kind == "years" else facets[:FACETS_SHOWN]
        listed |= {facet.query for facet in facets}
        links = [
            (facet, str(narrowed(query, facet.query)), str(narrowed(query, Not(facet.query))))
            for facet in facets
        ]
        if links:
            groups.append({"title": title, "links": links})
    return groups


def _removable_clauses(query: And) -> list[tuple[str, str]]:
    def label(clause: Clause) -> str:
        return str(_("map area") if isinstance(clause, Filter) and clause.name == "box" else clause)

    return [
        (label(clause), str(And(tuple(other for other in query.clauses if other != clause))))
        for clause in query.clauses
    ]
