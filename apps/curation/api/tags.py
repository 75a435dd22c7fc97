from django.db.models import QuerySet
from rest_framework import mixins, permissions, serializers

from apps.accounts.endpoints import POST_TO_ALL, EndpointSet, operation
from apps.core.api import ConfirmableSerializer
from apps.curation.api.edits import BulkEditSerializer
from apps.curation.duplicate_tags import Reason, likely_duplicates
from apps.curation.models import Edit
from apps.curation.services import tags
from apps.photos.models import TagRule


class RenameSerializer(ConfirmableSerializer):
    name = serializers.CharField()
    new_name = serializers.CharField()


class MergeSerializer(ConfirmableSerializer):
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


class TagRuleSerializer(ConfirmableSerializer):
    id = serializers.IntegerField(read_only=True)
    kind = serializers.RegexField(
        "^(alias|implication)$", error_messages={"invalid": "Use alias or implication."}
    )
    name = serializers.CharField(source="tag")
    target = serializers.CharField()
    is_paused = serializers.BooleanField(read_only=True)


class TidyTagsViewSet(EndpointSet):
    permission_classes = [permissions.IsAdminUser]

    @operation(BulkEditSerializer, body=RenameSerializer, status=201, route=POST_TO_ALL)
    def rename(self) -> Edit:
        """Rename a tag on every photo. The old name stays as an alias. For admins."""
        return tags.rename_tag(actor=self.member, **self.body)

    @operation(BulkEditSerializer, body=MergeSerializer, status=201, route=POST_TO_ALL)
    def merge(self) -> Edit:
        """Replace tags by another on every photo. Their names stay as aliases. For admins."""
        return tags.merge_tags(actor=self.member, **self.body)

    @operation(DuplicateTagsSerializer, many=True, route={"detail": False})
    def duplicates(self) -> object:
        """Pairs of tags that probably mean the same, the surest first. For admins."""
        return likely_duplicates(self.member)

    @operation(body=KeepApartSerializer, route=POST_TO_ALL | {"url_path": "keep-apart"})
    def keep_apart(self) -> None:
        """Stop proposing two tags as duplicates. For admins."""
        tags.keep_apart(**self.body)


class TagRuleViewSet(mixins.ListModelMixin, mixins.DestroyModelMixin, EndpointSet):
    """Aliases and implications, for admins. Deleting one leaves the photos as they are."""

    serializer_class = TagRuleSerializer
    permission_classes = [permissions.IsAdminUser]

    def get_queryset(self) -> QuerySet[TagRule]:
        return TagRule.objects.seen_by(self.member)

    @operation(BulkEditSerializer, body=TagRuleSerializer, status=201)
    def create(self) -> Edit:
        """Make `name` an alias of `target`, or imply it. The rule reaches existing photos too."""
        return tags.add_rule(actor=self.member, name=self.body.pop("tag"), **self.body)

    def perform_destroy(self, instance: TagRule) -> None:
        tags.remove_rule(actor=self.member, rule=instance)
