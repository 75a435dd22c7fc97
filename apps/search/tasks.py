from django.utils.translation import gettext_lazy as _

# The index measures photos by the tag model, so that learner is declared, and so queued, first.
import apps.concepts.tasks  # noqa: F401
from apps.jobs.registry import Queue, task
from apps.search.index import live


@task(
    "search.rebuild_index",
    label=_("Update the search index"),
    queue=Queue.INDEX,
    is_due=live.is_stale,
)
def rebuild_index() -> None:
    live.rebuild()
