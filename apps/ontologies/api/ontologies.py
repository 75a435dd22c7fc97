from django.db.models import QuerySet
from django.http import HttpResponse
from django.utils.http import content_disposition_header
from rest_framework import mixins
from rest_framework.response import Response

from apps.accounts.endpoints import FILE_OF_ONE, POST_TO_ONE, ReadableSet, operation
from apps.core.api import FileSerializer
from apps.ontologies import browsing, formats, serializers
from apps.ontologies.models import Ontology, Upload
from apps.ontologies.records import Document
from apps.ontologies.selectors import document_of, uploads_of
from apps.ontologies.serializers import OntologySerializer, OntologyUploadSerializer
from apps.ontologies.services import managing, releases, uploads


class OntologyViewSet(mixins.DestroyModelMixin, ReadableSet):
    """Every member reads ontologies. Admins add, describe and delete them."""

    descriptions = {
        "list": "The site's ontologies, which every member may read.",
        "retrieve": "One ontology's details. Its terms are under `terms/`.",
        "destroy": "Delete an ontology and its history, for admins. One that is in use gets 409.",
    }
    queryset = browsing.ontologies()
    serializer_class = OntologySerializer
    lookup_field, lookup_value_converter = "slug", "str"

    @operation(
        body=serializers.NewOntologySerializer,
        responses={201: OntologySerializer, 202: OntologyUploadSerializer},
    )
    def create(self) -> Response:
        """Add an empty ontology, or import a `file`: 202, then follow the upload's `stage`."""
        slug, document = self.body["slug"], Document(title=self.body.get("title", ""))
        if "file" in self.body:
            upload = uploads.receive(actor=self.member, slug=slug, file=self.body["file"])
            return Response(OntologyUploadSerializer(upload).data, 202)
        made = releases.create_ontology(actor=self.member, slug=slug, document=document)
        return Response(OntologySerializer(self.get_queryset().get(pk=made.pk)).data, 201)

    @operation(OntologySerializer, body=serializers.OntologyEditSerializer, partial=True)
    def partial_update(self) -> Ontology:
        """Change the title, the description or the curators."""
        managing.describe(actor=self.member, ontology=self.get_object(), **self.body)
        return self.get_object()

    def perform_destroy(self, instance: Ontology) -> None:
        managing.delete_ontology(actor=self.member, ontology=instance)

    @operation(OntologyUploadSerializer, body=FileSerializer, status=202, route=POST_TO_ONE)
    def releases(self) -> Upload:
        """Send a new release. Nothing changes until you accept the upload's `preview`."""
        return uploads.receive_release(actor=self.member, ontology=self.get_object(), **self.body)

    @operation(
        query=serializers.OntologyExportSerializer,
        responses={(200, "*/*"): bytes},
        route=FILE_OF_ONE,
    )
    def export(self) -> HttpResponse:
        """The whole ontology as a file, with its local edits."""
        slug, format = self.kwargs["slug"], formats.FORMATS[self.query["format"]]
        data = formats.write(document_of(self.get_object()), slug, self.query["format"])
        disposition = content_disposition_header(True, slug + format.endings[0])
        return HttpResponse(data, format.media_type, headers={"Content-Disposition": disposition})


class UploadViewSet(mixins.DestroyModelMixin, ReadableSet):
    """The ontology files that you sent in the last week. Deleting one cancels it."""

    descriptions = {
        "list": "The ontology files that you sent in the last week.",
        "retrieve": "Poll this until its `stage` is `loaded`, `refused` or `previewed`.",
        "destroy": "Discard an upload. What it has loaded already stays.",
    }

    def get_queryset(self) -> QuerySet[Upload]:
        return uploads_of(self.member)

    def get_serializer_class(self) -> type[serializers.ListedUploadSerializer]:
        is_list = self.action == "list"
        return serializers.ListedUploadSerializer if is_list else OntologyUploadSerializer

    def perform_destroy(self, instance: Upload) -> None:
        uploads.discard(upload=instance)

    @operation(OntologyUploadSerializer, status=202, route=POST_TO_ONE)
    def accept(self) -> Upload:
        """Load a previewed release. If the ontology has changed since, it is previewed again."""
        upload = self.get_object()
        uploads.accept(actor=self.member, upload=upload)
        return upload
