from django.db import models

from apps.photos.models import Tag


class DistinctTags(models.Model):
    """Two tags that an admin says are no duplicates, the lower id first."""

    first = models.ForeignKey(Tag, models.PROTECT, related_name="+", db_index=False)
    second = models.ForeignKey(Tag, models.PROTECT, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["first", "second"], name="distinct_once")]
