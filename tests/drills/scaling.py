"""Time one training worker, then two, each on a core of its own, on PostgreSQL with Redis."""

import argparse
import io
import os
import subprocess
import sys
import time
from contextlib import ExitStack
from random import Random

from tests.drills.rig import rig_for
from tests.support.files import picture

WANTED_SPEED_UP = 1.8
PHOTOS_A_CONCEPT = 1_000


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--concepts", type=int, default=60)
    concepts = parser.parse_args().concepts
    with rig_for("servers") as rig:
        tags = plan_concepts(concepts)
        one, two = (seconds_to_train(rig.site, tags, workers) for workers in (1, 2))
    print(
        f"{concepts} concepts of {PHOTOS_A_CONCEPT:,} photos: one worker {one:.1f} s, "
        f"two workers {two:.1f} s, {one / two:.2f} times as fast"
    )
    return 0 if one / two >= WANTED_SPEED_UP else 1


def plan_concepts(count):
    """Fill the database with photos whose visual words are stored, as after a first training."""
    from apps.accounts.services import first_admin
    from apps.concepts.models import VisualWords
    from apps.concepts.net import pictures, plan
    from apps.index import cooccurrence
    from apps.photos.models import Photo, Tag, Tagging
    from apps.photos.writing import changing_photos, note_change

    common = {"owner": first_admin(), "width": 1, "height": 1}
    with changing_photos():
        photos = Photo.objects.bulk_create(
            Photo(rendition_key=f"{number:064x}", **common)
            for number in range(2 * PHOTOS_A_CONCEPT)
        )
        tags = Tag.objects.bulk_create(Tag(name=f"t{n}", key=f"t{n}") for n in range(count))
        Tagging.objects.bulk_create(
            Tagging(photo=photo, tag=tag, position=place)
            for place, tag in enumerate(tags)
            for photo in Random(place).sample(photos, PHOTOS_A_CONCEPT)
        )
        note_change("added")
    VisualWords.objects.bulk_create(
        VisualWords(photo=photo, words=pictures.words_of_file(io.BytesIO(picture())).tobytes())
        for photo in photos
    )
    cooccurrence.learn()
    return plan.make().tags.tolist()


def seconds_to_train(site, tags, workers):
    with ExitStack() as stack:
        for core in sorted(os.sched_getaffinity(0))[:workers]:
            worker = subprocess.Popen(
                [sys.executable, "-m", "tagsite", "worker", "--queues", "training"],
                env=site.environment,
            )
            stack.callback(worker.wait)
            stack.callback(worker.terminate)
            os.sched_setaffinity(worker.pid, {core})
        # Untimed, while the workers start and load their kernels.
        train(tags[:12])
        return train(tags)


def train(tags):
    from django.db import transaction
    from django.db.models import Max, Min

    from apps.concepts.net import tasks, training
    from apps.jobs.models import Job, Status
    from apps.jobs.services import enqueue

    for tag in tags:
        training.store_of(tag).withdraw()
    with transaction.atomic():
        jobs = Job.objects.filter(pk__in=[enqueue(tasks.train, tag=tag).pk for tag in tags])
    while jobs.exclude(status=Status.DONE).exists():
        assert not jobs.exclude(error="").exists(), jobs.values_list("error")
        time.sleep(0.5)
    assert training.trained_digests().keys() >= set(tags)
    span = jobs.aggregate(first=Min("started"), last=Max("finished"))
    return (span["last"] - span["first"]).total_seconds()


if __name__ == "__main__":
    sys.exit(main())
