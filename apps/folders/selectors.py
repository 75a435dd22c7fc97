from dataclasses import dataclass
from pathlib import Path
from typing import Any

from django.db.models import Count, Q, QuerySet

from apps.accounts.models import Member
from apps.core.query import Filter
from apps.folders.services import SCAN_TASK, UNLINK_TASK
from apps.jobs.models import Job
from apps.photos import access
from apps.photos.models import LinkedFile, LinkedFolder, Photo


@dataclass
class Report:
    folder: LinkedFolder
    photos: int = 0
    missing: int = 0
    awaiting_previews: int = 0
    deleted: int = 0
    skipped: int = 0
    failed: int = 0
    unwritten: int = 0
    job: Job | None = None

    @property
    def query(self) -> str:
        return str(Filter("folder", f"/{Path(self.folder.path).name}"))

    @property
    def state(self) -> str:
        if self.job:
            return "unlinking" if self.job.task == UNLINK_TASK else "scanning"
        return "stopped" if self.folder.problem or not self.folder.scanned else "ready"


def linked_folders() -> QuerySet[LinkedFolder]:
    return LinkedFolder.objects.filter(unlinked=None).select_related("owner")


def files_seen_by(viewer: Member | None) -> QuerySet[LinkedFile]:
    """Not even an admin learns of another member's private photos. A command has no viewer."""
    if viewer is None:
        return LinkedFile.objects.all()
    is_open = Q(folder__owner=viewer) | ~Q(folder__visibility=access.Visibility.PRIVATE)
    is_seen = Q(file__photo__in=Photo.objects.filter(access.seeing(viewer).query()))
    return LinkedFile.objects.filter(is_seen | (Q(file=None) & is_open))


def reports_on(folders: list[LinkedFolder], viewer: Member | None) -> list[Report]:
    is_photo = Q(file__role="main", file__photo__trashed=None)
    files = files_seen_by(viewer).filter(folder__in=folders).order_by().values("folder")
    rows = files.annotate(
        photos=Count("pk", filter=is_photo),
        missing=Count("pk", filter=is_photo & Q(file__photo__is_missing=True)),
        awaiting_previews=Count("pk", filter=is_photo & Q(needs_reading=True, is_missing=False)),
        deleted=Count("pk", filter=Q(file=None, problem="", is_missing=False)),
        skipped=Count("pk", filter=Q(is_skipped=True)),
        failed=Count("pk", filter=Q(is_skipped=False) & ~Q(problem="")),
        unwritten=Count("pk", filter=Q(folder__writes_sidecars=True) & ~Q(sidecar_problem="")),
    )
    counts: dict[object, Any] = {row.pop("folder"): row for row in map(dict, rows)}
    pending = Job.objects.pending().filter(task__in=[SCAN_TASK, UNLINK_TASK]).order_by("task")
    jobs = {job.arguments["folder_id"]: job for job in pending}
    return [Report(each, **counts.get(each.pk, {}), job=jobs.get(each.pk)) for each in folders]


def files_left_out(folder: LinkedFolder, viewer: Member | None) -> QuerySet[LinkedFile]:
    """Return the files that cannot be read or whose edits are unwritten, then the skipped ones."""
    is_unwritten = Q(folder__writes_sidecars=True) & ~Q(sidecar_problem="")
    files = files_seen_by(viewer).filter(~Q(problem="") | is_unwritten, folder=folder)
    return files.defer("metadata").order_by("is_skipped", "path")


def notes_seen_by(viewer: Member, folder: LinkedFolder) -> list[str]:
    is_hidden = folder.visibility == access.Visibility.PRIVATE and folder.owner != viewer
    return [] if is_hidden else folder.notes
