from datetime import timedelta

from django.utils.translation import gettext_lazy as _

from apps.counts import fetching
from apps.jobs.registry import Queue, task
from apps.jobs.running import PostponedError


@task(
    "counts.fetch",
    _("Fetch page counts and samples"),
    Queue.FETCHING,
    is_due=lambda: bool(fetching.due_sources()),
)
def fetch() -> None:
    fetching.visit_due_sources()
    if fetching.due_sources():
        raise PostponedError(timedelta(seconds=1))


@task("counts.tidy", _("Clear old page counts"), Queue.BULK, every=timedelta(hours=1))
def tidy() -> None:
    fetching.drop_outdated()
