"""Which files the database refers to, whichever apps are installed."""

from collections.abc import Iterator

from django.apps import apps
from django.core.files.storage import default_storage
from django.db.models import QuerySet

from apps.files.storage import StoredFile
from apps.photos import playback
from apps.photos.models import Photo, PhotoFile
from apps.photos.models.files import PLAYS
from apps.photos.renditions import derived_paths, original_path


def referenced_files() -> dict[str, StoredFile]:
    return {file.name: file for file in _declared_files()}


def _declared_files() -> Iterator[StoredFile]:
    for model in apps.get_models():
        if hasattr(model, "stored_files"):
            yield from model.stored_files()
    stored = PhotoFile.objects.filter(is_linked=False)
    for sha256 in stored.values_list("sha256", flat=True).distinct().iterator():
        yield StoredFile(original_path(sha256), sha256)
    for key in rendition_keys().iterator():
        yield from derived_files(key)
    for file in PhotoFile.objects.filter(playback__in=PLAYS).exclude(sha256="").iterator():
        # A linked file's plain copy is made only once somebody plays it.
        name = playback.path_of(file)
        if not file.is_linked or default_storage.exists(name):
            yield StoredFile(name, is_derived=True)


def rendition_keys() -> QuerySet[Photo, str]:
    return (
        Photo.objects.exclude(rendition_key="").values_list("rendition_key", flat=True).distinct()
    )


def derived_files(key: str) -> list[StoredFile]:
    return [StoredFile(name, is_derived=True) for name in derived_paths(key)]
