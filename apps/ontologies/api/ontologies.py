from django.db.models import QuerySet
from django.http import HttpResponse
from django.utils.http import content_disposition_header
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, status, viewsets
from rest_framework.decorators import action
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from apps.accounts.access import member_of
from apps.core.api import AnyContentType, validated
from apps.ontologies import browsing, formats, serializers
from apps.ontologies.models import Ontology, Upload
from apps.ontologies.records import Document
from apps.ontologies.selectors import document_of, uploads_of
from apps.ontologies.serializers import OntologySerializer, OntologyUploadSerializer
from apps.ontologies.services import managing, releases, uploads


class OntologyViewSet(mixins.DestroyModelMixin, viewsets.ReadOnlyModelViewSet):
    """Every member reads ontologies. Admins add, describe and delete them."""

    descriptions = {
        "list": "The site's ontologies, which every member may read.",
        "retrieve": "One ontology's details. Its terms are under `terms/`.",
        "destroy": "Delete an ontology and its history, for admins. One that is in use gets 409.",
    }
    queryset = browsing.ontologies()
    serializer_class = OntologySerializer
    lookup_field = "slug"

    @extend_schema(
        request=serializers.NewOntologySerializer,
        responses={201: OntologySerializer, 202: OntologyUploadSerializer},
    )
    def create(self, request: Request) -> Response:
        """Add an empty ontology, or import a `file`: 202, then follow the upload's `stage`."""
        member = member_of(request)
        body = validated(serializers.NewOntologySerializer, request.data)
        if "file" in body:
            return _accepted(uploads.receive(actor=member, slug=body["slug"], file=body["file"]))
        document = Document(title=body.get("title", ""))
        ontology = releases.create_ontology(actor=member, slug=body["slug"], document=document)
        return self._answer(ontology, status.HTTP_201_CREATED)

    @extend_schema(request=serializers.OntologyEditSerializer)
    def partial_update(self, request: Request, slug: str) -> Response:
        """Change the title, the description or the curators."""
        ontology = self.get_object()
        body = validated(serializers.OntologyEditSerializer, request.data, partial=True)
        managing.describe(actor=member_of(request), ontology=ontology, **body)
        return self._answer(ontology)

    def perform_destroy(self, instance: Ontology) -> None:
        managing.delete_ontology(actor=member_of(self.request), ontology=instance)

    @extend_schema(
        request={MultiPartParser.media_type: serializers.OntologyFileSerializer},
        responses={202: OntologyUploadSerializer},
    )
    @action(detail=True, methods=["post"])
    def releases(self, request: Request, slug: str) -> Response:
        """Send a new release. Nothing changes until you accept the upload's `preview`."""
        ontology = self.get_object()
        file = validated(serializers.OntologyFileSerializer, request.data)["file"]
        return _accepted(
            uploads.receive_release(actor=member_of(request), ontology=ontology, file=file)
        )

    @extend_schema(
        parameters=[serializers.OntologyExportSerializer],
        responses={(200, "*/*"): OpenApiTypes.BINARY},
    )
    @action(detail=True, content_negotiation_class=AnyContentType)
    def export(self, request: Request, slug: str) -> HttpResponse:
        """The whole ontology as a file, with its local edits."""
        name = validated(serializers.OntologyExportSerializer, request.query_params)["format"]
        format = formats.FORMATS[name]
        return HttpResponse(
            formats.write(document_of(self.get_object()), slug, name),
            content_type=format.media_type,
            headers={
                "Content-Disposition": content_disposition_header(True, slug + format.endings[0])
            },
        )

    def _answer(self, ontology: Ontology, code: int = status.HTTP_200_OK) -> Response:
        return Response(
            self.get_serializer(self.get_queryset().get(pk=ontology.pk)).data, status=code
        )


class UploadViewSet(mixins.DestroyModelMixin, viewsets.ReadOnlyModelViewSet):
    """The ontology files that you sent in the last week. Deleting one cancels it."""

    descriptions = {
        "list": "The ontology files that you sent in the last week.",
        "retrieve": "Poll this until its `stage` is `loaded`, `refused` or `previewed`.",
        "destroy": "Discard an upload. What it has loaded already stays.",
    }
    queryset = Upload.objects.none()
    lookup_value_regex = r"\d+"

    def get_queryset(self) -> QuerySet[Upload]:
        return uploads_of(member_of(self.request))

    def get_serializer_class(self) -> type[serializers.ListedUploadSerializer]:
        is_list = self.action == "list"
        return serializers.ListedUploadSerializer if is_list else OntologyUploadSerializer

    def perform_destroy(self, instance: Upload) -> None:
        uploads.discard(upload=instance)

    @extend_schema(request=None, responses={202: OntologyUploadSerializer})
    @action(detail=True, methods=["post"])
    def accept(self, request: Request, pk: str) -> Response:
        """Load a previewed release. If the ontology has changed since, it is previewed again."""
        upload = self.get_object()
        uploads.accept(actor=member_of(request), upload=upload)
        return _accepted(upload)


def _accepted(upload: Upload) -> Response:
    return Response(OntologyUploadSerializer(upload).data, status=status.HTTP_202_ACCEPTED)
