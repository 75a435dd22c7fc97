from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from apps.accounts.access import member_of
from apps.core.api import StrictSerializer, validated
from apps.curation.api.selections import InferredSerializer
from apps.curation.changes import PhotoChange
from apps.curation.models import Edit, Selection
from apps.curation.services import edits
from apps.photos.models import Visibility


class NewEditSerializer(StrictSerializer, InferredSerializer):
    selection = serializers.IntegerField()
    add_tags = serializers.ListField(child=serializers.CharField(), default=list)
    remove_tags = serializers.ListField(child=serializers.CharField(), default=list)
    visibility = serializers.ChoiceField(Visibility.choices, required=False)
    delete = serializers.BooleanField(default=False, help_text="Move the photos to the trash.")


class BulkEditSerializer(serializers.ModelSerializer):
    state = serializers.CharField(help_text=f"One of: {', '.join(Edit.State.values)}.")
    done = serializers.IntegerField(help_text="Of `count` photos.")
    left = serializers.DictField(
        child=serializers.IntegerField(), help_text="Photos left as they were, by reason."
    )

    class Meta:
        model = Edit
        fields = [
            "id",
            "summary",
            "state",
            "count",
            "done",
            "changed",
            "restored",
            "left",
            "created",
        ]


class BulkEditViewSet(viewsets.ReadOnlyModelViewSet):
    """Your changes to many photos, which can be undone for 30 days."""

    queryset = Edit.objects.none()
    serializer_class = BulkEditSerializer
    lookup_value_regex = r"\d+"

    def get_queryset(self) -> QuerySet[Edit]:
        return Edit.objects.filter(actor=member_of(self.request)).select_related("job")

    @extend_schema(request=NewEditSerializer, responses={201: BulkEditSerializer})
    def create(self, request: Request) -> Response:
        """Change a selection. Up to 1,000 photos are done at once, and the rest by a job."""
        member, body = member_of(request), validated(NewEditSerializer, request.data)
        selection = get_object_or_404(Selection, pk=body.pop("selection"), member=member)
        ids = selection.ids(inferred=body.pop("inferred"))
        return started(edits.edit_photos(actor=member, ids=ids, change=PhotoChange(**body)))

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def undo(self, request: Request, pk: str) -> Response:
        """Take the change back, even while it runs. What was edited since is kept."""
        edit = edits.undo(actor=member_of(request), edit=self.get_object())
        return Response(BulkEditSerializer(edit).data)


def started(edit: Edit) -> Response:
    return Response(BulkEditSerializer(edit).data, status.HTTP_201_CREATED)
