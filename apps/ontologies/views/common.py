from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render

from apps.accounts.access import member_of
from apps.ontologies.models import Ontology, Term


def term_or_404(slug: str, code: str) -> Term:
    return get_object_or_404(get_object_or_404(Ontology, slug=slug).terms, code=code)


def show(
    request: HttpRequest, template: str, ontology: Ontology, status: int = 200, **context: Any
) -> HttpResponse:
    """Draw one of the pages that share an ontology's heading and tabs."""
    context |= {"ontology": ontology, "can_curate": ontology.is_curated_by(member_of(request))}
    return render(request, f"ontologies/{template}.html", context, status=status)
