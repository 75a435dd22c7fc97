from django.utils.translation import gettext_lazy as _

from apps.index import cooccurrence, live
from apps.jobs.registry import Queue, task


# A task's name is stored with its jobs, so it stays the same when the task moves to another app.
@task("concepts.learn_tags", _("Learn how tags relate"), Queue.INDEX, is_due=cooccurrence.is_stale)
def learn_tags() -> None:
    cooccurrence.learn()


# The index is built with the tag model, so it is declared, and therefore queued, after that.
@task("search.rebuild_index", _("Update the search index"), Queue.INDEX, is_due=live.is_stale)
def rebuild_index() -> None:
    live.rebuild()
