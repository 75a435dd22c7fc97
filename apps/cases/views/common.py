from collections.abc import Callable
from functools import wraps
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext_lazy as _

from apps.accounts.access import member_of
from apps.cases import selectors
from tagsite.methods.ontology.ranking import Method

View = Callable[..., HttpResponse]
METHOD_LABELS: dict[str, Any] = {
    Method.LIKELIHOOD: _("Best match"),
    Method.WEIGHTED: _("Probability-weighted"),
    Method.DISTANCE: _("Distance alone"),
}


def in_base(view: View) -> View:
    """Pass the view the base that its address names, or answer 404 to a non-member."""

    @wraps(view)
    def found(request: HttpRequest, slug: str, **arguments: Any) -> HttpResponse:
        return view(request, selectors.base_for(member_of(request), slug), **arguments)

    return found
