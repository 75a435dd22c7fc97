"""Vectors on their way from database rows to the arrays that requests scan."""

import tempfile
import threading
from collections.abc import Iterator
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
from django.db import transaction
from django.db.models import QuerySet

from apps.core.batches import batched
from apps.jobs.published import Arrays, ModelStore
from apps.jobs.running import report_progress
from apps.photos.models import Photo
from apps.vision.models import PhotoVector, PictureModel, TagVector
from tagsite.methods.pictures.codes import Codes
from tagsite.methods.pictures.vectors import Vectors

STORED_TYPE = "<f2"
ROWS_AT_ONCE = 4096
# Requests read the rows newer than the published arrays themselves. Publishing rewrites them all,
# so it waits until those rows are a tenth of the whole, within these bounds.
SHORTEST_TAIL, LONGEST_TAIL = 500, 10_000


@dataclass(frozen=True)
class _Read:
    model_identity: str
    published: Vectors | None
    last_row: int
    vectors: Vectors


class Store:
    """One kind of vector, of photos or of tags, for every installed model."""

    def __init__(self, kind: str, table: type[PhotoVector] | type[TagVector]) -> None:
        self.kind, self.table = kind, table
        self._last_field = f"last_{kind}_vector"
        self._stores: dict[str, ModelStore[tuple[Vectors, int]]] = {}
        self._read: _Read | None = None
        self._lock = threading.Lock()

    def last_row(self, model: PictureModel) -> int:
        return getattr(model, self._last_field)

    @transaction.atomic
    def save(self, model: PictureModel, rows: list[Any]) -> None:
        """Store unsaved rows, but not those whose subject or model has gone meanwhile."""
        locked = PictureModel.objects.select_for_update().filter(pk=model.pk)
        subjects = self.table.subject.field.related_model._default_manager
        wanted = subjects.filter(pk__in=[row.subject_id for row in rows])
        if locked.first() and (alive := set(wanted.values_list("pk", flat=True))):
            self._rows(model).filter(subject__in=alive).delete()
            saved = self.table.objects.bulk_create(row for row in rows if row.subject_id in alive)
            locked.update(**{self._last_field: saved[-1].pk})

    def current(self, model: PictureModel) -> Vectors:
        """Return all of a model's vectors. The same object comes back until they change."""
        published, last_published = self.model_store(model).current() or (None, 0)
        # A database can be restored, or emptied by a test, under a running process.
        identity = f"{model.key} {model.installed}"
        with self._lock:
            read = self._read
            if read is None or read.model_identity != identity or read.published is not published:
                empty = Vectors.of(np.zeros(0), np.zeros((0, model.dimensions)))
                read = _Read(identity, published, last_published, published or empty)
            if read.last_row < self.last_row(model):
                newer = self._rows(model).filter(pk__gt=read.last_row, pk__lte=self.last_row(model))
                # More than this are waiting only while lost arrays are published again.
                rows = list(_readable(newer).reverse()[: 3 * LONGEST_TAIL])[::-1]
                ids, vectors = _arrays(rows, model.dimensions)
                extended = read.vectors.extended(ids, vectors)
                read = _Read(identity, published, self.last_row(model), extended)
            self._read = read
            return read.vectors

    def is_due(self, model: PictureModel) -> bool:
        facts = self.model_store(model).facts()
        enough = np.clip(facts.get("count", 0) // 10, SHORTEST_TAIL, LONGEST_TAIL)
        newer = self._rows(model).filter(pk__gt=facts.get("last_row", 0))
        return newer[int(enough) - 1 :].exists()

    def publish(self, model: PictureModel) -> None:
        rows = self._rows(model).filter(pk__lte=self.last_row(model))
        most = rows.count()
        if not most:
            return
        # The scale of the codes is a site-wide model too, if a slight one.
        is_of_photos = self.kind == "photo"
        shared = rows.filter(subject__in=Photo.objects.learnable()) if is_of_photos else rows
        _ids, sample = _arrays(list(_readable(shared)[:ROWS_AT_ONCE]), model.dimensions)
        codes, ids, count = Codes.blank(sample, most, _on_disk), np.zeros(most, np.int64), 0
        for some_ids, vectors in _batches(rows, model.dimensions):
            codes.write(count, vectors)
            ids[count : count + len(vectors)] = some_ids
            count += len(vectors)
            report_share(count, most)
        by_row = {name: getattr(codes, name)[:count] for name in ("steps", "coarse", "fine")}
        arrays = {"ids": ids[:count], "centre": codes.centre, "spread": codes.spread, **by_row}
        self.model_store(model).publish(arrays, count=count, last_row=self.last_row(model))

    def drop_deleted(self, model: PictureModel) -> None:
        """Publish again if the arrays hold the vector of something that is gone."""
        facts = self.model_store(model).facts()
        remaining = _readable(self._rows(model)).filter(pk__lte=facts.get("last_row", 0)).count()
        if remaining < facts.get("count", 0):
            if remaining:
                self.publish(model)
            else:
                self.model_store(model).withdraw()

    def model_store(self, model: PictureModel) -> ModelStore[tuple[Vectors, int]]:
        model_store = ModelStore(f"{self.kind}-vectors-{model.key}", format=1, build=_open)
        return self._stores.setdefault(model.key, model_store)

    def _rows(self, model: PictureModel) -> QuerySet[Any]:
        return self.table.objects.filter(model=model)


PHOTOS = Store("photo", PhotoVector)
TAGS = Store("tag", TagVector)


def report_share(done: int, total: int) -> None:
    """Every member sees the site's jobs, and a count would tell them of private photos."""
    report_progress(100 * done // max(total, 1), 100)


def packed(vector: np.ndarray) -> bytes:
    return vector.astype(STORED_TYPE).tobytes()


def unpacked(stored: bytes | memoryview) -> np.ndarray:
    return np.frombuffer(stored, STORED_TYPE).astype(np.float32)


def _readable(rows: QuerySet[Any]) -> QuerySet[Any, tuple[int, bytes]]:
    return rows.exclude(vector=b"").order_by("pk").values_list("subject_id", "vector")


def _batches(rows: QuerySet[Any], dimensions: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    for batch in batched(_readable(rows).iterator(ROWS_AT_ONCE), ROWS_AT_ONCE):
        yield _arrays(batch, dimensions)


def _arrays(rows: list[tuple[int, bytes]], dimensions: int) -> tuple[np.ndarray, np.ndarray]:
    numbers = unpacked(b"".join(vector for _id, vector in rows))
    ids = np.array([subject for subject, _vector in rows], np.int64)
    return ids, numbers.reshape(-1, dimensions)


def _on_disk(shape: tuple[int, int], dtype: type) -> np.ndarray:
    with tempfile.TemporaryFile() as file:
        return np.asarray(np.memmap(file, dtype, "w+", shape=shape))


def _open(arrays: Arrays, facts: dict[str, Any]) -> tuple[Vectors, int]:
    codes = Codes(*(arrays[field.name] for field in fields(Codes)))
    no_tail = np.zeros((0, len(codes.centre)), np.float32)
    return Vectors(arrays["ids"], codes, no_tail), facts["last_row"]
