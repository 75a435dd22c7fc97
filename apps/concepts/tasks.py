import time
from dataclasses import dataclass
from datetime import timedelta

from django.utils.translation import gettext_lazy as _

from apps.concepts.net import atlas, doubts, plan, training
from apps.jobs.models import Job
from apps.jobs.registry import Queue, task
from apps.jobs.running import PostponedError
from apps.jobs.services import enqueue
from apps.photos.changes import current_revision

TRAIN = "concepts.train"
QUIET = timedelta(seconds=2)
LONGEST_WAIT_SECONDS = 120


@dataclass
class _Lull:
    """Lets an import finish first: each of its steps would else retrain the same concepts."""

    revision: int | None = None
    waiting_since: float | None = None

    def wait(self) -> None:
        before, self.revision = self.revision, current_revision()
        self.waiting_since = self.waiting_since or time.monotonic()
        if before != self.revision and time.monotonic() - self.waiting_since < LONGEST_WAIT_SECONDS:
            raise PostponedError(QUIET)
        self.waiting_since = None


_lull = _Lull()


def _is_training() -> bool:
    return Job.objects.pending().filter(task=TRAIN).exists()


# Planning and publishing take turns, so the net moves on even while photos keep arriving.
@task(
    "concepts.plan",
    label=_("Choose the concepts"),
    queue=Queue.TRAINING,
    is_due=lambda: plan.is_stale() and not _is_training() and not atlas.is_behind_plan(),
)
def choose_concepts() -> None:
    _lull.wait()
    if wanted := plan.make():
        training.forget_all_but(wanted)
        _queue_training(wanted)


@task(TRAIN, label=_("Learn what a concept looks like"), queue=Queue.TRAINING)
def train(tag: int) -> None:
    training.train(tag)


@task(
    "concepts.net",
    label=_("Lay out the concept net"),
    queue=Queue.TRAINING,
    is_due=lambda: atlas.is_stale() and not _is_training(),
)
def publish_net() -> None:
    trained = training.trained_digests().keys()
    atlas.publish()
    # Reading a damaged model withdraws it.
    for tag in trained - training.trained_digests().keys():
        enqueue(train, tag=tag)


@task(
    "concepts.doubts",
    label=_("Look for tags that do not fit"),
    queue=Queue.TRAINING,
    is_due=doubts.is_stale,
)
def check_tags() -> None:
    doubts.check_tags()


def _queue_training(wanted: plan.Plan) -> None:
    for tag in training.outdated(wanted):
        enqueue(train, tag=tag)
