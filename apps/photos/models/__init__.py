"""One module for each subject. Django finds the models that are imported here."""

from apps.photos.models.files import PhotoFile, Removal
from apps.photos.models.history import Event, Revision
from apps.photos.models.links import LinkedFile, LinkedFolder
from apps.photos.models.photos import Photo, PhotoQuerySet
from apps.photos.models.tags import Spelling, Tag, Tagging, TagRule, Verdict

__all__ = [
    "Event", "LinkedFile", "LinkedFolder", "Photo", "PhotoFile", "PhotoQuerySet", "Removal",
    "Revision", "Spelling", "Tag", "TagRule", "Tagging", "Verdict",
]  # fmt: skip
