from django.utils.translation import gettext_lazy as _

from apps.concepts import cooccurrence
from apps.concepts.net import tasks as _net_tasks  # noqa: F401  (declares them)
from apps.jobs.registry import Queue, task


@task(
    "concepts.learn_tags",
    label=_("Learn how tags relate"),
    queue=Queue.INDEX,
    is_due=cooccurrence.is_stale,
)
def learn_tags() -> None:
    cooccurrence.learn()
