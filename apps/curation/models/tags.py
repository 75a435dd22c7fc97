from django.db import models


class DistinctTags(models.Model):
    """Two tags that an admin says are no duplicates, by key, the lower first."""

    first = models.TextField()
    second = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["first", "second"], name="distinct_once")]
