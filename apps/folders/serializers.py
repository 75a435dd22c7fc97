from typing import Any

from rest_framework import serializers

from apps.core.api import Choice
from apps.folders import selectors
from apps.photos.access import Visibility


class FolderSettingsSerializer(serializers.Serializer):
    writes_sidecars = serializers.BooleanField(help_text="Write edits into XMP sidecars.")


class LinkSerializer(serializers.Serializer):
    path = serializers.CharField(help_text="In full, and within `TAGSITE_FOLDER_ROOTS`.")
    owner = serializers.CharField(required=False, help_text="A member's name. By default, yours.")
    visibility = Choice(
        Visibility.values[:2], default=Visibility.SHARED.value, help_text="For its new photos."
    )
    writes_sidecars = serializers.BooleanField(default=None, allow_null=True)


class ScanSerializer(serializers.Serializer):
    include_deleted = serializers.BooleanField(
        default=False, help_text="Bring back the photos that were deleted for good."
    )


class LinkedFolderSerializer(serializers.Serializer):
    id = serializers.IntegerField(source="folder.pk")
    path = serializers.CharField(source="folder.path")
    owner = serializers.CharField(source="folder.owner")
    visibility = serializers.CharField(source="folder.visibility")
    writes_sidecars = serializers.BooleanField(source="folder.writes_sidecars")
    state = serializers.CharField(help_text="`ready`, `scanning`, `stopped` or `unlinking`.")
    problem = serializers.CharField(source="folder.problem", help_text="Why it is stopped.")
    scanned = serializers.DateTimeField(source="folder.scanned", allow_null=True)
    notes = serializers.SerializerMethodField(help_text="What the last scan did not look at.")
    photos = serializers.IntegerField(help_text="Like each count, of what you may see.")
    missing = serializers.IntegerField()
    awaiting_previews = serializers.IntegerField()
    deleted = serializers.IntegerField(help_text="Files whose photos were deleted for good.")
    skipped = serializers.IntegerField()
    failed = serializers.IntegerField()
    unwritten = serializers.IntegerField(help_text="Files whose sidecars could not be written.")

    def get_notes(self, report: Any) -> list[str]:
        return selectors.notes_seen_by(self.context["request"].user, report.folder)


class LeftOutFileSerializer(serializers.Serializer):
    name = serializers.CharField(help_text="Its path below the folder.")
    is_skipped = serializers.BooleanField(help_text="It is no failure.")
    reason = serializers.CharField(source="cause")
