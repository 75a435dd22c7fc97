import time
from dataclasses import dataclass
from datetime import timedelta

from django.utils.translation import gettext_lazy as _

from apps.concepts.net import concept_net, doubts, plan, training
from apps.jobs.models import Job
from apps.jobs.registry import Queue, task
from apps.jobs.running import PostponedError
from apps.jobs.services import enqueue
from apps.photos.changes import SHARED_TAGS, last_change

TRAIN = "concepts.train"
QUIET = timedelta(seconds=2)
LONGEST_WAIT_SECONDS = 120


@dataclass
class _Debounce:
    """Waits until tags stop changing, since each step of an import would retrain the concepts."""

    revision: int | None = None
    waiting_since: float | None = None

    def wait(self) -> None:
        before, self.revision = self.revision, last_change(*SHARED_TAGS)
        self.waiting_since = self.waiting_since or time.monotonic()
        if before != self.revision and time.monotonic() - self.waiting_since < LONGEST_WAIT_SECONDS:
            raise PostponedError(QUIET)
        self.waiting_since = None


_debounce = _Debounce()


def _is_training() -> bool:
    return Job.objects.pending().filter(task=TRAIN).exists()


def _plan_is_due() -> bool:
    """Planning and publishing take turns, so the net moves on even while photos keep arriving."""
    return plan.is_stale() and not _is_training() and not concept_net.is_behind_plan()


def _net_is_due() -> bool:
    return concept_net.is_stale() and not _is_training()


@task("concepts.plan", _("Choose the concepts"), Queue.TRAINING, is_due=_plan_is_due)
def choose_concepts() -> None:
    _debounce.wait()
    if wanted := plan.make():
        training.forget_all_but(wanted)
        for tag in training.outdated(wanted):
            enqueue(train, tag=tag)


@task(TRAIN, _("Learn what a concept looks like"), Queue.TRAINING)
def train(tag: int) -> None:
    training.train(tag)


@task("concepts.net", _("Lay out the concept net"), Queue.TRAINING, is_due=_net_is_due)
def publish_net() -> None:
    trained = training.trained_digests().keys()
    concept_net.publish()
    # Reading a damaged model withdraws it.
    for tag in trained - training.trained_digests().keys():
        enqueue(train, tag=tag)


@task("concepts.doubts", _("Look for tags that do not fit"), Queue.TRAINING, is_due=doubts.is_stale)
def check_tags() -> None:
    doubts.check_tags()
