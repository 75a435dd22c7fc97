from collections.abc import Iterator
from typing import Self

from django.core.files import File
from django.core.files.storage import default_storage
from django.db import models
from django.utils import timezone

from apps.counts.providers import PROVIDERS, Provider
from apps.files.storage import StoredFile
from apps.photos.models import Photo, Tag

MAX_DAILY_BUDGET = 50_000
MAX_SAMPLES = 1_000


def shareable_tags() -> models.QuerySet[Tag]:
    """The only tags that may leave the site: those on a photo that is not private."""
    carriers = Photo.objects.learnable().filter(taggings__tag=models.OuterRef("pk"))
    return Tag.objects.filter(models.Exists(carriers))


class Source(models.Model):
    """One provider's settings, and where its fetching stands."""

    name = models.CharField(max_length=30, primary_key=True)
    is_on = models.BooleanField(default=False)
    contact = models.CharField(max_length=200, blank=True)
    language = models.CharField(max_length=20, default="en")
    key = models.CharField(max_length=200, blank=True)
    daily_budget = models.PositiveIntegerField(default=2_000)

    total = models.BigIntegerField(null=True, blank=True)
    total_renews = models.DateTimeField(null=True, blank=True)
    # The most used tags as [key, photos], from which `planning` orders the questions.
    tags = models.JSONField(default=list)
    tags_revision = models.BigIntegerField(default=-1)
    tags_read = models.DateTimeField(null=True, blank=True)
    counts_due = models.DateTimeField(null=True, blank=True)
    counts_changed = models.DateTimeField(null=True, blank=True)
    budget_day = models.DateField(null=True, blank=True)
    budget_spent = models.PositiveIntegerField(default=0)

    wants_test = models.BooleanField(default=False)
    tested = models.DateTimeField(null=True, blank=True)
    test_error = models.TextField(blank=True)
    error = models.TextField(blank=True)
    is_stopped = models.BooleanField(default=False)  # by an error that only an admin can mend

    def __str__(self) -> str:
        return self.provider.label

    @property
    def provider(self) -> type[Provider]:
        return PROVIDERS[self.name]

    @property
    def calls_today(self) -> int:
        return self.budget_spent if self.budget_day == timezone.localdate() else 0

    @property
    def may_call(self) -> bool:
        return self.is_on and not self.is_stopped

    @property
    def may_count(self) -> bool:
        """Only counts take from the budget. Samples are fetched whatever is left of it."""
        return self.may_call and self.calls_today < self.daily_budget


class Pace(models.Model):
    """When one operator's services may next be called, by any worker on any machine."""

    operator = models.CharField(max_length=30, primary_key=True)
    free_at = models.DateTimeField(default=timezone.now)
    failures = models.PositiveIntegerField(default=0)  # in a row


class CountQuerySet(models.QuerySet["Count"]):
    def usable(self) -> Self:
        return self.filter(expires__gt=timezone.now())


class Count(models.Model):
    """The pages with one tag, or with two in key order, as the service gave it."""

    source = models.ForeignKey(Source, models.CASCADE, related_name="counts", db_index=False)
    first = models.TextField()
    second = models.TextField(blank=True)
    # Both are null while the question has only ever failed.
    pages = models.BigIntegerField(null=True, blank=True)
    expires = models.DateTimeField(null=True, blank=True)
    renews = models.DateTimeField()

    objects = CountQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["source", "first", "second"], name="counted_once")
        ]


class SampleSet(models.Model):
    """An admin's wish for sample pictures of one concept, and how far it has come."""

    source = models.ForeignKey(Source, models.CASCADE, related_name="sample_sets")
    tag = models.TextField()  # the tag's key
    wanted = models.PositiveIntegerField()
    is_complete = models.BooleanField(default=False)
    next_page = models.PositiveIntegerField(default=0)
    waiting = models.JSONField(default=list)  # listed and not yet downloaded
    seen = models.JSONField(default=list)  # identifiers, since later pages can repeat pictures
    error = models.TextField(blank=True)

    class Meta:
        ordering = ["-id"]
        constraints = [models.UniqueConstraint(fields=["source", "tag"], name="sampled_once")]


class Sample(models.Model):
    """A picture that only trains a concept's model. It is never a photo of the collection."""

    sample_set = models.ForeignKey(SampleSet, models.CASCADE, related_name="samples")
    identifier = models.CharField(max_length=100)
    path = models.CharField(max_length=100)
    page = models.TextField(blank=True)
    author = models.TextField(blank=True)
    licence = models.TextField(blank=True)
    expires = models.DateTimeField(null=True, blank=True)

    class Meta:
        ordering = ["id"]

    def open(self) -> File:
        return default_storage.open(self.path)

    @classmethod
    def stored_files(cls) -> Iterator[StoredFile]:
        return map(StoredFile, cls.objects.values_list("path", flat=True).iterator())
