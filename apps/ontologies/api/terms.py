from collections.abc import Callable

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import status
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import Serializer

from apps.accounts.access import member_of
from apps.core.api import validated
from apps.ontologies import browsing, serializers
from apps.ontologies.api.common import OntologyView
from apps.ontologies.confirming import counting_cases
from apps.ontologies.models import TOP, Term
from apps.ontologies.serializers import OntologyTermSerializer, shown_terms
from apps.ontologies.services import editing


class TermView(OntologyView):
    serializer_class = OntologyTermSerializer

    def answer(self, term: Term, code: int = status.HTTP_200_OK) -> Response:
        return Response(shown_terms(self.ontology, [term])[0], status=code)

    def carry_out(
        self, service: Callable[..., Term], body: type[Serializer], code: str = ""
    ) -> Response:
        """Edit the term that the address, or else the body, names."""
        actor, fields = member_of(self.request), validated(body, self.request.data)
        term = self.term(code or fields.pop("term"))
        with counting_cases(actor, self.ontology, fields.pop("confirm")):
            saved = service(actor=actor, term=term, **fields)
        return self.answer(saved)


class TermsView(TermView):
    @extend_schema(
        operation_id="ontologies_terms_list",
        parameters=[serializers.TermQuerySerializer],
        responses=OntologyTermSerializer(many=True),
    )
    def get(self, request: Request, slug: str) -> Response:
        """List or search the terms. Retired ones are included, after the live ones that match."""
        query = validated(serializers.TermQuerySerializer, request.query_params.dict())
        page = self.paginate_queryset(self._terms(**query))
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

    @extend_schema(request=serializers.NewTermSerializer, responses={201: OntologyTermSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Add a term. Without an `id` it gets a local one."""
        body = validated(serializers.NewTermSerializer, request.data)
        term = editing.add_term(actor=member_of(request), ontology=self.ontology, **body)
        return self.answer(term, status.HTTP_201_CREATED)


class OneTermView(TermView):
    def get(self, request: Request, slug: str, code: str) -> Response:
        """One term, by its own id."""
        return self.answer(self.term(code))

    @extend_schema(request=serializers.TermEditSerializer)
    def patch(self, request: Request, slug: str, code: str) -> Response:
        """Rename, move or describe a term. A list that you send replaces the whole list."""
        return self.carry_out(editing.edit_term, serializers.TermEditSerializer, code)


class MergeView(TermView):
    @extend_schema(request=serializers.MergeTermSerializer)
    def post(self, request: Request, slug: str) -> Response:
        """Retire a term in favour of another, which gains its names, children and cases."""
        return self.carry_out(editing.merge_term, serializers.MergeTermSerializer)


class RetireView(TermView):
    @extend_schema(request=serializers.RetireTermSerializer)
    def post(self, request: Request, slug: str) -> Response:
        """Take a term out of use. Its children move up to its parents."""
        return self.carry_out(editing.retire_term, serializers.RetireTermSerializer)


class RestoreView(TermView):
    @extend_schema(request=serializers.RestoreTermSerializer)
    def post(self, request: Request, slug: str) -> Response:
        """Bring a retired term back, under the parents that you name."""
        return self.carry_out(editing.restore_term, serializers.RestoreTermSerializer)


class NeighbourhoodView(OntologyView):
    serializer_class = serializers.NeighbourhoodSerializer

    def get(self, request: Request, slug: str, code: str) -> Response:
        """The terms one link away, with their labels. Long lists hold their first 100."""
        return Response(self.get_serializer(browsing.neighbourhood_of(self.term(code))).data)
