from datetime import timedelta

from django.db.models import Case, Max, Q, QuerySet, When
from django.utils import timezone
from django.utils.translation import gettext as _

from apps.accounts.models import Member
from apps.jobs.models import Job, Status
from apps.jobs.registry import TASKS, Task

FAILED_LEARNER_WAITS = timedelta(minutes=15)


def last_job(task: Task) -> Job | None:
    return Job.objects.filter(task=task.name).first()


def jobs_holding_back() -> QuerySet[Job]:
    """Return the jobs whose work is not to be queued again yet: pending, or lately failed."""
    failed_lately = Q(status=Status.FAILED, finished__gt=timezone.now() - FAILED_LEARNER_WAITS)
    return Job.objects.pending() | Job.objects.filter(failed_lately)


def due_learners() -> list[Task]:
    """Return the learners that have something new to learn and no job for it yet."""
    busy = set(jobs_holding_back().order_by().values_list("task", flat=True).distinct())
    idle = (task for task in TASKS.values() if task.name not in busy)
    return [task for task in idle if task.is_due and task.is_due()]


def status(member: Member) -> dict[str, int]:
    upkeep = [task.name for task in TASKS.values() if task.every]
    pending = Job.objects.pending().exclude(task__in=upkeep)
    # Work moves between "due" and "queued" meanwhile. Counting on both sides cannot miss it.
    before, due, after = pending.count(), len(due_learners()), pending.count()
    failed = Job.objects.visible_to(member).filter(status=Status.FAILED).count()
    return {"jobs_pending": max(before, after) + due, "jobs_failed": failed}


def jobs_for(member: Member) -> QuerySet[Job]:
    """Return a member's view of the work, with what needs attention first."""
    order = [Status.FAILED, Status.RUNNING, Status.QUEUED, Status.DONE]
    urgency = Case(*(When(status=status, then=rank) for rank, status in enumerate(order)))
    # A learner can have a job for each concept, and one finished job tells as much as all.
    routine = Q(status=Status.DONE, owner=None)
    latest = Job.objects.filter(routine).order_by().values("task").annotate(last=Max("pk"))
    jobs = Job.objects.visible_to(member).filter(~routine | Q(pk__in=latest.values("last")))
    return jobs.order_by(urgency, "-id")


def cause_shown_to(member: Member, job: Job) -> str:
    """The site's own errors can name paths and settings, which are for admins."""
    if not job.error or member.is_admin or job.owner_id == member.pk:
        return job.error
    return _("An admin can see the cause.")
