from typing import Self

from django.db import models
from django.db.models.functions import Coalesce
from django.utils.translation import gettext_lazy as _

from apps.accounts.models import Member


class Tag(models.Model):
    """A tag keeps its row when it is renamed, and an alias leads from a merged tag to the other.

    It is private until a photo that is not private carries it, or a rule names it.
    """

    name = models.TextField()
    key = models.TextField(unique=True)  # see `tags.tag_key`

    def __str__(self) -> str:
        return self.name


class Spelling(models.Model):
    """A member's own capitals for a private tag that another member spells differently."""

    tag = models.ForeignKey(Tag, models.CASCADE, related_name="+", db_index=False)
    member = models.ForeignKey(Member, models.CASCADE, related_name="+")
    name = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["tag", "member"], name="spelt_once")]


class TaggingQuerySet(models.QuerySet["Tagging"]):
    def named(self) -> models.QuerySet:
        """Add each tag's `name`, as the photo's owner spells it."""
        tag, owner = models.OuterRef("tag"), models.OuterRef("photo__owner")
        own = Spelling.objects.filter(tag=tag, member=owner)
        return self.annotate(name=Coalesce(models.Subquery(own.values("name")), "tag__name"))


class Tagging(models.Model):
    photo = models.ForeignKey("Photo", models.CASCADE, related_name="taggings", db_index=False)
    tag = models.ForeignKey(Tag, models.PROTECT, related_name="taggings")
    position = models.PositiveSmallIntegerField()

    objects = TaggingQuerySet.as_manager()

    class Meta:
        ordering = ["position"]
        constraints = [models.UniqueConstraint(fields=["photo", "tag"], name="tagged_once")]


class Verdict(models.Model):
    """Someone confirmed a doubtful tag on a photo, or rejected a suggested one."""

    photo = models.ForeignKey("Photo", models.CASCADE, related_name="+", db_index=False)
    tag = models.ForeignKey(Tag, models.PROTECT, related_name="+")
    is_right = models.BooleanField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["photo", "tag", "is_right"], name="judged_once")
        ]


class TagRuleQuerySet(models.QuerySet["TagRule"]):
    def active(self) -> Self:
        return self.filter(is_paused=False)

    def aliases(self) -> Self:
        return self.active().filter(kind=TagRule.Kind.ALIAS)

    def seen_by(self, admin: Member) -> Self:
        rules = self.filter(models.Q(is_paused=False) | models.Q(made_by=admin))
        return rules.select_related("tag", "target").order_by("tag__key", "target__key")


class TagRule(models.Model):
    """An alias or implication between two tags.

    No alias leads to an alias, no implication names one, and implications form no cycle.
    """

    class Kind(models.TextChoices):
        ALIAS = "alias", _("is another name for")
        IMPLICATION = "implication", _("implies")

    kind = models.CharField(max_length=12, choices=Kind)
    tag = models.ForeignKey(Tag, models.PROTECT, related_name="rules")
    target = models.ForeignKey(Tag, models.PROTECT, related_name="+")
    made_by = models.ForeignKey(Member, models.PROTECT, related_name="+")
    # Set by an upgrade on a rule whose target had become private. Applying it would publish that
    # name, so it waits until an admin makes it again.
    is_paused = models.BooleanField(default=False)

    objects = TagRuleQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["tag", "target"], name="ruled_once")]

    def __str__(self) -> str:
        return f"“{self.tag}” {self.get_kind_display()} “{self.target}”"
