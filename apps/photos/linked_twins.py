"""Uploading or importing a file that is linked as well. Its photo then keeps a copy of it."""

from collections.abc import Iterable
from contextlib import suppress
from copy import copy
from pathlib import Path

from apps.accounts.models import Member
from apps.files.headers import marks_of
from apps.photos import playback, renditions, writing
from apps.photos.models import LinkedFile, Photo, PhotoFile


def hash_twins(owner: Member, paths: Iterable[Path]) -> None:
    """Linked files get their hashes in the background, so hash those that may equal these now."""
    waiting = LinkedFile.objects.filter(needs_reading=True, folder__owner=owner)
    for path in paths if waiting.exists() else ():
        with suppress(OSError):
            for link in waiting.filter(signature=marks_of(str(path.resolve())).signature):
                if link.file:
                    playback.hashed(link.file, link.on_disk())


def keep_copy(photo: Photo, sha256: str, path: Path) -> None:
    """Put a stored file in the place of the linked one, inside `changing_photos`."""
    same = [file for file in photo.all_files if file.sha256 == sha256]
    if same and all(file.is_linked for file in same):
        renditions.check_not_being_removed(sha256)
        renditions.store_original(sha256, path)
        PhotoFile.objects.filter(pk=same[0].pk).update(role=PhotoFile.Role.COPY, playback="")
        stored = copy(same[0])
        stored.pk, stored.is_linked = None, False
        stored.save()
        if stored.role == PhotoFile.Role.MAIN and not photo.rendition_key:
            writing.note_decoded(photo.pk, rendition_key=sha256)
