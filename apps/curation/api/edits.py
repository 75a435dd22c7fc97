from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from rest_framework import serializers

from apps.accounts.endpoints import POST_TO_ONE, ReadableSet, operation
from apps.curation.api.selections import InferredSerializer
from apps.curation.changes import PhotoChange
from apps.curation.models import Edit, Selection
from apps.curation.services import edits
from apps.photos.access import Visibility


class ChangeSerializer(serializers.Serializer):
    add_tags = serializers.ListField(child=serializers.CharField(), default=list)
    remove_tags = serializers.ListField(child=serializers.CharField(), default=list)
    visibility = serializers.ChoiceField(Visibility.choices, required=False, allow_blank=True)
    delete = serializers.BooleanField(default=False, help_text="Move the photos to the trash.")


class NewEditSerializer(ChangeSerializer, InferredSerializer):
    selection = serializers.IntegerField()


class BulkEditSerializer(serializers.ModelSerializer):
    state = serializers.CharField(help_text=f"One of: {', '.join(Edit.State.values)}.")
    done = serializers.IntegerField(help_text="Of `count` photos.")
    left = serializers.DictField(
        child=serializers.IntegerField(), help_text="Photos left as they were, by reason."
    )

    class Meta:
        model = Edit
        fields = [
            "id", "summary", "state", "count", "done", "changed", "restored", "left", "created",
        ]  # fmt: skip


class BulkEditViewSet(ReadableSet):
    """Your changes to many photos, which can be undone for 30 days."""

    serializer_class = BulkEditSerializer

    def get_queryset(self) -> QuerySet[Edit]:
        return Edit.objects.filter(actor=self.member).select_related("job")

    @operation(BulkEditSerializer, body=NewEditSerializer, status=201)
    def create(self) -> Edit:
        """Change a selection. Up to 1,000 photos are done at once, and the rest by a job."""
        selection = get_object_or_404(Selection, pk=self.body.pop("selection"), member=self.member)
        ids = selection.ids(inferred=self.body.pop("inferred"))
        return edits.edit_photos(actor=self.member, ids=ids, change=PhotoChange(**self.body))

    @operation(BulkEditSerializer, route=POST_TO_ONE)
    def undo(self) -> Edit:
        """Take the change back, even while it runs. What was edited since is kept."""
        return edits.undo(actor=self.member, edit=self.get_object())
