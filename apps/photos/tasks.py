from datetime import timedelta

from django.utils.translation import gettext_lazy as _

from apps.jobs.registry import Queue, task
from apps.jobs.running import PostponedError, others_wait, report_progress
from apps.photos import history, taggings
from apps.photos.services import trash, upkeep
from apps.photos.writing import changing_photos


@task("photos.purge", _("Clear old trash and history"), Queue.BULK, every=timedelta(hours=6))
def purge_expired() -> None:
    trash.purge_expired()
    history.prune()
    with changing_photos():
        taggings.delete_unused_tags()


@task(
    "photos.describe_files",
    _("Look for RAW pairs and motion photos"),
    Queue.VIDEO,
    is_due=lambda: upkeep.undescribed().exists(),
)
def describe_files() -> None:
    total, done = upkeep.undescribed().count(), 0
    while files := list(upkeep.undescribed().select_related("photo")[:200]):
        for file in files:
            upkeep.describe(file)
            report_progress(done := done + 1, total)


@task(
    "photos.convert_videos",
    _("Convert videos for browsers"),
    Queue.VIDEO,
    is_due=lambda: upkeep.to_convert().exists(),
)
def convert_videos() -> None:
    """The newest come first, since somebody may be waiting for the one just uploaded."""
    total, done = upkeep.to_convert().count(), 0
    while file := upkeep.to_convert().order_by("pk").last():
        upkeep.convert(file)
        report_progress(done := done + 1, max(done, total))
        if others_wait():
            raise PostponedError(timedelta())
