"""What an import does about files that are one shot."""

from collections import defaultdict
from collections.abc import Sequence

from django.db.models import Q, QuerySet

from apps.files import shots
from apps.imports.candidates import Candidate
from apps.imports.metadata import Layer
from apps.imports.models import Import, KnownFile
from apps.imports.reading import Reading
from apps.photos.models import Photo, PhotoFile
from apps.photos.services.shots import partner_of


def note_siblings(candidates: list[Candidate]) -> None:
    """Tell each file of the others with its stem in its folder, in any part of an export."""
    by_stem = defaultdict(list)
    for candidate in candidates:
        entry = candidate.entry
        by_stem[entry.folder_key, shots.stem_of(entry.filename)].append(candidate)
    for alike in (each for each in by_stem.values() if len(each) > 1):
        keys = [candidate.key for candidate in alike]
        for candidate in alike:
            candidate.siblings = keys


def photo_for(record: Import, reading: Reading, file: PhotoFile) -> Photo | None:
    """Return the photo that a new file is part of. The site's own export has a column for it."""
    candidate = reading.candidate
    if Layer.EXPORT not in candidate.layers:
        near = Q(pk__in=_known(record, candidate.siblings).values("photo"))
        return partner_of(record.owner, file, near)
    if not candidate.part_of:
        return None
    photos = _known(record, [candidate.part_of]).values("photo")
    return Photo.objects.live().filter(pk__in=photos).first()


def is_of_deleted_photo(record: Import, reading: Reading, file: PhotoFile) -> bool:
    """A clip by itself would bring back the photo beside it that its owner deleted."""
    candidate = reading.candidate
    is_clip = 0 < (file.duration or 0) <= shots.LONGEST_CLIP_SECONDS
    keys = [candidate.part_of] if candidate.part_of else candidate.siblings if is_clip else []
    others = _known(record, keys).exclude(key=candidate.key).select_related("photo")
    return any(source.was_deleted for source in others)


def _known(record: Import, keys: Sequence[str]) -> QuerySet[KnownFile]:
    return KnownFile.objects.filter(owner=record.owner, key__in=keys)
