from functools import cached_property

from django.shortcuts import get_object_or_404
from rest_framework.response import Response

from apps.accounts.endpoints import Endpoint
from apps.ontologies.confirming import TouchesCasesError
from apps.ontologies.models import Ontology, Term


class OntologyView(Endpoint):
    """An endpoint below `ontologies/{slug}/`."""

    @cached_property
    def ontology(self) -> Ontology:
        return get_object_or_404(Ontology, slug=self.kwargs["slug"])

    def term(self, code: str) -> Term:
        return get_object_or_404(self.ontology.terms, code=code)

    def handle_exception(self, error: Exception) -> Response:
        if isinstance(error, TouchesCasesError):
            detail = f"{error} Send it again with “confirm”: true."
            return Response({"detail": detail, "cases": error.cases}, status=error.status)
        return super().handle_exception(error)
