from django.utils.translation import gettext_lazy as _

from apps.cases import learning
from apps.core.outages import is_outage
from apps.jobs.registry import Queue, task
from apps.jobs.running import report_progress
from apps.jobs.selectors import jobs_holding_back
from apps.jobs.services import enqueue


def _due_bases() -> list[int]:
    due = learning.due_bases()
    apart = jobs_holding_back().filter(task=learn_alone.name) if due else []
    return sorted(set(due) - {job.arguments["base"] for job in apart})


# Every member sees the site's jobs, so these name no base.
@task("cases.learn", _("Learn from case bases"), Queue.TRAINING, is_due=lambda: bool(_due_bases()))
def learn() -> None:
    due = _due_bases()
    for done, pk in enumerate(due):
        report_progress(done, len(due))
        try:
            learning.learn_base(pk)
        except Exception as error:
            if is_outage(error):
                raise
            # In a job of its own it can fail, and wait, without holding up the other bases.
            enqueue(learn_alone, base=pk)


@task("cases.learn_alone", _("Learn from a case base"), Queue.TRAINING)
def learn_alone(base: int) -> None:
    learning.learn_base(base)
