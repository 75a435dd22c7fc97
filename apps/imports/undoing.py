"""Taking an import back."""

from collections.abc import Iterator
from datetime import datetime
from functools import reduce

from django.db.models import F, QuerySet
from django.utils import timezone

from apps.core.batches import batched
from apps.imports.merging import reverted_tags, withdrawn_values
from apps.imports.models import Import, Line, Outcome, Source, State
from apps.imports.options import Options
from apps.imports.said import Said
from apps.imports.settling import write_values
from apps.photos.changes import changing_photos
from apps.photos.models import Photo
from apps.photos.taggings import store_tags

CHANGE_AT_ONCE = 500


def undo(record: Import) -> int:
    """Return how many of its photos stay, because a later import brought them too."""
    now, kept = timezone.now(), 0
    lines = record.applied_lines.filter(photo__isnull=False).order_by("-id")
    for batch in batches_of(lines.filter(outcome=Outcome.UPDATED), "pk"):
        with changing_photos() as changed:
            for line in lines.filter(pk__in=batch):
                changed.add(_revert(record, line))
    for batch in batches_of(lines.filter(outcome=Outcome.ADDED), "photo"):
        with changing_photos() as changed:
            heirs = _later_lines(record, batch)
            for heir in heirs.values():
                _hand_over(record, heir)
            changed.update(heirs, _trash(record, set(batch) - heirs.keys(), now))
        kept += len(heirs)
    return kept


def batches_of(rows: QuerySet, field: str) -> Iterator[list[int]]:
    return batched(rows.values_list(field, flat=True), CHANGE_AT_ONCE)


def _revert(record: Import, line: Line) -> int:
    photo = Photo.objects.with_details().get(pk=line.photo_id or 0)
    changes = dict(line.changes)
    changes.pop("visibility", None)  # An undo never shows a photo to more people.
    if tags := changes.pop("tags", None):
        store_tags(photo, reverted_tags(photo.tag_names, *tags))
    values = {name: old for name, (old, new) in changes.items() if getattr(photo, name) == new}
    Photo.objects.filter(pk=photo.pk).update(**values, version=photo.version + 1)
    source = Source.objects.filter(owner=record.owner, key=line.key)
    if line.source_before:
        # Without these two marks, the next import reads the file afresh.
        source.update(said=line.source_before, fingerprint="", look="")
    else:
        source.delete()
    return photo.pk


def _later_lines(record: Import, photos: list[int]) -> dict[int, Line]:
    """Return, by photo, the first line of a later import of other files that brought it too."""
    later = record.owner.imports.filter(pk__gt=record.pk, options__dry_run=False)
    later = later.exclude(state=State.UNDONE)
    if Options(**record.options).is_of_folders:
        later = later.exclude(options__paths=record.options["paths"])
    lines = Line.objects.filter(record__in=later, photo__in=photos, photo__trashed=None)
    return {line.photo_id or 0: line for line in lines.order_by("-id")}


def _hand_over(record: Import, heir: Line) -> None:
    """Make the photo the later import's own, without what only the undone one gave it."""
    photo = Photo.objects.with_details().get(pk=heir.photo_id or 0)
    sources = Source.objects.filter(photo=photo)
    gone = sources.filter(key__in=record.lines.filter(photo=photo).values("key"))
    gone = gone.exclude(key=heir.key)
    remaining = [Said.from_json(source.said) for source in sources.exclude(pk__in=gone)]
    if remaining and (given := [Said.from_json(source.said) for source in gone]):
        before, after = (reduce(Said.beside, each).details() for each in (given, remaining))
        write_values(photo, withdrawn_values(photo, before, after))
        Photo.objects.filter(pk=photo.pk).update(version=F("version") + 1)
        gone.delete()
    Line.objects.filter(pk=heir.pk).update(outcome=Outcome.ADDED)


def _trash(record: Import, ids: set[int], now: datetime) -> list[int]:
    live = list(Photo.objects.live().filter(pk__in=ids).values_list("pk", flat=True))
    Source.objects.filter(photo__in=live).update(undone=now)
    Photo.objects.filter(pk__in=live).update(
        trashed=now, trashed_by=record.owner, version=F("version") + 1
    )
    return live
