from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext as _

from apps.accounts.access import member_of
from apps.core.errors import RefusedError
from apps.core.pages import page_of
from apps.ontologies import browsing
from apps.ontologies.confirming import TouchesCasesError, counting_cases
from apps.ontologies.models import Ontology
from apps.ontologies.services.reverting import revert
from apps.ontologies.views.common import show


def history(request: HttpRequest, slug: str) -> HttpResponse:
    ontology = get_object_or_404(Ontology, slug=slug)
    code = request.GET.get("term", "")
    page = page_of(request, browsing.changes_of(ontology, code), 50)
    term = ontology.terms.filter(code=code).first()
    return show(request, "history", ontology, page=page, term=term)


def change(request: HttpRequest, slug: str, revision: int) -> HttpResponse:
    """Show what a change did, and revert it."""
    ontology = get_object_or_404(Ontology, slug=slug)
    change = get_object_or_404(ontology.changes, revision=revision)
    outcome: dict[str, Any] = {}
    if request.method == "POST":
        try:
            with counting_cases(member_of(request), ontology, "confirm" in request.POST):
                made = revert(actor=member_of(request), change=change)
        except TouchesCasesError as error:
            outcome = {"touched": error}
        except RefusedError as error:
            outcome = {"error": error, "status": error.status}
        else:
            messages.success(request, _("Reverted."))
            return redirect("ontology-change", slug, made.revision)
    page = page_of(request, change.terms.select_related("term").order_by("pk"), 50)
    terms = browsing.described(ontology, page)
    return show(request, "change", ontology, change=change, page=page, terms=terms, **outcome)
