from django.utils.translation import gettext_lazy as _

from apps.cases import learning
from apps.jobs.registry import Queue, task
from apps.jobs.running import report_progress


# Every member sees the site's jobs, so this one names no base.
@task(
    "cases.learn",
    label=_("Learn from case bases"),
    queue=Queue.TRAINING,
    is_due=lambda: bool(learning.due_bases()),
)
def learn() -> None:
    due = learning.due_bases()
    for done, pk in enumerate(due):
        report_progress(done, len(due))
        learning.learn_base(pk)
