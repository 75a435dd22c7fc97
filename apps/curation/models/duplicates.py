from django.db import models

from apps.photos.models import Photo


class KeptCopy(models.Model):
    """Someone saw this photo beside its near-duplicates and chose to keep it."""

    photo = models.OneToOneField(Photo, models.CASCADE, primary_key=True, related_name="+")
