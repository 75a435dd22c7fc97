import errno
import os
from pathlib import Path

from django.core.files import File
from django.db import models
from django.utils import timezone

from apps.accounts.models import Member
from apps.photos.access import Visibility
from apps.photos.models.files import PhotoFile


class LinkedFolder(models.Model):
    """A folder whose pictures are used where they lie. Only admins may see its `path`."""

    path = models.TextField(unique=True)  # absolute, with no symbolic link in it
    owner = models.ForeignKey(Member, models.PROTECT, related_name="+")
    visibility = models.CharField(max_length=10, choices=Visibility, default=Visibility.SHARED)
    linked = models.DateTimeField(default=timezone.now)
    # The row stays while its photos are in the trash, so that linking again brings them back.
    unlinked = models.DateTimeField(null=True, blank=True)

    scanned = models.DateTimeField(null=True, blank=True)
    # Until then, the process that is scanning the folder or writing its sidecars has it alone.
    busy_until = models.DateTimeField(null=True, blank=True)
    problem = models.TextField(blank=True)  # why the last scan stopped
    notes = models.JSONField(default=list)  # what the last scan left out
    mounts = models.JSONField(default=list)  # the subfolders that are disks of their own
    companions = models.CharField(max_length=32, blank=True)  # a digest of its tables and JSON

    writes_sidecars = models.BooleanField(default=False)
    written_revision = models.BigIntegerField(default=0)  # edits up to this one are in sidecars

    class Meta:
        ordering = ["path"]

    def __str__(self) -> str:
        return self.path


class LinkedFile(models.Model):
    """A picture or video in a linked folder, as the last scan found it.

    It outlives its photo, so that the next scan does not bring a deleted one back.
    """

    folder = models.ForeignKey(LinkedFolder, models.CASCADE, related_name="files", db_index=False)
    # Below the folder. Bytes, since the names on a disk need not be in any encoding.
    path = models.BinaryField()
    key = models.BigIntegerField()  # a hash of the path
    stamp = models.BigIntegerField()  # changes when the file or one of its sidecars does
    signature = models.BigIntegerField(db_index=True)  # of the content, to know it after a move
    metadata = models.JSONField(default=dict)  # what the file and its sidecars said
    file = models.OneToOneField(PhotoFile, models.SET_NULL, null=True, related_name="link")
    is_missing = models.BooleanField(default=False)
    problem = models.TextField(blank=True)  # why it is no photo
    sidecar_problem = models.TextField(blank=True)  # why its photo's edits were not written

    class Meta:
        constraints = [models.UniqueConstraint(fields=["folder", "key"], name="linked_once")]

    @classmethod
    def forget_photos(cls, ids: list[int]) -> None:
        cls.objects.filter(file__photo__in=ids).update(metadata={}, sidecar_problem="")

    def on_disk(self) -> Path:
        """Return the full path, unless the file is gone or a symbolic link has taken its place."""
        path = Path(self.folder.path, os.fsdecode(bytes(self.path)))
        is_inside = path.is_file() and path.resolve().is_relative_to(self.folder.path)
        if self.folder.unlinked or not is_inside:
            raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT))
        return path

    def open(self) -> File:
        return File(self.on_disk().open("rb"))
