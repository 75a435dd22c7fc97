"""What curation adds to the results page, which belongs to an app below it."""

from typing import Any

from django import template
from django.utils.http import urlencode

from apps.curation.models import Album
from apps.curation.selectors.selections import literal_matches
from apps.search.selectors import SearchParams

register = template.Library()


@register.simple_tag(takes_context=True)
def open_album(context: template.RequestContext) -> Album | None:
    """Return the album that the results were reached through."""
    pk, user = context.request.GET.get("album", ""), context["user"]
    if not (pk.isdecimal() and user.is_authenticated):
        return None
    return Album.objects.visible_to(user).filter(pk=pk).first()


@register.filter
def as_parameters(params: SearchParams) -> str:
    """Return a search as REST takes it, without whatever else the page's address holds."""
    given = {name: value for name, value in vars(params).items() if value is not None}
    return urlencode(given | {"q": str(params.q)}, doseq=True)


@register.simple_tag(takes_context=True)
def select_all(context: template.RequestContext) -> dict[str, Any]:
    """Tell how many photos "select all" takes, and which of those on this page it leaves."""
    results = context["results"]
    literal = literal_matches(results.index, context["params"], results.match.found)
    count = int(literal.sum())
    left = [hit.photo.pk for hit in context["page"].object_list if not literal[hit.row]]
    return {"count": count, "is_all": count == len(results), "left": left}
