"""Taking an import back."""

from collections import Counter
from collections.abc import Iterator
from functools import reduce

from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from apps.core.batches import batched
from apps.core.errors import RefusedError
from apps.imports.merging import withdrawn_values
from apps.imports.metadata import SourceMetadata
from apps.imports.models import Import, ImportState, KnownFile, Line, Outcome
from apps.imports.options import Options
from apps.photos import undoing, writing
from apps.photos.models import Event, Photo, PhotoFile
from apps.photos.services import shots
from apps.photos.writing import Cause, changing_photos

CHANGE_AT_ONCE = 500


def undo(record: Import) -> list[str]:
    """Return notes on the photos that stay as they are, wholly or in part."""
    left: Counter[str] = Counter()
    lines = record.applied_lines.filter(photo__isnull=False).order_by("-id")
    several = PhotoFile.objects.filter(photo__in=lines.values("photo"), photo__trashed=None)
    for pk in list(
        several.exclude(role=PhotoFile.Role.MAIN).values_list("photo", flat=True).distinct()
    ):
        try:
            _split_off_own_files(record, Photo.objects.get(pk=pk))
        except RefusedError:
            left[_("one of its files cannot be read")] += 1
    for batch in batches_of(lines.filter(outcome=Outcome.UPDATED), "pk"):
        with changing_photos():
            left += _revert(record, list(lines.filter(pk__in=batch)))
    for batch in batches_of(lines.filter(outcome=Outcome.ADDED), "photo"):
        with changing_photos():
            heirs = _later_lines(record, batch)
            for heir in heirs.values():
                _hand_over(record, heir)
            _trash(record, set(batch) - heirs.keys())
        left += Counter({_("a later import brought them too"): len(heirs)})
    note = _("Not fully undone for %(count)d of the photos: %(why)s.")
    return [note % {"why": why, "count": count} for why, count in left.items()]


def batches_of(rows: QuerySet, field: str) -> Iterator[list[int]]:
    return batched(rows.values_list(field, flat=True), CHANGE_AT_ONCE)


def _split_off_own_files(record: Import, photo: Photo) -> None:
    """Where a shot's other files came another way, make those of this import its own photos."""
    lines = record.lines.filter(photo=photo)
    brought = lines.filter(Q(outcome=Outcome.ADDED) | Q(changes__has_key="files"))
    later = Line.objects.filter(record__in=_later_imports(record), photo=photo)
    sources = KnownFile.objects.filter(photo=photo).values_list("sha256", flat=True)
    hashes = {*sources.filter(key__in=brought.values("key"))}
    hashes -= {*sources.filter(key__in=later.values("key"))}
    files = photo.shot_files
    leaving = [file for file in files if file.sha256 in hashes]
    staying = sorted((file for file in files if file not in leaving), key=shots.rank_of)
    if not (leaving and staying):
        return
    heir = staying[:1] if photo.main_file in leaving else []
    columns = {file.pk: shots.prepare(file) for file in [*heir, *leaving]}
    cause = Cause(Event.Cause.UNDO, record.owner)
    with changing_photos():
        for file in heir:
            shots.make_main(cause, file, columns[file.pk])
        events = Event.objects.filter(photo=photo, cause=Event.Cause.IMPORT, number=record.pk)
        updates = [event for event in events if "files" in event.changes]
        for file in leaving:
            new = shots.split_off(cause, file, columns[file.pk])
            record.lines.filter(photo=new).update(outcome=Outcome.ADDED)
        undoing.undo(record.owner, updates)


def _revert(record: Import, lines: list[Line]) -> Counter[str]:
    """Undo what an import changed in photos that were there. Count the reasons for what stays."""
    for line in lines:
        source = KnownFile.objects.filter(owner=record.owner, key=line.key)
        if line.source_before:
            # Without these two marks, the next import reads the file afresh.
            source.update(metadata=line.source_before, fingerprint="", look="")
        else:
            source.delete()
    photos = {line.photo_id for line in lines}
    events = Event.objects.filter(photo__in=photos, cause=Event.Cause.IMPORT, number=record.pk)
    updates = [event for event in events if event.was or not event.now]
    left = undoing.undo(record.owner, updates).left.values()
    reasons = Counter(str(why.label) for fields in left for why in set(fields.values()))
    forgotten = photos - {event.photo_id for event in updates}
    return reasons + Counter({_("the history does not go back that far"): len(forgotten)})


def _later_imports(record: Import) -> QuerySet[Import]:
    later = record.owner.imports.filter(pk__gt=record.pk, options__dry_run=False)
    later = later.exclude(state=ImportState.UNDONE)
    if Options(**record.options).is_of_folders:
        later = later.exclude(options__paths=record.options["paths"])
    return later


def _later_lines(record: Import, photos: list[int]) -> dict[int, Line]:
    """Return, by photo, the first line of a later import of other files that brought it too."""
    later = _later_imports(record)
    lines = Line.objects.filter(record__in=later, photo__in=photos, photo__trashed=None)
    return {line.photo_id or 0: line for line in lines.order_by("-id")}


def _hand_over(record: Import, heir: Line) -> None:
    """Make the photo the later import's own, without what only the undone one gave it."""
    photo = Photo.objects.get(pk=heir.photo_id or 0)
    sources = KnownFile.objects.filter(photo=photo)
    gone = sources.filter(key__in=record.lines.filter(photo=photo).values("key"))
    gone = gone.exclude(key=heir.key)
    remaining = [source.remembered for source in sources.exclude(pk__in=gone)]
    if remaining and (given := [source.remembered for source in gone]):
        before = reduce(SourceMetadata.beside, given).details()
        after = reduce(SourceMetadata.beside, remaining).details()
        cause = Cause(Event.Cause.UNDO, record.owner)
        writing.write_one(cause, photo.pk, **withdrawn_values(photo, before, after))
        gone.delete()
    Line.objects.filter(pk=heir.pk).update(outcome=Outcome.ADDED)


def _trash(record: Import, ids: set[int]) -> None:
    before, now = writing.read(Photo.objects.live().filter(pk__in=ids)), timezone.now()
    KnownFile.objects.filter(photo__in=before).update(undone=now)
    wanted = {pk: {"trashed": now.isoformat()} for pk in before}
    writing.write(Cause(Event.Cause.UNDO, record.owner), before, wanted)
