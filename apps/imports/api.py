from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers, status, viewsets
from rest_framework.decorators import action
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from apps.accounts.access import member_of
from apps.core.api import Choice, StrictSerializer, validated
from apps.imports import selectors, services
from apps.imports.models import Import, Line, Outcome, State
from apps.photos.models import Visibility


class ImportSerializer(serializers.ModelSerializer):
    state = serializers.ChoiceField(State.choices, source="status")
    counts = serializers.SerializerMethodField(help_text="How many files had each outcome.")
    dry_run = serializers.BooleanField(source="is_dry_run")
    notes = serializers.ListField(
        child=serializers.CharField(), help_text="Such as a manifest's columns that were not read."
    )

    class Meta:
        model = Import
        fields = [
            "id", "label", "state", "error", "files_done", "files_total", "seconds_left",
            "started", "counts", "job", "dry_run", "notes",
        ]  # fmt: skip

    @extend_schema_field(serializers.DictField(child=serializers.IntegerField()))
    def get_counts(self, record: Import) -> dict[str, int]:
        counts = self.context.get("counts") or selectors.counts_of([record])
        return {outcome: counts[record.pk][outcome] for outcome in Outcome.values}


class ImportDetailSerializer(ImportSerializer):
    shareable = serializers.SerializerMethodField(
        help_text="Photos that are private only by default. The site does not learn from them."
    )

    class Meta(ImportSerializer.Meta):
        fields = [*ImportSerializer.Meta.fields, "shareable"]

    def get_shareable(self, record: Import) -> int:
        return selectors.shareable_photos(record).count()


class ImportUploadSerializer(StrictSerializer):
    file = serializers.ListField(
        source="files",
        child=serializers.FileField(),
        help_text="Repeat it to send all the zips of one export together.",
    )
    manifest = serializers.FileField(required=False, help_text="A table with `file` and `tags`.")
    tags = serializers.ListField(child=serializers.CharField(allow_blank=True), required=False)
    visibility = Choice(
        Visibility.choices,
        required=False,
        help_text="`private` holds for all. Any other is for photos whose source names none.",
    )
    include_deleted = serializers.BooleanField(
        required=False, help_text="Bring back photos that you deleted."
    )
    dry_run = serializers.BooleanField(
        required=False, help_text="Only report what would happen. You can confirm it for a day."
    )


class ImportedFileSerializer(serializers.ModelSerializer):
    changed = serializers.CharField(source="what_changed", help_text="What an update did.")

    class Meta:
        model = Line
        fields = ["name", "outcome", "reason", "photo", "changed"]


class OutcomeFilterSerializer(serializers.Serializer):
    outcome = Choice(Outcome.choices, required=False, help_text="Only the files with this one.")


class ImportViewSet(viewsets.ReadOnlyModelViewSet):
    """Your imports, from uploaded zips and from the command line, the newest first."""

    queryset = Import.objects.none()
    lookup_value_regex = r"\d+"

    def get_queryset(self) -> QuerySet[Import]:
        return selectors.imports_of(member_of(self.request))

    def get_serializer_class(self) -> Any:
        return ImportSerializer if self.action == "list" else ImportDetailSerializer

    def list(self, request: Request) -> Response:
        records = list(self.paginate_queryset(self.get_queryset()) or [])
        context = {"counts": selectors.counts_of(records)}
        return self.get_paginated_response(
            ImportSerializer(records, many=True, context=context).data
        )

    @extend_schema(
        request={MultiPartParser.media_type: ImportUploadSerializer},
        responses={202: ImportDetailSerializer},
    )
    def create(self, request: Request) -> Response:
        """Upload zips. They are imported in the background."""
        body = validated(ImportUploadSerializer, request.data)
        record = services.upload_import(owner=member_of(request), **body)
        return Response(self.get_serializer(record).data, status=status.HTTP_202_ACCEPTED)

    @extend_schema(
        parameters=[OutcomeFilterSerializer], responses=ImportedFileSerializer(many=True)
    )
    @action(detail=True)
    def files(self, request: Request, pk: str) -> Response:
        """What happened to each file. A repeated command leaves out the unchanged ones."""
        wanted = validated(OutcomeFilterSerializer, request.query_params)
        lines = self.paginate_queryset(self.get_object().lines.filter(**wanted))
        return self.get_paginated_response(ImportedFileSerializer(lines, many=True).data)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def undo(self, request: Request, pk: str) -> Response:
        """Move the photos that it added to the trash, and take back its changes to others."""
        services.undo_import(record=self.get_object())
        return self.retrieve(request)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def confirm(self, request: Request, pk: str) -> Response:
        """Import the files of a dry run for real."""
        services.confirm_import(record=self.get_object())
        return self.retrieve(request)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def share(self, request: Request, pk: str) -> Response:
        """Show all members the photos that are private only by default."""
        services.share_import(record=self.get_object())
        return self.retrieve(request)
