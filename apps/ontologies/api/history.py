from django.shortcuts import get_object_or_404
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import status
from rest_framework.request import Request
from rest_framework.response import Response

from apps.accounts.access import member_of
from apps.core.api import validated
from apps.ontologies import browsing, serializers
from apps.ontologies.api.common import OntologyView
from apps.ontologies.confirming import counting_cases
from apps.ontologies.serializers import OntologyChangeSerializer
from apps.ontologies.services.reverting import revert


class ChangesView(OntologyView):
    serializer_class = OntologyChangeSerializer

    @extend_schema(
        parameters=[OpenApiParameter("term", description="Only the changes to this id.")],
        responses=OntologyChangeSerializer(many=True),
    )
    def get(self, request: Request, slug: str) -> Response:
        """The history, the latest change first."""
        changes = browsing.changes_of(self.ontology, request.query_params.get("term", ""))
        page = self.get_serializer(self.paginate_queryset(changes), many=True)
        return self.get_paginated_response(page.data)


class ChangedTermsView(OntologyView):
    @extend_schema(responses=serializers.TermDifferenceSerializer(many=True))
    def get(self, request: Request, slug: str, revision: int) -> Response:
        """What one change did to each term."""
        change = get_object_or_404(self.ontology.changes, revision=revision)
        entries = self.paginate_queryset(change.terms.select_related("term").order_by("pk"))
        return self.get_paginated_response(browsing.described(self.ontology, entries or []))


class RevertView(OntologyView):
    @extend_schema(
        request=serializers.ConfirmedEditSerializer, responses={201: OntologyChangeSerializer}
    )
    def post(self, request: Request, slug: str, revision: int) -> Response:
        """Undo a change by a new one. Later edits stay; one that clashes gets 409."""
        change = get_object_or_404(self.ontology.changes, revision=revision)
        confirm = validated(serializers.ConfirmedEditSerializer, request.data)["confirm"]
        with counting_cases(member_of(request), self.ontology, confirm):
            made = revert(actor=member_of(request), change=change)
        shown = OntologyChangeSerializer(browsing.changes_of(self.ontology).get(pk=made.pk))
        return Response(shown.data, status=status.HTTP_201_CREATED)
