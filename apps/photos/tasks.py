from datetime import timedelta

from django.utils.translation import gettext_lazy as _

from apps.jobs.registry import Queue, task
from apps.photos.services import trash


@task("photos.purge", label=_("Clear expired trash"), queue=Queue.BULK, every=timedelta(hours=6))
def purge_expired() -> None:
    trash.purge_expired()
