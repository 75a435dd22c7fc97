import errno
import os
from pathlib import Path

from django.core.files import File
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext as _

from apps.accounts.models import Member
from apps.core.text import clean_line
from apps.files.names import readable
from apps.photos.access import Visibility
from apps.photos.models.files import PhotoFile


class LinkedFolder(models.Model):
    """A folder whose pictures are used where they lie. Only admins may see its `path`."""

    path = models.TextField()  # absolute, with no symbolic link in it
    owner = models.ForeignKey(Member, models.PROTECT, related_name="+")
    visibility = models.CharField(max_length=10, choices=Visibility, default=Visibility.SHARED)
    linked = models.DateTimeField(default=timezone.now)
    # The row stays while its photos are in the trash, so that linking again brings them back.
    unlinked = models.DateTimeField(null=True, blank=True)
    # The `trashed` of those photos, by which they are told from the ones that a person deleted.
    trashed = models.DateTimeField(null=True, blank=True)

    scanned = models.DateTimeField(null=True, blank=True)
    problem = models.TextField(blank=True)  # why the last scan stopped
    notes = models.JSONField(default=list)  # what the last scan left out
    mounts = models.JSONField(default=list)  # the subfolders that are disks of their own
    companions = models.CharField(max_length=32, blank=True)  # a digest of its tables and JSON

    writes_sidecars = models.BooleanField(default=False)
    written_revision = models.BigIntegerField(default=0)  # edits up to this one are in sidecars

    class Meta:
        ordering = ["path"]
        constraints = [
            models.UniqueConstraint(
                fields=["path"], condition=models.Q(unlinked=None), name="folder_linked_once"
            )
        ]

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
    # A scan reads the file again if this has changed, as it does with the file or its sidecars.
    stamp = models.BigIntegerField(default=0)
    own_stamp = models.BigIntegerField(default=0)  # of the file alone
    # By these it is known after a move. See `files.headers.Marks`.
    signature = models.BigIntegerField(default=0, db_index=True)
    ending = models.BigIntegerField(default=0)
    look = models.BigIntegerField(default=0)
    # A move on one disk keeps it, which tells the file from a copy of it.
    inode = models.BigIntegerField(db_default=0, default=0)
    metadata = models.JSONField(default=dict)  # what the file and its sidecars said
    file = models.OneToOneField(PhotoFile, models.SET_NULL, null=True, related_name="link")
    is_missing = models.BooleanField(default=False)
    needs_reading = models.BooleanField(default=False)  # in full, for its checksum and previews
    is_skipped = models.BooleanField(default=False)  # no picture, or one that its export binned
    problem = models.TextField(blank=True)  # why it was skipped, or cannot be read
    sidecar_problem = models.TextField(blank=True)  # why its photo's edits were not written

    class Meta:
        constraints = [models.UniqueConstraint(fields=["folder", "key"], name="linked_once")]
        indexes = [
            models.Index(fields=["folder"], condition=models.Q(needs_reading=True), name="unread")
        ]

    @classmethod
    def forget_photos(cls, ids: list[int]) -> None:
        """A file that was missing when its photo was removed is new if it ever comes back."""
        links = cls.objects.filter(file__photo__in=ids)
        links.filter(is_missing=True).delete()
        links.update(metadata={}, needs_reading=False, problem="", sidecar_problem="")

    @property
    def was_deleted(self) -> bool:
        return bool(self.pk) and self.file_id is None and not self.problem

    @property
    def cause(self) -> str:
        """Why it is no photo, or else why its photo's edits are not in its sidecar."""
        return self.problem or _("Edits were not written: %s") % self.sidecar_problem

    @property
    def relative_path(self) -> str:
        return os.fsdecode(bytes(self.path))

    @property
    def name(self) -> str:
        """The path below the folder, for people to read."""
        return clean_line(readable(self.relative_path))

    @property
    def full_path(self) -> Path:
        return Path(self.folder.path, self.relative_path)

    def on_disk(self) -> Path:
        """Return the full path, unless the file is gone or a symbolic link has taken its place."""
        path = self.full_path
        is_in_use = not (self.is_missing or self.folder.unlinked)
        if not (is_in_use and os.path.isfile(path) and path.resolve() == path):  # noqa: PTH113 (It never raises.)
            raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT))
        return path

    def open(self) -> File:
        return File(self.on_disk().open("rb"))
