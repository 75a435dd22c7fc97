from collections import defaultdict
from datetime import datetime, timedelta
from typing import Self, cast

from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from apps.accounts.models import Member, Viewer

MAX_TAG_LENGTH = 200
MAX_TAGS_PER_PHOTO = 500
MAX_TITLE_LENGTH = 500
MAX_DESCRIPTION_LENGTH = 20_000
MAX_CREDIT_LENGTH = 2000
TRASH_KEEPS = timedelta(days=30)


class Visibility(models.TextChoices):
    """From the narrowest to the widest."""

    PRIVATE = "private", _("Only me")
    SHARED = "shared", _("All members")
    PUBLIC = "public", _("Public")

    @classmethod
    def width(cls, visibility: str) -> int:
        return _WIDTHS[visibility]


_WIDTHS = {value: width for width, value in enumerate(Visibility.values)}


class Tag(models.Model):
    name = models.TextField()
    key = models.TextField(unique=True)  # see `tags.key_of`

    def __str__(self) -> str:
        return self.name


class PhotoQuerySet(models.QuerySet["Photo"]):
    def live(self) -> Self:
        return self.filter(trashed=None)

    def learnable(self) -> Self:
        """The only photos that a site-wide model may learn from."""
        return self.live().exclude(visibility=Visibility.PRIVATE)

    def visible_to(self, viewer: Viewer) -> Self:
        if not isinstance(viewer, Member):
            return self.live().filter(visibility=Visibility.PUBLIC)
        return self.live().filter(models.Q(owner=viewer) | ~models.Q(visibility=Visibility.PRIVATE))

    def editable_by(self, member: Member) -> Self:
        return self.visible_to(member) if member.is_editor else self.live().filter(owner=member)

    def in_trash_of(self, member: Member) -> Self:
        """A member's own deleted photos, and those of others that they deleted as an editor."""
        mine = models.Q(owner=member, trashed__isnull=False)
        if member.is_editor:
            mine |= models.Q(trashed_by=member) & ~models.Q(visibility=Visibility.PRIVATE)
        # Said twice, so that SQLite takes the small index of the trash for the first branch.
        return self.filter(mine, trashed__isnull=False)

    def with_details(self) -> Self:
        taggings = Tagging.objects.select_related("tag")
        return self.select_related("owner").prefetch_related(models.Prefetch("taggings", taggings))

    def with_owners_names(self, ids: list[int]) -> dict[int, "Photo"]:
        columns = [*(field.name for field in Photo._meta.fields), "owner__username"]
        return cast("dict[int, Photo]", self.select_related("owner").only(*columns).in_bulk(ids))

    def for_showing(self, ids: list[int]) -> dict[int, "Photo"]:
        """Fetch photos with owners and tag names, without a prefetch's objects for each tag."""
        photos, names = self.with_owners_names(ids), defaultdict(list)
        for pk, name in Tagging.objects.filter(photo__in=ids).values_list("photo", "tag__name"):
            names[pk].append(name)
        for pk, photo in photos.items():
            photo.fetched_tag_names = names[pk]
        return photos


