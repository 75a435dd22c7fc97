"""The visual words of files, photos and fetched samples."""

import logging
from collections.abc import Sequence
from typing import IO

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from apps.concepts.models import VisualWords
from apps.core.errors import RefusedError
from apps.counts.selectors import samples_of
from apps.files import pictures
from apps.jobs.running import report_progress
from apps.photos.models import Photo
from apps.photos.renditions import Rendition, open_rendition
from tagsite.methods.visual.words import SIDE, WORDS_PER_PHOTO, visual_words

logger = logging.getLogger(__name__)

Words = NDArray[np.uint8]


def words_of_file(file: IO[bytes]) -> Words:
    pixels = pictures.decode(file, Rendition.THUMBNAIL.value).pixels
    square = pixels.resize((SIDE, SIDE), Image.Resampling.BILINEAR)
    return visual_words(np.asarray(square.convert("YCbCr")))


def words_of_photo(photo: int) -> Words | None:
    """Return a photo's words without storing them, or None if its files cannot be read."""
    ids, words = stored_words([photo])
    if len(ids):
        return words[0]
    found = Photo.objects.filter(pk=photo).first()
    return _read(found) if found else None


def stored_words(photos: Sequence[int]) -> tuple[NDArray[np.int64], Words]:
    """Return the ids, ascending, of those photos that have words, and a row for each."""
    rows = VisualWords.objects.filter(pk__in=photos).order_by("pk").values_list("pk", "words")
    return np.array([pk for pk, _words in rows], np.int64), _stacked([words for _pk, words in rows])


def store_missing_words(photos: Sequence[int]) -> None:
    done = VisualWords.objects.filter(pk__in=photos).values("pk")
    missing = Photo.objects.filter(pk__in=photos).exclude(pk__in=done).only("rendition_key")
    rows = []
    for step, photo in enumerate(missing):
        report_progress(step, len(missing))
        if (words := _read(photo)) is not None:
            rows.append(VisualWords(photo_id=photo.pk, words=words.tobytes()))
    remaining = set(Photo.objects.filter(pk__in=photos).values_list("pk", flat=True))
    rows = [row for row in rows if row.photo_id in remaining]
    VisualWords.objects.bulk_create(rows, ignore_conflicts=True)


def words_of_samples(key: str, most: int) -> Words:
    rows = []
    for sample in samples_of(key).order_by("pk")[:most]:
        with sample.open() as file:
            rows.append(words_of_file(file).tobytes())
    return _stacked(rows)


def _read(photo: Photo) -> Words | None:
    try:
        with open_rendition(photo, Rendition.THUMBNAIL) as file:
            return words_of_file(file)
    except (FileNotFoundError, RefusedError) as error:
        logger.warning("Photo %s gets no visual words: %s", photo.pk, error)
        return None


def _stacked(rows: Sequence[bytes | memoryview]) -> Words:
    return np.frombuffer(b"".join(rows), np.uint8).reshape(-1, WORDS_PER_PHOTO)
