from django.db import models
from django.utils.translation import gettext as _

from apps.photos.models import Photo, Tag


class VisualWords(models.Model):
    """A photo as `methods.visual.words` reads it, made when a concept first needs it."""

    is_derived = True

    photo = models.OneToOneField(Photo, models.CASCADE, primary_key=True, related_name="+")
    words = models.BinaryField()

    @classmethod
    def forget_picture(cls, photo: int) -> None:
        cls.objects.filter(photo=photo).delete()


class Doubt(models.Model):
    """A tag that fits neither its photo nor the photo's other tags."""

    is_derived = True

    photo = models.ForeignKey(Photo, models.CASCADE, related_name="+", db_index=False)
    tag = models.ForeignKey(Tag, models.CASCADE, related_name="+")
    fit = models.FloatField()  # the share of photos without the tag that fit it worse

    class Meta:
        constraints = [models.UniqueConstraint(fields=["photo", "tag"], name="doubted_once")]
        indexes = [models.Index(fields=["fit", "photo", "tag"], name="worst_first")]

    @property
    def why(self) -> str:
        return _(
            "It looks no more like the other “%(tag)s” photos than many that lack the tag,"
            " and no other tag on it speaks for this one."
        ) % {"tag": self.tag}
