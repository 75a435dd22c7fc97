from django.db import models

from apps.photos.models import Photo, Tag


class PictureModel(models.Model):
    """A model that the site has installed. While a new one catches up, the old one serves."""

    is_derived = True

    key = models.CharField(max_length=32, unique=True)  # see `model.source.model_key`
    source = models.TextField()
    dimensions = models.PositiveSmallIntegerField()
    installed = models.DateTimeField(auto_now_add=True)
    is_serving = models.BooleanField(default=False)
    # The places in the photos' revisions up to which nothing lacks a vector.
    photos_revision = models.BigIntegerField(default=-1)
    tags_revision = models.BigIntegerField(default=-1)
    # The ids of the newest vectors. Writers lock this row, so ids rise in commit order.
    last_photo_vector = models.BigIntegerField(default=0)
    last_tag_vector = models.BigIntegerField(default=0)

    def __str__(self) -> str:
        return self.source


class StoredVector(models.Model):
    is_derived = True

    model = models.ForeignKey(PictureModel, models.CASCADE, related_name="+", db_index=False)
    # Little-endian half floats. Empty for a photo whose files could not be read.
    vector = models.BinaryField()

    class Meta:
        abstract = True


class PhotoVector(StoredVector):
    subject = models.ForeignKey(Photo, models.CASCADE, related_name="vectors", db_index=False)
    layout = models.BigIntegerField(default=0)  # see `duplicates.layout_of`

    class Meta:
        constraints = [models.UniqueConstraint(fields=["subject", "model"], name="photo_vector")]

    @classmethod
    def forget_picture(cls, photo: int) -> None:
        cls.objects.filter(subject=photo).delete()


class TagVector(StoredVector):
    subject = models.ForeignKey(Tag, models.CASCADE, related_name="vectors", db_index=False)
    key = models.TextField()  # the tag's key when it was read, so that a renaming shows

    class Meta:
        constraints = [models.UniqueConstraint(fields=["subject", "model"], name="tag_vector")]
