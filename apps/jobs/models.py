from collections.abc import Iterator
from typing import Self

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from apps.accounts.models import Member
from apps.files.storage import StoredFile
from apps.jobs.registry import TASKS


class Status(models.TextChoices):
    QUEUED = "queued", _("Waiting")
    RUNNING = "running", _("Running")
    DONE = "done", _("Done")
    FAILED = "failed", _("Failed")


class JobQuerySet(models.QuerySet["Job"]):
    def visible_to(self, member: Member) -> Self:
        """A member's job may name private files, so not even an admin sees it."""
        return self.filter(models.Q(owner=member) | models.Q(owner=None))

    def pending(self) -> Self:
        return self.filter(status__in=[Status.QUEUED, Status.RUNNING])


class Job(models.Model):
    task = models.CharField(max_length=100, db_index=True)
    arguments = models.JSONField(default=dict)
    # Names the task with its arguments: asking twice for the same work queues it once.
    key = models.CharField(max_length=64, db_index=True)
    owner = models.ForeignKey(Member, models.CASCADE, null=True, blank=True)
    status = models.CharField(max_length=10, choices=Status, default=Status.QUEUED, db_index=True)
    attempts = models.PositiveSmallIntegerField(default=0)
    error = models.TextField(blank=True)
    steps_done = models.BigIntegerField(default=0)
    steps_total = models.BigIntegerField(default=0)
    created = models.DateTimeField(auto_now_add=True)
    due = models.DateTimeField(default=timezone.now)
    sent = models.DateTimeField(null=True, blank=True)
    started = models.DateTimeField(null=True, blank=True)
    heartbeat = models.DateTimeField(null=True, blank=True)
    finished = models.DateTimeField(null=True, blank=True)

    objects = JobQuerySet.as_manager()

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return str(TASKS[self.task].label) if self.task in TASKS else self.task

    @property
    def percent_done(self) -> int | None:
        """The number of steps is never shown, since it can count private photos."""
        return 100 * self.steps_done // self.steps_total if self.steps_total else None

    def can_be_retried_by(self, member: Member) -> bool:
        return self.status == Status.FAILED and (member.is_admin or self.owner_id == member.pk)


class Publication(models.Model):
    """One version of a learnt model. The newest of each name is the current one."""

    name = models.CharField(max_length=100, db_index=True)
    format = models.PositiveSmallIntegerField()
    folder = models.CharField(max_length=200)
    checksums = models.JSONField()  # by array name
    facts = models.JSONField()  # the learner's own notes, such as the revision that it read
    created = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.folder

    def file_of(self, array: str) -> str:
        return f"{self.folder}/{array}.npy"

    @classmethod
    def stored_files(cls) -> Iterator[StoredFile]:
        for publication in cls.objects.defer("facts").iterator():
            for array, checksum in publication.checksums.items():
                yield StoredFile(publication.file_of(array), is_derived=True, xxh3=checksum)
