"""Reading many photos at once, for learners."""

from contextlib import suppress
from dataclasses import dataclass
from itertools import chain

import numpy as np
from django.core.exceptions import EmptyResultSet
from django.db import connection
from django.db.models import BigIntegerField, ExpressionWrapper, F, QuerySet
from numpy.typing import NDArray

from apps.photos.models import Photo, Tagging

ROWS_AT_ONCE = 50_000
POSITIONS = 2**16


@dataclass(frozen=True)
class TagLists:
    """The tags of photo `ids[r]` are `tags[offsets[r]:offsets[r + 1]]`, in order."""

    ids: NDArray[np.int64]
    offsets: NDArray[np.int64]
    tags: NDArray[np.int32]


def tag_lists(photos: QuerySet[Photo], ids: NDArray[np.int64]) -> TagLists:
    """Return the tags of the photos whose ascending `ids` were just read from `photos`."""
    taggings = Tagging.objects.filter(photo__in=photos).order_by()
    # Two numbers in one: each that crosses from the database into Python has its price.
    place = ExpressionWrapper(F("photo_id") * POSITIONS + F("position"), BigIntegerField())
    taggings = taggings.annotate(place=place)
    place, tag = integer_columns(taggings, "place", "tag_id")
    photo = place // POSITIONS
    # Photos may have come or gone between the two reads.
    kept = np.flatnonzero(np.isin(photo, ids))
    kept = kept[np.argsort(place[kept], kind="stable")]
    offsets = np.append(np.searchsorted(photo[kept], ids), len(kept))
    return TagLists(ids, offsets, tag[kept].astype(np.int32))


def integer_columns(rows: QuerySet, *fields: str) -> NDArray[np.int64]:
    """Return fields × rows. Millions of rows pass through without an object each."""
    batches = [np.empty(0, np.int64)]
    # A filter on an empty list has no SQL.
    with suppress(EmptyResultSet), connection.cursor() as cursor:
        cursor.execute(*rows.values_list(*fields).query.sql_with_params())
        while batch := cursor.fetchmany(ROWS_AT_ONCE):
            batches.append(np.fromiter(chain.from_iterable(batch), np.int64))
    return np.concatenate(batches).reshape(-1, len(fields)).T
