from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from apps.accounts.models import Member


class Revision(models.Model):
    """The one row that numbers all writes to photos. Every writer locks it."""

    number = models.BigIntegerField(default=0)
    # The revision in which each field last changed on any photo.
    by_field = models.JSONField(default=dict)


class Event(models.Model):
    """One step in a photo's history."""

    class Cause(models.TextChoices):
        UPLOAD = "upload", _("upload")
        EDIT = "edit", _("edit")
        BULK_EDIT = "bulk-edit", _("bulk edit")
        REVIEW = "review", _("review")
        TAG_RULE = "tag-rule", _("change to the site's tags")
        IMPORT = "import", _("import")
        SCAN = "scan", _("scan of its folder")
        UPGRADE = "upgrade", _("reading of its file after an upgrade")
        UNDO = "undo", _("undo")

    revision = models.BigIntegerField(primary_key=True)
    # The feed has to tell of a purged photo, so a few blank events outlive it.
    photo = models.ForeignKey("Photo", models.DO_NOTHING, db_constraint=False, related_name="+")
    owner = models.ForeignKey(Member, models.PROTECT, related_name="+", db_index=False)
    actor = models.ForeignKey(Member, models.PROTECT, null=True, related_name="+", db_index=False)
    at = models.DateTimeField(default=timezone.now)
    cause = models.CharField(max_length=10, choices=Cause)
    number = models.BigIntegerField(null=True, db_index=True)  # of the bulk edit or the import
    changes = models.JSONField(default=dict)  # [before, after] for each field
    version = models.PositiveIntegerField()  # the photo's, after this step
    # The photo's visibility before and after. It is blank while the photo is absent or deleted.
    was = models.CharField(max_length=10, blank=True)
    now = models.CharField(max_length=10, blank=True)
    undone_by = models.BigIntegerField(null=True)  # the photo's revision after this was undone

    @property
    def is_undone(self) -> bool:
        return self.undone_by is not None

    @property
    def is_addition(self) -> bool:
        is_there = self.now or self.cause == self.Cause.UPLOAD
        return not self.was and bool(is_there) and "trashed" not in self.changes
