from datetime import timedelta

from django.utils.translation import gettext_lazy as _

from apps.jobs.registry import Queue, task
from apps.photos import history, taggings
from apps.photos.services import trash
from apps.photos.writing import changing_photos


@task("photos.purge", _("Clear old trash and history"), Queue.BULK, every=timedelta(hours=6))
def purge_expired() -> None:
    trash.purge_expired()
    history.prune()
    with changing_photos():
        taggings.delete_unused_tags()
