"""Photos as the index takes them in."""

from array import array
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from apps.core.batches import batched
from apps.index.words import code_of, hash_of, plain, words_of
from apps.photos.models import PhotoQuerySet, Tag, Visibility
from apps.photos.selectors import TagLists, tag_lists

# Stands between two texts of a photo, so that no phrase runs from one into the next.
TEXT_BREAK = 0
SEARCHED_TEXTS = ["title", "description", "filename", "creator", "copyright"]
FILTERED_TEXTS = {"creator", "copyright"}


class Entry(NamedTuple):
    id: int
    owner: int = 0
    visibility: str = Visibility.SHARED
    taken: str = ""
    added: datetime = datetime.min
    rating: int = 0
    duration: float | None = None  # of a video
    version: int = 1
    texts: tuple[str, ...] = ()


@dataclass(frozen=True)
class Batch:
    columns: dict[str, np.ndarray]  # one value for each photo
    tags: TagLists
    tag_names: Mapping[int, str]
    word_offsets: NDArray[np.int64]
    words: NDArray[np.int64]

    @classmethod
    def read(cls, photos: PhotoQuerySet) -> "Batch":
        photos = photos.live()
        fields = ["id", "owner_id", "visibility", "taken", "added", "rating", "duration", "version"]
        rows = photos.order_by("id").values_list(*fields, *SEARCHED_TEXTS).iterator(10_000)
        columns, word_offsets, words = _columns(
            Entry._make((*row[: len(fields)], row[len(fields) :])) for row in rows
        )
        tags = tag_lists(photos, columns["ids"])
        return cls(columns, tags, _names_of(np.unique(tags.tags)), word_offsets, words)

    @classmethod
    def of(cls, entries: Iterable[Entry], tags: TagLists, tag_names: Mapping[int, str]) -> "Batch":
        """Make a batch of photos that are not in the database, for experiments."""
        columns, word_offsets, words = _columns(entries)
        return cls(columns, tags, tag_names, word_offsets, words)


def seconds_of(moment: datetime) -> int:
    """Return a clock time as seconds since the year 1, whatever its zone. 0 means unknown."""
    return moment.toordinal() * 86400 + moment.hour * 3600 + moment.minute * 60 + moment.second


@lru_cache(maxsize=4096)
def text_codes(text: str) -> tuple[int, ...]:
    return (*map(code_of, words_of(text)), TEXT_BREAK)


@lru_cache(maxsize=4096)
def field_codes(field: str, text: str) -> tuple[int, ...]:
    """The codes of a text's words as one field's filter finds them, whatever their accents."""
    return (*(hash_of(f"{field}:{plain(word)}") for word in words_of(text)), TEXT_BREAK)


def _columns(entries: Iterable[Entry]) -> tuple[dict[str, np.ndarray], np.ndarray, np.ndarray]:
    widths = {visibility: Visibility.width(visibility) for visibility in Visibility.values}
    values, word_offsets, words = array("q"), array("q", [0]), array("q")
    for entry in entries:
        taken = datetime.fromisoformat(entry.taken) if entry.taken else None
        date, year = seconds_of(taken or entry.added), taken.year if taken else 0
        values.extend((entry.id, entry.owner, widths[entry.visibility], date, year))
        values.extend((entry.rating, entry.duration is not None, entry.version))
        for field, text in zip(SEARCHED_TEXTS, entry.texts, strict=False):
            if text:
                words.extend(text_codes(text))
                if field in FILTERED_TEXTS:
                    words.extend(field_codes(field, text))
        word_offsets.append(len(words))
    ids, owners, visibility, dates, years, ratings, videos, versions = (
        np.array(values, np.int64).reshape(-1, 8).T
    )
    columns: dict[str, np.ndarray] = {
        "ids": ids.copy(),
        "owners": owners.astype(np.int32),
        "visibility": visibility.astype(np.int8),
        "dates": dates.copy(),
        "years": years.astype(np.int16),
        "ratings": ratings.astype(np.int8),
        "videos": videos.astype(bool),
        "versions": versions.astype(np.int32),
    }
    return columns, np.array(word_offsets, np.int64), np.array(words, np.int64)


def _names_of(tags: NDArray[np.int32]) -> dict[int, str]:
    names: dict[int, str] = {}
    for some in batched(tags.tolist(), 10_000):
        names.update(Tag.objects.filter(pk__in=some).values_list("pk", "name"))
    return names
