from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from rest_framework.response import Response

from apps.accounts.endpoints import operation
from apps.core.api import ConfirmableSerializer
from apps.ontologies import browsing, serializers
from apps.ontologies.api.common import OntologyView
from apps.ontologies.confirming import counting_cases
from apps.ontologies.models import Change
from apps.ontologies.serializers import OntologyChangeSerializer
from apps.ontologies.services.reverting import revert


class ChangesView(OntologyView):
    @operation(OntologyChangeSerializer, query=serializers.ChangesQuerySerializer, many=True)
    def get(self) -> QuerySet[Change]:
        """The history, the latest change first."""
        return browsing.changes_of(self.ontology, self.query["term"])


class ChangedTermsView(OntologyView):
    @operation(serializers.TermDifferenceSerializer, many=True)
    def get(self) -> Response:
        """What one change did to each term."""
        change = get_object_or_404(self.ontology.changes, revision=self.kwargs["revision"])
        entries = self.paginate_queryset(change.terms.select_related("term").order_by("pk"))
        return self.get_paginated_response(browsing.described(self.ontology, entries or []))


class RevertView(OntologyView):
    @operation(OntologyChangeSerializer, body=ConfirmableSerializer, status=201)
    def post(self) -> Change:
        """Undo a change by a new one. Later edits stay; one that clashes gets 409."""
        change = get_object_or_404(self.ontology.changes, revision=self.kwargs["revision"])
        with counting_cases(self.member, self.ontology, self.body["confirm"]):
            made = revert(actor=self.member, change=change)
        return browsing.changes_of(self.ontology).get(pk=made.pk)
