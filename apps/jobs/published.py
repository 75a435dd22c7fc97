"""Learnt models: workers publish plain arrays, and requests map them into memory."""

import hashlib
import logging
import tempfile
import threading
import uuid
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property
from pathlib import Path
from typing import Any, Generic, TypeVar

import numpy as np
import xxhash
from django.core.files import File
from django.core.files.storage import FileSystemStorage, default_storage
from django.db.models import QuerySet
from django.utils import timezone

from apps.files.local import on_disk
from apps.jobs.models import Publication

logger = logging.getLogger(__name__)

Model = TypeVar("Model")
Arrays = Mapping[str, np.ndarray]

# Long enough for a process that has just read the row to open the files.
REPLACED_VERSION_STAYS = timedelta(seconds=30)


@dataclass(frozen=True)
class Loaded(Generic[Model]):
    publication: Publication
    model: Model
    # A mapped file that changes on disk changes under its readers, so each use checks these.
    files: dict[Path, tuple[int, int]]

    def is_intact(self) -> bool:
        try:
            return all(_signature(path) == before for path, before in self.files.items())
        except FileNotFoundError:
            return False


class ModelStore(Generic[Model]):
    """Where the versions of one model are published and found.

    `build` turns the arrays and the publisher's facts into what readers use, once per version and
    process. Raise `format` when the arrays change meaning: older versions then count as missing.
    """

    def __init__(
        self, name: str, *, format: int, build: Callable[[Arrays, dict[str, Any]], Model]
    ) -> None:
        self.name, self.format, self.build = name, format, build
        self._loaded: Loaded[Model] | None = None
        self._lock = threading.Lock()

    def latest(self) -> Publication | None:
        """Return the current version's row, without opening its files."""
        return next(iter(self._newest.all()), None)

    @cached_property
    def _newest(self) -> QuerySet[Publication]:
        """Built once, as every request asks several stores."""
        return Publication.objects.filter(name=self.name, format=self.format).order_by("-id")[:1]

    def facts(self) -> dict[str, Any]:
        latest = self.latest()
        return latest.facts if latest else {}

    def current(self) -> Model | None:
        """Return the current model.

        A damaged version is removed, which makes its learner due. Any older one serves meanwhile.
        """
        while latest := self.latest():
            try:
                return self._load(latest)
            except (FileNotFoundError, DamagedError) as error:
                logger.warning("%s is damaged and will be learnt again: %s", latest, error)
                _remove(latest)
        return None

    def _load(self, publication: Publication) -> Model:
        with self._lock:
            held = self._loaded
            if not (held and held.publication.folder == publication.folder and held.is_intact()):
                files = {path: _signature(path) for path in _local_files(publication)}
                held = Loaded(publication, self.build(_open(publication), publication.facts), files)
            self._loaded = held
            return held.model

    def publish(self, arrays: Arrays, **facts: Any) -> None:
        folder = f"models/{self.name}/{uuid.uuid4().hex}"
        checksums = {name: _store(f"{folder}/{name}.npy", array) for name, array in arrays.items()}
        version = Publication(name=self.name, format=self.format, folder=folder, facts=facts)
        version.checksums = checksums
        version.save()
        remove_replaced_versions(self.name)

    def withdraw(self, keep: int = 0) -> None:
        """Remove all but the newest `keep` versions."""
        for publication in Publication.objects.filter(name=self.name).order_by("-id")[keep:]:
            _remove(publication)


class DamagedError(Exception):
    pass


def withdraw_all() -> None:
    for publication in Publication.objects.all():
        _remove(publication)


def remove_replaced_versions(name: str) -> None:
    versions = Publication.objects.filter(name=name).order_by("-id")
    settled = versions.filter(created__lt=timezone.now() - REPLACED_VERSION_STAYS).first()
    if settled is not None:
        for publication in versions.filter(pk__lt=settled.pk):
            _remove(publication)


def _store(name: str, array: np.ndarray) -> str:
    with tempfile.TemporaryFile() as file:
        np.save(file, array, allow_pickle=False)
        default_storage.save(name, File(file))
        file.seek(0)
        return _checksum(file)


def _open(publication: Publication) -> Arrays:
    arrays = {}
    for name, expected in publication.checksums.items():
        # A copy from remote storage has no name afterwards, so it goes when it is unmapped.
        with default_storage.open(publication.file_of(name)) as file, on_disk(file) as path:
            file.seek(0)
            if _checksum(file.file) != expected:
                raise DamagedError(f"{name} does not match its checksum")
            # Copy-on-write shares pages between processes, and numba treats it as any array.
            arrays[name] = np.asarray(np.load(path, mmap_mode="c"))
    return arrays


def _local_files(publication: Publication) -> list[Path]:
    if not isinstance(default_storage, FileSystemStorage):
        return []
    return [Path(default_storage.path(publication.file_of(name))) for name in publication.checksums]


def _signature(path: Path) -> tuple[int, int]:
    facts = path.stat()
    return facts.st_size, facts.st_mtime_ns


def _checksum(file: Any) -> str:
    return hashlib.file_digest(file, xxhash.xxh3_64).hexdigest()


def _remove(publication: Publication) -> None:
    Publication.objects.filter(pk=publication.pk).delete()
    for name in publication.checksums:
        default_storage.delete(publication.file_of(name))
    with suppress(OSError):
        default_storage.delete(publication.folder)
