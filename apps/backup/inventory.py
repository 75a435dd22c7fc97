"""Which files the database refers to, whichever apps are installed."""

from collections.abc import Iterator

from django.apps import apps
from django.db.models import QuerySet

from apps.files.storage import StoredFile
from apps.photos.models import Photo
from apps.photos.renditions import derived_paths, original_path


def referenced_files() -> dict[str, StoredFile]:
    return {file.name: file for file in _declared_files()}


def _declared_files() -> Iterator[StoredFile]:
    for model in apps.get_models():
        if hasattr(model, "stored_files"):
            yield from model.stored_files()
    for sha256, has_playback in stored_photos().iterator():
        yield StoredFile(original_path(sha256), sha256)
        yield from derived_files(sha256, has_playback)


def stored_photos() -> QuerySet[Photo, tuple[str, bool]]:
    """Members who have the same bytes share one set of files."""
    return Photo.objects.values_list("sha256", "has_playback").distinct()


def derived_files(sha256: str, has_playback: bool) -> list[StoredFile]:
    names = derived_paths(sha256, has_playback=has_playback)
    return [StoredFile(name, is_derived=True) for name in names]
