"""What people decided about duplicates, so that they are not asked again."""

from django.db import models

from apps.photos.models import Photo


class KeptCopy(models.Model):
    """Someone saw this photo beside its near-duplicates and chose to keep it."""

    photo = models.OneToOneField(Photo, models.CASCADE, related_name="+")


class DistinctTags(models.Model):
    """Two tags that an admin says are no duplicates, by key, the lower first."""

    first = models.TextField()
    second = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["first", "second"], name="distinct_once")]
