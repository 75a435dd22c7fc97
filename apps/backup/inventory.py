"""Which files the database refers to, whichever apps are installed."""

from collections.abc import Iterator

from django.apps import apps
from django.db.models import QuerySet

from apps.files.storage import StoredFile
from apps.photos.models import Photo, PhotoFile
from apps.photos.renditions import derived_paths, original_path


def referenced_files() -> dict[str, StoredFile]:
    return {file.name: file for file in _declared_files()}


def _declared_files() -> Iterator[StoredFile]:
    for model in apps.get_models():
        if hasattr(model, "stored_files"):
            yield from model.stored_files()
    for sha256 in PhotoFile.objects.values_list("sha256", flat=True).distinct().iterator():
        yield StoredFile(original_path(sha256), sha256)
    for key, has_playback in rendition_keys().iterator():
        yield from derived_files(key, has_playback)


def rendition_keys() -> QuerySet[Photo, tuple[str, bool]]:
    return Photo.objects.values_list("rendition_key", "has_playback").distinct()


def derived_files(key: str, has_playback: bool) -> list[StoredFile]:
    names = derived_paths(key, has_playback=has_playback)
    return [StoredFile(name, is_derived=True) for name in names]
