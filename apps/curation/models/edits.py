from datetime import timedelta

from django.contrib.humanize.templatetags.humanize import intcomma
from django.db import models
from django.urls import reverse
from django.utils.translation import gettext_lazy as _
from django.utils.translation import ngettext

from apps.accounts.models import Member
from apps.jobs.models import Job, Status
from apps.photos.models import Event
from apps.photos.undoing import Left

EDIT_KEEPS = timedelta(days=30)
EDIT_CAUSES = (Event.Cause.BULK_EDIT, Event.Cause.REVIEW, Event.Cause.TAG_RULE)


class Edit(models.Model):
    """One change to many photos. Its counts cover only photos that the actor could see."""

    class State(models.TextChoices):
        RUNNING = "running", _("Working")
        DONE = "done", _("Done")
        UNDOING = "undoing", _("Undoing")
        UNDONE = "undone", _("Undone")
        FAILED = "failed", _("Stopped by an error")

    actor = models.ForeignKey(Member, models.CASCADE, related_name="+")
    summary = models.TextField()
    change = models.JSONField(default=dict)  # the fields of `changes.PhotoChange`
    # For a change to the site's tags: the rules `added` and `removed`, and under `names` the id,
    # old name and new name of each tag that it renamed.
    rules = models.JSONField(null=True, blank=True)
    count = models.PositiveIntegerField()
    applied = models.PositiveIntegerField(default=0)  # rises to `count`; undoing lowers it to 0
    changed = models.PositiveIntegerField(default=0)
    restored = models.PositiveIntegerField(default=0)
    left = models.JSONField(default=dict)  # a count for each `Left`
    is_undone = models.BooleanField(default=False)
    job = models.ForeignKey(Job, models.SET_NULL, null=True, blank=True, related_name="+")
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.summary

    def get_absolute_url(self) -> str:
        return reverse("bulk-edit", args=[self.pk])

    @classmethod
    def forget_photos(cls, ids: list[int]) -> None:
        """An edit of only these photos may name tags that no other photo has."""
        events = Event.objects.filter(cause__in=EDIT_CAUSES, number=models.OuterRef("pk"))
        cls.objects.filter(
            models.Exists(events.filter(photo__in=ids)),
            ~models.Exists(events.exclude(photo__in=ids)),
            ~models.Exists(EditBatch.objects.filter(edit=models.OuterRef("pk"), is_applied=False))
            | models.Q(is_undone=True),
            rules__isnull=True,
        ).delete()

    @property
    def done(self) -> int:
        """How many of `count` photos the edit, or its undoing, has behind it."""
        return self.count - self.applied if self.is_undone else self.applied

    @property
    def is_busy(self) -> bool:
        return self.state in (self.State.RUNNING, self.State.UNDOING)

    @property
    def state(self) -> "Edit.State":
        if self.done == self.count:
            return self.State.UNDONE if self.is_undone else self.State.DONE
        if self.job and self.job.status == Status.FAILED:
            return self.State.FAILED
        return self.State.UNDOING if self.is_undone else self.State.RUNNING

    @property
    def outcome(self) -> list[str]:
        """Say how many photos it changed or restored, and which it left."""
        if self.is_undone:
            photos = self.restored
            text = ngettext("%(count)s photo restored.", "%(count)s photos restored.", photos)
        else:
            photos = self.changed
            text = ngettext("%(count)s photo changed.", "%(count)s photos changed.", photos)
        note, counts = _("%(count)s left out: %(why)s."), self.left.items()
        left = [note % {"count": intcomma(count), "why": Left(why).label} for why, count in counts]
        return [text % {"count": intcomma(photos)}, *left] if self.count else []


class EditBatch(models.Model):
    """The photos of an edit that change in one transaction."""

    edit = models.ForeignKey(Edit, models.CASCADE, related_name="batches")
    photos = models.BinaryField()
    counted = models.PositiveIntegerField()  # the first so many; the actor may not see the rest
    is_applied = models.BooleanField(default=False)

    class Meta:
        ordering = ["id"]
