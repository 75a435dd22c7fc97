"""Photos as the index takes them in."""

from array import array
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from apps.core.batches import batched
from apps.files import dates
from apps.index import periods
from apps.index.words import TEXT_BREAK, code_of, words_of
from apps.photos import access
from apps.photos.fields import DETAILS, Text
from apps.photos.models import Photo, PhotoQuerySet, Tag
from apps.photos.place_fields import degrees_of
from apps.photos.selectors import TagLists, tag_lists

ROWS_AT_ONCE = 10_000
_SEARCHED = [name for name, each in DETAILS.items() if isinstance(each, Text) and each.is_searched]
# Bare words find these through their categories, which can be hidden row by row.
SEARCHED_CATEGORIES = [name for name in _SEARCHED if DETAILS[name].seen_by is not access.seeing]
SEARCHED_TEXTS = [*(name for name in _SEARCHED if name not in SEARCHED_CATEGORIES), "filename"]
# For these a row holds a number, which stands for one of the detail's distinct values. 0 is none.
CATEGORIES = [name for name, each in DETAILS.items() if each.has_filter or each.facet]
# The second column of places also has the one near the coordinates, for those who may see these.
CATEGORY_OF = {name: name for name in CATEGORIES} | {"located_place": "place"}


def seconds_of(moment: datetime) -> int:
    """Return a clock time as seconds since the year 1, whatever its zone."""
    return moment.toordinal() * 86400 + moment.hour * 3600 + moment.minute * 60 + moment.second


def _date(taken: str, added: datetime) -> int:
    return seconds_of(dates.start_of(taken) if taken else added)


def _sure_year(taken: str) -> int:
    return 0 if taken.endswith("s") else int(taken[:4] or 0)


# Each other column has a type, a function, and the fields of a photo that the function takes.
COLUMNS: dict[str, tuple[type, Callable[..., float], list[str]]] = {
    "ids": (np.int64, int, ["id"]),
    "owners": (np.int32, int, ["owner_id"]),
    "visibility": (np.int8, access.width, ["visibility"]),
    "dates": (np.int64, _date, ["taken", "added"]),
    # A vague date starts at `dates`, in `years`, and lasts this many seconds.
    "spans": (np.int32, lambda taken: dates.seconds_in(taken) if taken else 0, ["taken"]),
    "years": (np.int16, lambda taken: int(taken[:4] or 0), ["taken"]),
    "sure_years": (np.int16, _sure_year, ["taken"]),  # 0 for a decade too
    "periods": (np.int32, periods.period_of, ["taken", "added"]),
    "moments": (np.int64, periods.moment_of, ["taken", "added"]),
    "latitudes": (np.float32, lambda position: degrees_of(position)[0], ["coordinates"]),
    "longitudes": (np.float32, lambda position: degrees_of(position)[1], ["coordinates"]),
    "missing": (bool, bool, ["is_missing"]),
    "videos": (bool, lambda duration: duration is not None, ["duration"]),
    "versions": (np.int32, int, ["version"]),
}
FIELDS = sorted({*SEARCHED_TEXTS, *CATEGORIES}.union(*(each[2] for each in COLUMNS.values())))


@dataclass(frozen=True)
class Batch:
    columns: dict[str, np.ndarray]  # one value for each photo
    categories: dict[str, list[str]]  # the values that the numbers in those columns stand for
    word_offsets: NDArray[np.int64]
    words: NDArray[np.int64]
    tags: TagLists
    tag_names: Mapping[int, str]

    @classmethod
    def read(cls, photos: PhotoQuerySet) -> Self:
        rows = photos.live().order_by("id").values_list(*FIELDS).iterator(ROWS_AT_ONCE)
        columns = (zip(*some, strict=True) for some in batched(rows, ROWS_AT_ONCE))
        arrays = _arrays(dict(zip(FIELDS, each, strict=True)) for each in columns)
        tags, names = tag_lists(photos.live(), arrays[0]["ids"]), dict[int, str]()
        for some in batched(np.unique(tags.tags).tolist(), ROWS_AT_ONCE):
            names.update(Tag.objects.filter(pk__in=some).values_list("pk", "name"))
        return cls(*arrays, tags, names)

    @classmethod
    def of(cls, tags: TagLists, tag_names: Mapping[int, str], **fields: Sequence[Any]) -> Self:
        """Make a batch without the database. Fields that are not given are a new photo's."""
        blank = Photo(owner_id=0)
        defaults = {name: [getattr(blank, name)] * len(tags.ids) for name in FIELDS}
        return cls(*_arrays([defaults | {"id": tags.ids.tolist(), **fields}]), tags, tag_names)


@lru_cache(maxsize=4096)
def _codes_of(text: str) -> tuple[int, ...]:
    return (*map(code_of, words_of(text)), TEXT_BREAK)


def _arrays(
    chunks: Iterable[Mapping[str, Sequence[Any]]],
) -> tuple[dict[str, np.ndarray], dict[str, list[str]], np.ndarray, np.ndarray]:
    """Each chunk has the values of some photos, by field."""
    types = {name: each[0] for name, each in COLUMNS.items()} | dict.fromkeys(CATEGORY_OF, np.int32)
    values: dict[str, list[np.ndarray]] = {name: [np.empty(0, t)] for name, t in types.items()}
    numbers = {name: {DETAILS[name].empty: 0} for name in CATEGORIES}
    word_offsets, words = array("q", [0]), array("q")
    for chunk in chunks:
        for name, (type_, function, fields) in COLUMNS.items():
            values[name].append(np.fromiter(map(function, *(chunk[f] for f in fields)), type_))
        nearby = map(DETAILS["coordinates"].in_words, chunk["coordinates"])
        both = zip(chunk["place"], nearby, strict=True)
        chunk = {**chunk, "located_place": [(own, near) if near else own for own, near in both]}
        for name, category in CATEGORY_OF.items():
            known = numbers[category]
            numbered = [known.setdefault(value, len(known)) for value in chunk[name]]
            values[name].append(np.array(numbered, np.int32))
        for texts in zip(*(chunk[name] for name in SEARCHED_TEXTS), strict=True):
            for text in filter(None, texts):
                words.extend(_codes_of(text))
            word_offsets.append(len(words))
    columns = {name: np.concatenate(values.pop(name)) for name in types}
    categories = {
        name: [_in_words(name, each) for each in known] for name, known in numbers.items()
    }
    return columns, categories, np.array(word_offsets, np.int64), np.array(words, np.int64)


def _in_words(category: str, value: Any) -> str:
    if isinstance(value, tuple):
        return "; ".join(filter(None, [_in_words(category, value[0]), value[1]]))
    return DETAILS[category].in_words(value)
