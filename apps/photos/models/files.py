from django.core.files import File
from django.core.files.storage import default_storage
from django.db import models


class PhotoFile(models.Model):
    """A file as it was brought in, which is never altered. Renditions are made of the main one."""

    class Role(models.TextChoices):
        MAIN = "main"
        RAW = "raw"
        MOTION = "motion"
        SIDECAR = "sidecar"
        COPY = "copy"  # in a linked folder, of a file that the site stores as well

    photo = models.ForeignKey("Photo", models.CASCADE, related_name="files")
    role = models.CharField(max_length=10, choices=Role)
    # Blank for a linked file that has not been read in full yet.
    sha256 = models.CharField(max_length=64, db_index=True, blank=True)
    byte_size = models.BigIntegerField()
    # If so, it is not in the site's storage, and its `link` tells where it lies.
    is_linked = models.BooleanField(db_default=False, default=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["photo"], condition=models.Q(role="main"), name="one_main_file"
            )
        ]

    @property
    def stored_name(self) -> str:
        """Files with the same bytes are stored once."""
        return f"originals/{self.sha256[:2]}/{self.sha256}"

    def open(self) -> File:
        return self.link.open() if self.is_linked else default_storage.open(self.stored_name)


class Removal(models.Model):
    """Stored files that are being deleted now, so that no new photo may adopt them meanwhile."""

    sha256 = models.CharField(max_length=64, db_index=True)
    # After a crash the row stays, and only this tells that nobody is deleting any more.
    until = models.DateTimeField()