class Photo(models.Model):
    owner = models.ForeignKey(Member, models.PROTECT, related_name="photos")
    visibility = models.CharField(max_length=10, choices=Visibility, default=Visibility.SHARED)
    title = models.CharField(max_length=MAX_TITLE_LENGTH, blank=True)
    description = models.TextField(blank=True)
    # The camera's clock as ISO text. It has no time zone, and a DateTimeField would impose one.
    taken = models.CharField(max_length=19, blank=True)
    creator = models.CharField(max_length=MAX_CREDIT_LENGTH, blank=True, db_default="", default="")
    copyright = models.CharField(
        max_length=MAX_CREDIT_LENGTH, blank=True, db_default="", default=""
    )
    rating = models.PositiveSmallIntegerField(db_default=0, default=0)  # stars; 0 is none
    # Lists of levels, the most general first. Each level is also a tag.
    keyword_paths = models.JSONField(blank=True, db_default=[], default=list)
    filename = models.CharField(max_length=255)
    sha256 = models.CharField(max_length=64)
    media_type = models.CharField(max_length=40)
    byte_size = models.BigIntegerField()
    width = models.PositiveIntegerField()
    height = models.PositiveIntegerField()
    # Degrees clockwise by which the renditions are turned, where the file itself does not say.
    turn = models.PositiveSmallIntegerField(db_default=0, default=0)
    duration = models.FloatField(null=True, blank=True)  # seconds, for a video
    has_playback = models.BooleanField(db_default=False, default=False)
    note = models.TextField(blank=True, db_default="", default="")  # what was amiss with the file
    added = models.DateTimeField(default=timezone.now)
    # Rises with every edit, so that an edit made from an older reading can be noticed.
    version = models.PositiveIntegerField(default=1)
    trashed = models.DateTimeField(null=True, blank=True)
    trashed_by = models.ForeignKey(Member, models.PROTECT, null=True, blank=True, related_name="+")

    objects = PhotoQuerySet.as_manager()

    fetched_tag_names: list[str] | None = None  # see `PhotoQuerySet.for_showing`

    class Meta:
        constraints = [models.UniqueConstraint(fields=["sha256", "owner"], name="one_copy_each")]
        indexes = [
            models.Index(
                fields=["owner", "trashed"], condition=models.Q(trashed__isnull=False), name="trash"
            )
        ]

    def __str__(self) -> str:
        return self.title or self.filename

    def get_absolute_url(self) -> str:
        return reverse("photo", args=[self.pk])

    @property
    def tag_names(self) -> list[str]:
        if self.fetched_tag_names is not None:
            return self.fetched_tag_names
        return [tagging.tag.name for tagging in self.taggings.all()]

    @property
    def current_keyword_paths(self) -> list[list[str]]:
        """The keyword paths, without the levels that are no longer among the tags."""
        if not self.keyword_paths:
            return []
        names = {name.casefold() for name in self.tag_names}
        paths = ([name for name in path if name.casefold() in names] for path in self.keyword_paths)
        return [path for path in paths if len(path) > 1]

    @property
    def is_video(self) -> bool:
        return self.media_type.startswith("video/")

    @property
    def length(self) -> str:
        """A video's duration as a player shows it."""
        minutes, seconds = divmod(round(self.duration or 0), 60)
        return f"{minutes}:{seconds:02}" if self.duration else ""

    @property
    def playback_type(self) -> str:
        return "video/webm" if self.media_type == "video/webm" else "video/mp4"

    @property
    def taken_at(self) -> datetime | None:
        return datetime.fromisoformat(self.taken) if self.taken else None

    @property
    def purge_date(self) -> datetime | None:
        return self.trashed and self.trashed + TRASH_KEEPS

    def is_editable_by(self, viewer: Viewer) -> bool:
        """Whoever may edit a photo may also have its original, with camera and location data."""
        if not isinstance(viewer, Member):
            return False
        is_open = self.visibility != Visibility.PRIVATE
        return self.owner_id == viewer.pk or (viewer.is_editor and is_open)


class Tagging(models.Model):
    photo = models.ForeignKey(Photo, models.CASCADE, related_name="taggings", db_index=False)
    tag = models.ForeignKey(Tag, models.PROTECT, related_name="taggings")
    position = models.PositiveSmallIntegerField()

    class Meta:
        ordering = ["position"]
        constraints = [models.UniqueConstraint(fields=["photo", "tag"], name="tagged_once")]


class TagRuleQuerySet(models.QuerySet["TagRule"]):
    def in_force(self) -> Self:
        """A rule hands out its target's name, so it rests once that has left all shared photos."""
        return self.filter(models.Q(was_shared=False) | self._is_shared())

    def note_shared_targets(self) -> None:
        self.filter(self._is_shared(), was_shared=False).update(was_shared=True)

    def _is_shared(self) -> models.Exists:
        target = models.OuterRef("target_key")
        return models.Exists(Photo.objects.learnable().filter(taggings__tag__key=target))


class TagRule(models.Model):
    """An admin's word on two names. It holds no `Tag`, so it tells nothing of who uses them.

    No alias leads to an alias, no implication names one, and implications form no cycle.
    """

    class Kind(models.TextChoices):
        ALIAS = "alias", _("is another name for")
        IMPLICATION = "implication", _("implies")

    kind = models.CharField(max_length=12, choices=Kind)
    name = models.TextField()
    key = models.TextField()
    target = models.TextField()
    target_key = models.TextField()
    made_by = models.ForeignKey(Member, models.PROTECT, related_name="+")
    # False for a rule that was made ahead of any use: its names are the admin's, not a photo's.
    was_shared = models.BooleanField(default=False)

    objects = TagRuleQuerySet.as_manager()

    class Meta:
        ordering = ["key", "target_key"]
        constraints = [models.UniqueConstraint(fields=["key", "target_key"], name="ruled_once")]

    def __str__(self) -> str:
        return f"“{self.name}” {self.get_kind_display()} “{self.target}”"


class Removal(models.Model):
    """Stored files that are being deleted now, so that no new photo may adopt them meanwhile."""

    sha256 = models.CharField(max_length=64, db_index=True)
    # After a crash the row stays, and only this tells that nobody is deleting any more.
    until = models.DateTimeField()


class Revision(models.Model):
    """The one row that numbers writes to photos. See `changes`."""

    number = models.BigIntegerField(default=0)


class Change(models.Model):
    """The revision in which a photo last changed. It outlives the photo, to tell of its removal."""

    photo_id = models.BigIntegerField(primary_key=True)
    revision = models.BigIntegerField(db_index=True)
