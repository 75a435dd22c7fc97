from datetime import timedelta

from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from apps.jobs import broker, published
from apps.jobs.models import Job, Publication, Status
from apps.jobs.registry import Queue, task

FINISHED_JOBS_STAY = timedelta(days=2)


@task("jobs.tidy", _("Clear old jobs and models"), Queue.BULK, every=timedelta(hours=1))
def tidy() -> None:
    cutoff = timezone.now() - FINISHED_JOBS_STAY
    Job.objects.filter(status=Status.DONE, finished__lt=cutoff).delete()
    broker.drop_delivered_messages()
    for name in set(Publication.objects.values_list("name", flat=True)):
        published.remove_replaced_versions(name)
