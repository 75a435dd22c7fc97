from collections.abc import Callable
from typing import Any

from django.db.models import QuerySet
from rest_framework.response import Response

from apps.accounts.endpoints import operation
from apps.ontologies import browsing, serializers
from apps.ontologies.api.common import OntologyView
from apps.ontologies.confirming import counting_cases
from apps.ontologies.models import TOP, Term
from apps.ontologies.serializers import OntologyTermSerializer, shown_terms
from apps.ontologies.services import editing


class TermView(OntologyView):
    def shown(self, term: Term) -> dict[str, Any]:
        return shown_terms(self.ontology, [term])[0]

    def carry_out(self, service: Callable[..., Term]) -> dict[str, Any]:
        """Edit the term that the address, or else the body, names."""
        term = self.term(self.kwargs.get("code") or self.body.pop("term"))
        with counting_cases(self.member, self.ontology, self.body.pop("confirm")):
            saved = service(actor=self.member, term=term, **self.body)
        return self.shown(saved)


class TermsView(TermView):
    @operation(
        OntologyTermSerializer,
        query=serializers.TermQuerySerializer,
        many=True,
        operation_id="ontologies_terms_list",
    )
    def get(self) -> Response:
        """List or search the terms. Retired ones are included, after the live ones that match."""
        page = self.paginate_queryset(self._terms(**self.query))
        return self.get_paginated_response(shown_terms(self.ontology, list(page or [])))

    def _terms(
        self, q: str, parent: str, top: bool, obsolete: bool | None, edited: bool | None
    ) -> QuerySet[Term]:
        terms = browsing.search(self.ontology, q) if q else self.ontology.terms.order_by("code")
        if parent or top:
            children = browsing.linked_to(self.ontology, self.term(parent).code if parent else TOP)
            terms = terms.filter(pk__in=children.values("pk")) if q else children
        if obsolete is not None:
            terms = terms.filter(obsolete=obsolete)
        return terms if edited is None else terms.filter(released__isnull=not edited)

    @operation(OntologyTermSerializer, body=serializers.NewTermSerializer, status=201)
    def post(self) -> dict[str, Any]:
        """Add a term. Without an `id` it gets a local one."""
        return self.shown(editing.add_term(actor=self.member, ontology=self.ontology, **self.body))


class OneTermView(TermView):
    @operation(OntologyTermSerializer)
    def get(self) -> dict[str, Any]:
        """One term, by its own id."""
        return self.shown(self.term(self.kwargs["code"]))

    @operation(OntologyTermSerializer, body=serializers.TermEditSerializer)
    def patch(self) -> dict[str, Any]:
        """Rename, move or describe a term. A list that you send replaces the whole list."""
        return self.carry_out(editing.edit_term)


class MergeView(TermView):
    @operation(OntologyTermSerializer, body=serializers.MergeTermSerializer)
    def post(self) -> dict[str, Any]:
        """Retire a term in favour of another, which gains its names, children and cases."""
        return self.carry_out(editing.merge_term)


class RetireView(TermView):
    @operation(OntologyTermSerializer, body=serializers.RetireTermSerializer)
    def post(self) -> dict[str, Any]:
        """Take a term out of use. Its children move up to its parents."""
        return self.carry_out(editing.retire_term)


class RestoreView(TermView):
    @operation(OntologyTermSerializer, body=serializers.RestoreTermSerializer)
    def post(self) -> dict[str, Any]:
        """Bring a retired term back, under the parents that you name."""
        return self.carry_out(editing.restore_term)


class NeighbourhoodView(OntologyView):
    @operation(serializers.NeighbourhoodSerializer)
    def get(self) -> browsing.Neighbourhood:
        """The terms one link away, with their labels. Long lists hold their first 100."""
        return browsing.neighbourhood_of(self.term(self.kwargs["code"]))
