from collections.abc import Iterator
from datetime import timedelta

from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.text import Truncator
from django.utils.translation import gettext_lazy as _

from apps.accounts.models import Member
from apps.files.storage import StoredFile
from apps.imports.metadata import SourceMetadata
from apps.imports.options import Options
from apps.jobs.models import Job
from apps.jobs.models import Status as JobStatus
from apps.photos.models import Event, Photo, PhotoFile
from apps.photos.writing import LABELS, Cause

SILENT_IMPORT_HAS_STOPPED_AFTER = timedelta(minutes=3)


class Outcome(models.TextChoices):
    FAILED = "failed", _("Failed")
    SKIPPED = "skipped", _("Skipped")
    ADDED = "added", _("Added")
    UPDATED = "updated", _("Updated")
    KNOWN = "known", _("Already there")


class ImportState(models.TextChoices):
    RUNNING = "running", _("Running")
    STOPPED = "stopped", _("Stopped")
    DONE = "done", _("Done")
    UNDONE = "undone", _("Undone")


UNFINISHED = (ImportState.RUNNING, ImportState.STOPPED)


class Import(models.Model):
    owner = models.ForeignKey(Member, models.CASCADE, related_name="imports")
    label = models.TextField()
    # What was asked for, as `options.Options`. Asking the same again resumes a stopped import.
    options = models.JSONField()
    # Uploaded files that wait in the storage: their names there, by the names they came with.
    uploads = models.JSONField(default=dict)
    job = models.ForeignKey(Job, models.SET_NULL, null=True, blank=True, related_name="+")
    state = models.CharField(max_length=10, choices=ImportState, default=ImportState.RUNNING)
    error = models.TextField(blank=True)
    # What the report says of the whole import, such as a manifest's columns that were not read.
    notes = models.JSONField(default=list, db_default=[])
    files_total = models.PositiveIntegerField(default=0)
    files_done = models.PositiveIntegerField(default=0)
    # Files that are as an earlier import left them. They get no line in the report.
    unchanged = models.PositiveIntegerField(default=0)
    seconds_left = models.PositiveIntegerField(null=True, blank=True)
    started = models.DateTimeField(default=timezone.now)
    active = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.label

    def get_absolute_url(self) -> str:
        return reverse("import", args=[self.pk])

    @classmethod
    def stored_files(cls) -> Iterator[StoredFile]:
        for uploads in cls.objects.exclude(uploads={}).values_list("uploads", flat=True):
            yield from map(StoredFile, uploads.values())

    @property
    def cause(self) -> Cause:
        return Cause(Event.Cause.IMPORT, self.owner, self.pk)

    @property
    def is_dry_run(self) -> bool:
        return Options(**self.options).dry_run

    @property
    def can_be_confirmed(self) -> bool:
        return self.is_dry_run and self.state == ImportState.DONE and bool(self.uploads)

    @property
    def applied_lines(self) -> models.QuerySet["Line"]:
        return self.lines.none() if self.is_dry_run else self.lines.all()

    @property
    def status(self) -> ImportState:
        """The state, allowing for a process that died without a word."""
        if self.state not in UNFINISHED:
            return ImportState(self.state)
        if self.job is not None:
            is_alive = self.job.status in (JobStatus.QUEUED, JobStatus.RUNNING)
        else:
            is_recent = timezone.now() - self.active < SILENT_IMPORT_HAS_STOPPED_AFTER
            is_alive = is_recent and self.state == ImportState.RUNNING
        return ImportState.RUNNING if is_alive else ImportState.STOPPED


class Line(models.Model):
    """What an import did with one file."""

    record = models.ForeignKey(Import, models.CASCADE, related_name="lines", db_index=False)
    key = models.CharField(max_length=32)  # see `Candidate.key`
    name = models.TextField()
    outcome = models.CharField(max_length=10, choices=Outcome)
    reason = models.TextField(blank=True)
    photo = models.ForeignKey(Photo, models.SET_NULL, null=True, blank=True, related_name="+")
    # Private only because nothing said otherwise, so that the report may offer to share it.
    is_shareable = models.BooleanField(default=False)
    changes = models.JSONField(default=dict)  # for the report: [before, after] for each field
    # For an undo: the `metadata` that its file had at the last import.
    source_before = models.JSONField(null=True, blank=True)

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["record", "key"], name="one_line_a_file")]
        indexes = [models.Index(fields=["record", "outcome", "id"], name="report")]

    @classmethod
    def forget_photos(cls, ids: list[int]) -> None:
        cls.objects.filter(photo__in=ids).update(changes={}, source_before=None)

    @classmethod
    def follow_files(cls, file: PhotoFile, photo: Photo) -> None:
        keys = KnownFile.objects.filter(owner=photo.owner_id, sha256=file.sha256).values("key")
        cls.objects.filter(photo=file.photo_id, key__in=keys).update(photo=photo)

    @property
    def what_changed(self) -> str:
        """Say what an update did, in a line."""
        if self.outcome != Outcome.UPDATED:
            return ""
        parts = []
        for name, (before, after) in self.changes.items():
            if name in ("tags", "files"):
                steps = [f"+{tag}" for tag in after if tag not in before]
                steps += [f"−{tag}" for tag in before if tag not in after]
                parts.append(f"{str(LABELS[name]).lower()}: {', '.join(steps) or _('new order')}")
            elif name != "keyword_paths":
                old, new = (Truncator(value or "–").chars(40) for value in (before, after))
                parts.append(f"{name}: {old} → {new}")
        return "; ".join(parts) or str(_("keyword paths") if self.changes else _("the file itself"))


class KnownFile(models.Model):
    """What the file at one place was, and said, when a member last imported it.

    It outlives its photo, so that importing again does not bring a deleted one back.
    """

    owner = models.ForeignKey(Member, models.CASCADE, related_name="+", db_index=False)
    key = models.CharField(max_length=32)
    fingerprint = models.CharField(max_length=32)
    sha256 = models.CharField(max_length=64)
    look = models.CharField(max_length=32)  # a hash of its pixels, which outlasts a re-save
    metadata = models.JSONField()  # see `metadata.SourceMetadata`
    photo = models.ForeignKey(Photo, models.SET_NULL, null=True, blank=True, related_name="+")
    # When an undo, rather than the member's choice of this photo, put it in the trash.
    undone = models.DateTimeField(null=True, blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["owner", "key"], name="one_source_a_place")]
        indexes = [models.Index(fields=["sha256", "owner"], name="sources_by_hash")]

    @classmethod
    def forget_photos(cls, ids: list[int]) -> None:
        nothing = {"layers": {"file": {}}, "asked": "", "given": ""}
        cls.objects.filter(photo__in=ids).update(metadata=nothing)

    @classmethod
    def follow_files(cls, file: PhotoFile, photo: Photo) -> None:
        cls.objects.filter(photo=file.photo_id, sha256=file.sha256).update(photo=photo)

    @property
    def remembered(self) -> SourceMetadata:
        return SourceMetadata.from_json(self.metadata)

    @property
    def was_deleted(self) -> bool:
        if self.photo is None:
            return self.undone is None
        return self.photo.trashed not in (None, self.undone)
