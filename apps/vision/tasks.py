from collections.abc import Callable
from datetime import timedelta

from django.utils.translation import gettext_lazy as _

from apps.jobs.registry import Queue, task
from apps.jobs.running import PostponedError
from apps.photos.changes import last_change
from apps.vision import selectors, services, store


def _is_behind(field: str, *read: str) -> Callable[[], bool]:
    def is_due() -> bool:
        places = selectors.models_in_use().values_list(field, flat=True)
        return any(place < last_change(*read) for place in places)

    return is_due


def _publishing_is_due() -> bool:
    stores = (store.PHOTOS, store.TAGS)
    is_due = any(each.is_due(model) for model in selectors.models_in_use() for each in stores)
    return is_due or selectors.ready_successor() is not None


@task(
    selectors.INSTALL_TASK,
    _("Fetch the picture model"),
    Queue.PICTURES,
    is_due=selectors.needs_installing,
)
def install() -> None:
    services.install_configured_model()


# These two go on in slices until one finds nothing to do. So they take turns, and their last run
# is short: the scheduler then gives them no rest that a fresh upload would have to wait out.
@task(
    selectors.PHOTOS_TASK,
    _("Look at new photos"),
    Queue.PICTURES,
    is_due=_is_behind("photos_revision", "renditions"),
)
def embed_photos() -> None:
    if services.embed_photos():
        raise PostponedError(timedelta())


@task("vision.tags", _("Read new tags"), Queue.PICTURES, is_due=_is_behind("tags_revision", "tags"))
def embed_tags() -> None:
    if services.embed_tags():
        raise PostponedError(timedelta())


@task("vision.publish", _("Index what photos show"), Queue.TRAINING, is_due=_publishing_is_due)
def publish() -> None:
    services.publish_vectors()


@task(
    "vision.tidy",
    _("Clear the vectors of deleted photos"),
    Queue.TRAINING,
    every=timedelta(hours=1),
)
def tidy() -> None:
    for model in selectors.models_in_use():
        for vectors in (store.PHOTOS, store.TAGS):
            vectors.drop_deleted(model)
