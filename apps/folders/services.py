"""Linking, changing and unlinking folders."""

import os
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import Exists, OuterRef
from django.utils import timezone
from django.utils.translation import gettext as _

from apps.accounts.models import Member
from apps.accounts.selectors import member_named
from apps.core.batches import batched
from apps.core.errors import ConflictError, RefusedError
from apps.core.text import clean_line
from apps.folders import missing, sidecars
from apps.folders.listing import is_available
from apps.folders.moves import has_moved_to
from apps.jobs.models import Job
from apps.jobs.registry import TASKS
from apps.jobs.services import enqueue
from apps.photos import writing
from apps.photos.access import Visibility
from apps.photos.models import Event, LinkedFile, LinkedFolder, Photo, PhotoFile
from apps.photos.writing import Cause, changing_photos

SCAN_TASK, UNLINK_TASK = "folders.scan", "folders.unlink"


def allowed_path(text: str) -> str:
    """Return the real path of a folder within the operator's roots. Others are not looked at."""
    roots = [os.path.realpath(Path(root).expanduser()) for root in settings.FOLDER_ROOTS]
    if not roots:
        raise RefusedError(_("To link folders here, the operator must set TAGSITE_FOLDER_ROOTS."))
    path = os.path.realpath(text) if text.startswith("/") and "\0" not in text else ""
    if not any(Path(path).is_relative_to(root) for root in roots):
        raise RefusedError(_("Give the full path of a folder within %s.") % ", ".join(roots))
    return path


def link_folder(
    *,
    path: str,
    owner: Member,
    is_owner_named: bool = True,
    visibility: str = Visibility.SHARED,
    writes_sidecars: bool | None = None,
) -> LinkedFolder:
    """Return the folder, which is yet to be scanned.

    A folder that is linked already, was unlinked, or has moved here keeps its photos.
    """
    path = _checked(path)
    earlier = LinkedFolder.objects.order_by("-pk")
    earlier = earlier.filter(owner=owner) if is_owner_named else earlier
    folder = earlier.filter(path=path).first() or next(
        (each for each in earlier if not is_available(each.path) and has_moved_to(each, path)),
        LinkedFolder(owner=owner, visibility=visibility),
    )
    with changing_photos():
        _check_no_overlap(path, folder)
        is_hiding = visibility == Visibility.PRIVATE and folder.visibility != visibility
        if folder.pk and (is_hiding or folder.path != path):
            # The next scan gives each photo the folder's new name, and hides any that is left.
            folder.files.update(stamp=0)
        folder.visibility = visibility if is_hiding else folder.visibility
        folder.path, folder.unlinked, folder.problem = path, None, ""
        folder.save()
    if is_hiding:
        photos = Photo.objects.filter(pk__in=folder.files.values("file__photo"))
        writing.write_all(Cause(Event.Cause.SCAN, folder.owner), photos, visibility=visibility)
    if writes_sidecars is not None:
        set_sidecar_writing(folder=folder, writes_sidecars=writes_sidecars)
    return folder


def request_link(*, actor: Member, path: str, owner: str = "", **choices: Any) -> LinkedFolder:
    """Link a folder from a page or REST, where only the operator's roots are open."""
    member = member_named(owner) if owner else actor
    folder = link_folder(
        path=allowed_path(path), owner=member, is_owner_named=bool(owner), **choices
    )
    request_scan(folder=folder, actor=actor)
    return folder


def set_sidecar_writing(*, folder: LinkedFolder, writes_sidecars: bool) -> None:
    """Switching it on also writes the edits that were made before."""
    folder.writes_sidecars = writes_sidecars
    folder.save(update_fields=["writes_sidecars"])


def request_scan(*, folder: LinkedFolder, actor: Member, include_deleted: bool = False) -> Job:
    if include_deleted:
        forget_deleted(folder=folder)
    return enqueue(TASKS[SCAN_TASK], owner=actor, folder_id=folder.pk)


def forget_deleted(*, folder: LinkedFolder) -> None:
    """Let the next scan bring back the photos that were deleted for good."""
    folder.files.filter(file=None, problem="").delete()


def request_unlink(*, folder: LinkedFolder, actor: Member) -> Job:
    return enqueue(TASKS[UNLINK_TASK], owner=actor, folder_id=folder.pk)


def unlink_folder(*, folder: LinkedFolder) -> int:
    """Move its photos to the trash, and count them. Call it inside `working_on_folders`."""
    if folder.writes_sidecars:
        list(sidecars.write_edits(folder))
    folder.trashed = folder.trashed or timezone.now()
    folder.save(update_fields=["trashed"])
    elsewhere = PhotoFile.objects.filter(photo=OuterRef("pk")).exclude(link__folder=folder)
    photos = Photo.objects.live().filter(
        ~Exists(elsewhere), pk__in=folder.files.values("file__photo")
    )
    cause = Cause(Event.Cause.SCAN, folder.owner)
    count = writing.write_all(cause, photos, is_missing=True, trashed=folder.trashed.isoformat())
    with transaction.atomic():
        folder.files.update(is_missing=True, stamp=0)
        copies = list(
            folder.files.filter(file__role=PhotoFile.Role.COPY).values_list("file", flat=True)
        )
        folder.files.filter(file__role=PhotoFile.Role.COPY).delete()
        for ids in batched(copies, 500):
            PhotoFile.objects.filter(pk__in=ids).delete()
        folder.unlinked = timezone.now()
        folder.save(update_fields=["unlinked"])
    missing.mark_photos(folder)
    return count


def discard_unlinked() -> None:
    """Forget the unlinked folders whose photos have left the trash."""
    with_photos = LinkedFile.objects.filter(folder=OuterRef("pk"), file__isnull=False)
    LinkedFolder.objects.filter(~Exists(with_photos), unlinked__isnull=False).delete()


def _checked(path: str) -> str:
    path = os.path.realpath(path)
    shown = clean_line(path)
    if path.encode(errors="ignore").decode() != path or path == "/":
        raise RefusedError(_("%s cannot be linked under this name.") % shown)
    if Path(path).is_relative_to(settings.HOME):
        raise RefusedError(_("%s is within the site's own data.") % shown)
    try:
        os.scandir(path).close()
    except OSError as error:
        raise RefusedError(f"{shown}: {error.strerror}.") from error
    if not is_available(path):
        raise RefusedError(_("%s is empty. If it is a disk, mount it first.") % shown)
    return path


def _check_no_overlap(path: str, folder: LinkedFolder) -> None:
    for other in LinkedFolder.objects.filter(unlinked=None).exclude(pk=folder.pk):
        is_around = Path(other.path).is_relative_to(path) and is_available(other.path)
        if is_around or Path(path).is_relative_to(other.path):
            message = _("%(path)s is linked already, for %(owner)s. Unlink it first.")
            raise ConflictError(message % {"path": other.path, "owner": other.owner})
