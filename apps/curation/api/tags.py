from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, permissions, serializers, status, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from apps.accounts.access import member_of
from apps.core.api import validated
from apps.curation.api.edits import BulkEditSerializer, started
from apps.curation.duplicate_tags import Reason, likely_duplicates
from apps.curation.selectors.tags import rules_seen_by
from apps.curation.services import tags
from apps.photos.models import TagRule


class RenameSerializer(serializers.Serializer):
    name = serializers.CharField()
    new_name = serializers.CharField()


class MergeSerializer(serializers.Serializer):
    names = serializers.ListField(child=serializers.CharField(), allow_empty=False)
    into = serializers.CharField()


class DuplicateTagsSerializer(serializers.Serializer):
    name = serializers.CharField(help_text="The less used of the two.")
    count = serializers.IntegerField()
    into = serializers.CharField()
    into_count = serializers.IntegerField()
    reason = serializers.CharField(help_text=f"One of: {', '.join(Reason.values)}.")
    why = serializers.CharField(source="reason.label")


class KeepApartSerializer(serializers.Serializer):
    name = serializers.CharField()
    other = serializers.CharField()


class TagRuleSerializer(serializers.ModelSerializer):
    kind = serializers.RegexField(
        "^(alias|implication)$", error_messages={"invalid": "Use alias or implication."}
    )

    class Meta:
        model = TagRule
        fields = ["id", "kind", "name", "target"]


class TidyTagsViewSet(viewsets.GenericViewSet):
    permission_classes = [permissions.IsAdminUser]

    @extend_schema(request=RenameSerializer, responses={201: BulkEditSerializer})
    @action(detail=False, methods=["post"])
    def rename(self, request: Request) -> Response:
        """Rename a tag on every photo. The old name stays as an alias. For admins."""
        body = validated(RenameSerializer, request.data)
        return started(tags.rename_tag(actor=member_of(request), **body))

    @extend_schema(request=MergeSerializer, responses={201: BulkEditSerializer})
    @action(detail=False, methods=["post"])
    def merge(self, request: Request) -> Response:
        """Replace tags by another on every photo. Their names stay as aliases. For admins."""
        body = validated(MergeSerializer, request.data)
        return started(tags.merge_tags(actor=member_of(request), **body))

    @extend_schema(responses=DuplicateTagsSerializer(many=True))
    @action(detail=False)
    def duplicates(self, request: Request) -> Response:
        """Pairs of tags that probably mean the same, the surest first. For admins."""
        page = self.paginate_queryset(likely_duplicates(member_of(request)))  # type: ignore[arg-type]
        return self.get_paginated_response(DuplicateTagsSerializer(page, many=True).data)

    @extend_schema(request=KeepApartSerializer, responses={204: None})
    @action(detail=False, methods=["post"], url_path="keep-apart")
    def keep_apart(self, request: Request) -> Response:
        """Stop proposing two tags as duplicates. For admins."""
        tags.keep_apart(**validated(KeepApartSerializer, request.data))
        return Response(status=status.HTTP_204_NO_CONTENT)


class TagRuleViewSet(mixins.ListModelMixin, mixins.DestroyModelMixin, viewsets.GenericViewSet):
    """Aliases and implications, for admins. Deleting one leaves the photos as they are."""

    queryset = TagRule.objects.none()
    serializer_class = TagRuleSerializer
    permission_classes = [permissions.IsAdminUser]
    lookup_value_regex = r"\d+"

    def get_queryset(self) -> QuerySet[TagRule]:
        return rules_seen_by(member_of(self.request))

    @extend_schema(responses={201: BulkEditSerializer})
    def create(self, request: Request) -> Response:
        """Make `name` an alias of `target`, or imply it. The rule reaches existing photos too."""
        body = validated(TagRuleSerializer, request.data)
        return started(tags.add_rule(actor=member_of(request), **body))

    def perform_destroy(self, instance: TagRule) -> None:
        tags.remove_rule(actor=member_of(self.request), rule=instance)
