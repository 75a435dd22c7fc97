from django.utils.translation import gettext_lazy as _

from apps.curation import near_duplicates
from apps.jobs.registry import Queue, task


@task(
    "curation.near_duplicates",
    label=_("Find near-duplicates"),
    queue=Queue.TRAINING,
    is_due=near_duplicates.is_stale,
)
def find_near_duplicates() -> None:
    near_duplicates.find()
