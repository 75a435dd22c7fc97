from pathlib import PureWindowsPath
from typing import Any

from django.core.files import File
from django.core.files.storage import default_storage
from django.db import models
from django.utils.translation import gettext as _

from apps.core.errors import RefusedError
from apps.core.text import clean_line
from apps.files import shots
from apps.files.formats import Playback
from apps.files.media import Media

PLAYS = (Playback.COPY, Playback.INTERIM, Playback.CONVERTED)
TO_CONVERT = (Playback.INTERIM, Playback.WAITING)


def _text(length: int, **options: Any) -> Any:
    return models.CharField(max_length=length, blank=True, db_default="", default="", **options)


class PhotoFile(models.Model):
    """A file as it was brought in, which is never altered. Renditions are made of the main one."""

    class Role(models.TextChoices):
        MAIN = "main"
        RAW = "raw"
        MOTION = "motion"
        OTHER = "other"  # joined by hand
        SIDECAR = "sidecar"
        COPY = "copy"  # in a linked folder, of a file that the site stores as well

    photo = models.ForeignKey("Photo", models.CASCADE, related_name="files")
    role = models.CharField(max_length=10, choices=Role)
    # Blank for a linked file that has not been read in full yet.
    sha256 = models.CharField(max_length=64, db_index=True, blank=True)
    byte_size = models.BigIntegerField()
    # If so, it is not in the site's storage, and its `link` tells where it lies.
    is_linked = models.BooleanField(db_default=False, default=False)

    filename = _text(255)
    media_type = _text(40)
    playback = _text(10)  # see `Playback`

    # What tells which files are one shot. See `files.shots`.
    stem = _text(255, db_index=True)
    taken = _text(19)
    camera = _text(64)
    duration = models.FloatField(null=True, blank=True)
    content_id = _text(64)
    # A person split it off or declined to join it, so it is never joined unasked.
    stays_apart = models.BooleanField(db_default=False, default=False)
    # False for a file of an earlier release, until a job has read the values above from it.
    is_described = models.BooleanField(db_default=True, default=True)

    class Meta:
        indexes = [
            models.Index(
                fields=["content_id"], condition=models.Q(content_id__gt=""), name="live_photos"
            ),
            models.Index(fields=["id"], condition=models.Q(is_described=False), name="undescribed"),
            models.Index(fields=["playback"], condition=models.Q(playback__gt=""), name="moving"),
        ]
        constraints = [
            models.UniqueConstraint(
                fields=["photo"], condition=models.Q(role="main"), name="one_main_file"
            )
        ]

    @staticmethod
    def described(filename: str, media: Media) -> dict[str, Any]:
        """Return the columns that follow from a file's name and header."""
        filename = clean_line(PureWindowsPath(filename).name)[-255:]
        values = shots.traits_of(filename, media)
        return values | {"filename": filename, "playback": media.playback.value}

    @property
    def plays(self) -> bool:
        return self.playback in PLAYS

    @property
    def is_being_converted(self) -> bool:
        return self.playback in TO_CONVERT

    @property
    def stored_name(self) -> str:
        """Files with the same bytes are stored once."""
        return f"originals/{self.sha256[:2]}/{self.sha256}"

    def open(self) -> File:
        return self.link.open() if self.is_linked else default_storage.open(self.stored_name)

    def reading(self) -> File:
        """Open it for a person, who is told if it is away but not where it should lie."""
        try:
            return self.open()
        except OSError as error:
            raise self.absence() from error

    def absence(self) -> "AbsentError":
        linked = _("“%s” is in a linked folder, and cannot be found there just now.")
        stored = _("“%s” is missing from the site's storage. An admin can check with verify.")
        return AbsentError((linked if self.is_linked else stored) % self.filename)


class AbsentError(RefusedError):
    status = 404


class Removal(models.Model):
    """Stored files that are being deleted now, so that no new photo may adopt them meanwhile."""

    sha256 = models.CharField(max_length=64, db_index=True)
    # After a crash the row stays, and only this tells that nobody is deleting any more.
    until = models.DateTimeField()
