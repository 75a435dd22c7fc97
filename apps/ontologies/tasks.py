from datetime import timedelta

from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from apps.jobs.registry import Queue, task
from apps.ontologies.models import Upload
from apps.ontologies.services import uploads  # noqa: F401  (It declares the task that it queues.)

UPLOADS_STAY = timedelta(days=7)


@task("ontologies.tidy", _("Clear old ontology uploads"), Queue.BULK, every=timedelta(days=1))
def tidy() -> None:
    Upload.objects.filter(created__lt=timezone.now() - UPLOADS_STAY).delete()
