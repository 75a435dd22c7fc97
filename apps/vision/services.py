"""Installing a model, giving photos and tags their vectors, and changing over to a new model."""

import logging
import time
from collections.abc import Iterator
from contextlib import suppress
from itertools import takewhile

from django.core.files import File
from django.db import transaction
from django.db.models import Count, Exists, OuterRef, QuerySet

from apps.core.batches import batched
from apps.core.errors import RefusedError
from apps.jobs.running import report_progress
from apps.photos import renditions
from apps.photos.changes import changed_since, current_revision
from apps.photos.models import Photo, Tag, Tagging
from apps.vision import selectors, store
from apps.vision.model import loading, source
from apps.vision.model.encoder import DECODED_BOX, Encoder, read_pixels
from apps.vision.models import PhotoVector, PictureModel, TagVector
from tagsite.methods.pictures.duplicates import layout_of

logger = logging.getLogger(__name__)

SLICE_SECONDS = 20
SAVED_AT_ONCE = 16
LISTED_AT_ONCE = 1024
# Most tags are used once. Past this many vectors, a tag gets one when it is used again.
RARE_TAGS_UP_TO = 2000


def install_configured_model() -> None:
    name = source.configured()
    if name is not None:
        encoder = loading.install(name, report_progress)
        is_first = not PictureModel.objects.filter(is_serving=True).exists()
        facts = {"source": name, "dimensions": encoder.dimensions, "is_serving": is_first}
        PictureModel.objects.get_or_create(facts, key=source.model_key(name))


def embed_photos() -> bool:
    """Work for a slice of time on the newest photos without a vector. Return whether any were."""
    found_work = False
    for model, encoder in _encoders():
        revision = current_revision()
        waiting = selectors.photos_without_vector(model)
        left, total = waiting.count(), Photo.objects.count()
        if not left:
            PictureModel.objects.filter(pk=model.pk).update(photos_revision=revision)
            continue
        found_work = True
        encoder.keep_only("vision")
        for photos in _within_slice(_newest_first(waiting)):
            rows = _look_at(photos, model, encoder)
            store.PHOTOS.save(model, rows)
            left -= len(rows)
            store.report_share(total - max(left, 0), total)
    return found_work


def embed_tags() -> bool:
    """Work for a slice of time on the commonest tags without a vector. Return whether any were."""
    found_work = False
    for model, encoder in _encoders():
        revision = current_revision()
        tags = _tags_to_embed(model)
        if not tags:
            PictureModel.objects.filter(pk=model.pk).update(tags_revision=revision)
            continue
        found_work = True
        encoder.keep_only("text")
        for step, some in enumerate(_within_slice(batched(tags, SAVED_AT_ONCE))):
            vectors = map(store.packed, encoder.words(key for _pk, key in some))
            rows = [
                TagVector(model=model, subject_id=pk, key=key, vector=vector)
                for (pk, key), vector in zip(some, vectors, strict=True)
            ]
            store.TAGS.save(model, rows)
            store.report_share(step * SAVED_AT_ONCE + len(some), len(tags))
    return found_work


def publish_vectors() -> None:
    """Publish what is due, and let a new model take over once it has caught up."""
    for model in selectors.models_in_use():
        for vectors in (store.PHOTOS, store.TAGS):
            if vectors.is_due(model):
                vectors.publish(model)
    if successor := selectors.ready_successor():
        others = PictureModel.objects.exclude(pk=successor.pk)
        with transaction.atomic():
            others.update(is_serving=False)
            PictureModel.objects.filter(pk=successor.pk).update(is_serving=True)
        for model in others:
            _remove(model)


def _remove(model: PictureModel) -> None:
    for vectors in (store.PHOTOS, store.TAGS):
        vectors.model_store(model).withdraw()
        rows = vectors.table.objects.filter(model=model)
        # In batches, since SQLite has one writer.
        while ids := list(rows.values_list("pk", flat=True)[:10_000]):
            rows.filter(pk__in=ids).delete()
    model.delete()


def _encoders() -> Iterator[tuple[PictureModel, Encoder]]:
    name = source.configured()
    for model in selectors.models_in_use():
        if name and model.key == source.model_key(name):
            yield model, loading.install(name)
        elif encoder := loading.installed(model.key):
            yield model, encoder
        else:
            logger.warning("%s no longer serves: its files have left the cache", model)
            PictureModel.objects.filter(pk=model.pk).update(is_serving=False)


def _within_slice(steps: Iterator) -> Iterator:
    deadline = time.monotonic() + SLICE_SECONDS
    return takewhile(lambda _step: time.monotonic() < deadline, steps)


def _newest_first(waiting: QuerySet[Photo]) -> Iterator[list[Photo]]:
    """Yield small batches, looking again whenever a photo arrives, so that it goes first."""
    needed = ["rendition_key", "width", "height", "media_type", "turn"]
    while photos := list(waiting.order_by("-pk").only(*needed)[:LISTED_AT_ONCE]):
        newest = Photo.objects.order_by("pk").values_list("pk", flat=True).last() or 0
        for some in batched(photos, SAVED_AT_ONCE):
            yield some
            if Photo.objects.filter(pk__gt=newest).exists():
                break


def _look_at(photos: list[Photo], model: PictureModel, encoder: Encoder) -> list[PhotoVector]:
    rows = {photo.pk: PhotoVector(model=model, subject_id=photo.pk, vector=b"") for photo in photos}
    readable = {}
    for photo in photos:
        try:
            with _open_picture(photo) as file:
                readable[photo.pk] = read_pixels(file)
        except (FileNotFoundError, RefusedError) as error:
            logger.warning("Photo %s gets no vector: %s", photo.pk, error)
    for pk, vector in zip(readable, encoder.pictures(readable.values()), strict=True):
        rows[pk].vector, rows[pk].layout = store.packed(vector), layout_of(readable[pk])
    return list(rows.values())


def _open_picture(photo: Photo) -> File:
    """A thumbnail is quick to decode, but of a small JPEG it is only a worse copy."""
    is_small = photo.width <= DECODED_BOX[0] and photo.height <= DECODED_BOX[1]
    if is_small and photo.media_type == "image/jpeg" and not photo.turn:
        with suppress(OSError):  # A linked file may be out of reach.
            return photo.main_file.open()
    return renditions.open_rendition(photo, renditions.Rendition.THUMBNAIL)


def _tags_to_embed(model: PictureModel) -> list[tuple[int, str]]:
    vectors = TagVector.objects.filter(model=model)
    tags = Tag.objects.exclude(Exists(vectors.filter(subject=OuterRef("pk"), key=OuterRef("key"))))
    if model.tags_revision >= 0:
        changed = Tagging.objects.filter(photo__in=changed_since(model.tags_revision))
        tags = tags.filter(pk__in=changed.values("tag"))
    counted = tags.annotate(uses=Count("taggings")).filter(uses__gt=0).order_by("-uses", "-pk")
    room = RARE_TAGS_UP_TO - vectors[:RARE_TAGS_UP_TO].count()
    ranked = enumerate(counted.values_list("pk", "key", "uses"))
    return [(pk, key) for place, (pk, key, uses) in ranked if uses > 1 or place < room]
