"""What generated photos show, as they have no files: their vectors and their visual words."""

import io
from collections.abc import Iterator
from itertools import chain

import numpy as np
from django.db import transaction
from django.db.models import Max
from PIL import Image
from skimage import data

from apps.concepts.models import VisualWords
from apps.concepts.net import plan
from apps.concepts.net.pictures import words_of_file
from apps.photos.changes import current_revision
from apps.vision import selectors, services, store
from apps.vision.models import PhotoVector, PictureModel, TagVector
from benchmarks.collection import Collection
from benchmarks.filling import insert
from tagsite.methods.arrays import unit

BATCH = 20_000
# Lengths, from real photos: what all have in common, the subject, the look, and what is its own.
COMMON, SUBJECT, LOOK, OWN = 0.72, 0.14, 0.45, 0.48
NOISE_ROWS = 8191
SAMPLES = ["astronaut", "coffee", "chelsea", "rocket", "camera", "grass", "brick", "coins"]
CROPS = 125  # of each


def fill_vectors(collection: Collection) -> None:
    """Give a filled site's photos and tags vectors under the configured model, and publish them.

    The photos of topic t show the starter tag t modulo their number: search for those.
    """
    services.install_configured_model()
    active = selectors.active_encoder()
    if active is None or active.model.last_photo_vector:
        return
    model, subjects, random = active.model, active.encoder.topics, np.random.default_rng(0)
    photos = chain.from_iterable(made_up_vectors(collection.topics, subjects))
    layouts = random.integers(2**63, size=len(collection)).tolist()
    names = unit(
        subjects[random.integers(len(subjects), size=(len(collection.names), 2))].sum(axis=1)
    )
    with transaction.atomic():
        insert(
            PhotoVector(model=model),
            ["subject_id", "layout", "vector"],
            zip(collection.lists.ids.tolist(), layouts, map(store.packed, photos), strict=True),
        )
        insert(
            TagVector(model=model),
            ["subject_id", "key", "vector"],
            zip(collection.names, collection.names.values(), map(store.packed, names), strict=True),
        )
        PictureModel.objects.update(
            photos_revision=current_revision(),
            tags_revision=current_revision(),
            last_photo_vector=PhotoVector.objects.aggregate(last=Max("pk"))["last"],
            last_tag_vector=TagVector.objects.aggregate(last=Max("pk"))["last"],
        )
    services.publish_vectors()


def fill_visual_words(collection: Collection) -> None:
    """Give each photo that a concept learns from the words of a crop of some sample picture."""
    if VisualWords.objects.exists():
        return
    random = np.random.default_rng(0)
    crops = [words_of_file(_crop(name, random)).tobytes() for name in SAMPLES for _ in range(CROPS)]
    photos = np.unique(plan.make().photos)
    plan.store.withdraw()  # so that the site plans again, and then trains
    crop_of = collection.topics[photos - 1] * 31 + random.integers(CROPS, size=len(photos))
    with transaction.atomic():
        rows = zip(photos.tolist(), (crops[crop % len(crops)] for crop in crop_of), strict=True)
        insert(VisualWords(), ["photo_id", "words"], rows)


def _crop(name: str, random: np.random.Generator) -> io.BytesIO:
    picture, file = Image.fromarray(getattr(data, name)()), io.BytesIO()
    corners = np.tile(picture.size, 2) * (random.random(4) * 0.4 + [0, 0, 0.6, 0.6])
    picture.crop(tuple(corners)).save(file, "JPEG")
    file.seek(0)
    return file


def made_up_vectors(
    clusters: np.ndarray, subjects: np.ndarray, seed: int = 0
) -> Iterator[np.ndarray]:
    """Yield batches of vectors like SigLIP 2's, one for each of `clusters`.

    `subjects` are text directions, so that real text queries find them.
    """
    random, width = np.random.default_rng(seed), subjects.shape[1]
    spread = np.exp(0.3 * random.standard_normal(width))

    def directions(count: int) -> np.ndarray:
        return unit(random.standard_normal((count, width)) * spread)

    count = clusters.max() + 1
    centres = COMMON * directions(1) + LOOK * directions(count)
    centres += SUBJECT * subjects[np.arange(count) % len(subjects)]
    # Sums of three stored rows, since drawing 768 million numbers would take most of the time.
    noise = directions(NOISE_ROWS) * np.float32(OWN / 3**0.5)
    for start in range(0, len(clusters), BATCH):
        vectors = centres[clusters[start : start + BATCH]]
        for _ in range(3):
            vectors += noise[random.integers(NOISE_ROWS, size=len(vectors))]
        vectors += 0.05 * subjects[random.integers(len(subjects), size=len(vectors))]
        yield unit(vectors)
