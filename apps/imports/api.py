from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema_field
from rest_framework import mixins, serializers
from rest_framework.response import Response

from apps.accounts.endpoints import GET_OF_ONE, POST_TO_ONE, EndpointSet, operation
from apps.core.api import Choice
from apps.imports import selectors, services
from apps.imports.models import Import, ImportState, Line, Outcome
from apps.photos.access import Visibility


class ImportSerializer(serializers.ModelSerializer):
    state = serializers.ChoiceField(ImportState.choices, source="status")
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


class ImportUploadSerializer(serializers.Serializer):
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
    code_page = serializers.CharField(
        required=False, allow_blank=True, help_text="Of the names in an old zip, such as `cp866`."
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


class ImportViewSet(mixins.RetrieveModelMixin, EndpointSet):
    """Your imports, from uploaded zips and from the command line, the newest first."""

    serializer_class = ImportDetailSerializer

    def get_queryset(self) -> QuerySet[Import]:
        return selectors.imports_of(self.member)

    @operation(ImportSerializer, many=True)
    def list(self) -> Response:
        records = self.paginate_queryset(self.get_queryset()) or []
        context = {"counts": selectors.counts_of(records)}
        page = ImportSerializer(records, many=True, context=context)
        return self.get_paginated_response(page.data)

    @operation(ImportDetailSerializer, body=ImportUploadSerializer, status=202)
    def create(self) -> Import:
        """Upload zips or tar archives. They are imported in the background."""
        return services.upload_import(owner=self.member, **self.body)

    @operation(ImportedFileSerializer, query=OutcomeFilterSerializer, many=True, route=GET_OF_ONE)
    def files(self) -> QuerySet[Line]:
        """What happened to each file. A repeated command leaves out the unchanged ones."""
        return self.get_object().lines.filter(**self.query)

    @operation(ImportDetailSerializer, route=POST_TO_ONE)
    def undo(self) -> Import:
        """Move the photos that it added to the trash, and take back its changes to others."""
        services.undo_import(record=self.get_object())
        return self.get_object()

    @operation(ImportDetailSerializer, route=POST_TO_ONE)
    def confirm(self) -> Import:
        """Import the files of a dry run for real."""
        services.confirm_import(record=self.get_object())
        return self.get_object()

    @operation(ImportDetailSerializer, route=POST_TO_ONE)
    def share(self) -> Import:
        """Show all members the photos that are private only by default."""
        services.share_import(record=self.get_object())
        return self.get_object()
