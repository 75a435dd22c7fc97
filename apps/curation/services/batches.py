"""Carrying out an edit, or its undoing, one short transaction at a time."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import datetime
from itertools import chain

from django.db import connection
from django.db.models import F, QuerySet
from django.utils import timezone

from apps.accounts.models import Member
from apps.curation.changes import Editor, PhotoChange, State, note_of, reverted
from apps.curation.models import Edit, EditBatch
from apps.curation.models.edits import Left
from apps.curation.models.selections import unpacked
from apps.files.metadata import SINGLE_FIELDS
from apps.photos.changes import changing_photos
from apps.photos.models import Photo, TagRule, Visibility
from apps.photos.rules import Rules
from apps.photos.taggings import read_tag_keys, write_tag_keys
from apps.photos.tags import key_of

Outcomes = dict[int, tuple[State, Left | None]]


@dataclass(frozen=True)
class Found:
    state: State
    owner: int
    version: int


def run_next_batch(edit_id: int) -> Edit | None:
    """Apply or undo one batch. Return the edit as it then is, or None if no batch was waiting."""
    with changing_photos() as changed:
        edit = Edit.objects.select_related("actor").filter(pk=edit_id).first()
        batch = edit.batches.filter(is_applied=edit.is_undone).first() if edit else None
        if edit is None or batch is None:
            return None
        ids = unpacked(batch.photos).tolist()
        found, outcomes = _undo(edit, batch) if edit.is_undone else _apply(edit, ids)
        after = {pk: state for pk, (state, _why) in outcomes.items() if state != found[pk].state}
        _write(edit.actor, found, after)
        changed.update(after)
        if edit.rules:
            TagRule.objects.note_shared_targets()
        counted = set(ids[: batch.counted])
        tried = counted & set(map(int, batch.journal)) if edit.is_undone else counted
        reasons = (outcomes[pk][1] if pk in outcomes else Left.NOT_EDITABLE for pk in tried)
        edit.left = Counter(edit.left) + Counter(filter(None, reasons))
        if edit.is_undone:
            edit.applied -= batch.counted
            edit.restored += len(counted & after.keys())
            batch.journal = {}
        else:
            edit.applied += batch.counted
            edit.changed += len(counted & after.keys())
            batch.journal = {
                pk: note_of(found[pk].state, state) | {"version": found[pk].version + 1}
                for pk, state in after.items()
            }
        batch.is_applied = not edit.is_undone
        batch.save()
        edit.save()
        return edit


def _apply(edit: Edit, ids: list[int]) -> tuple[dict[int, Found], Outcomes]:
    # Tag rules hold for every photo, private or deleted.
    allowed = Photo.objects.all() if edit.rules else Photo.objects.editable_by(edit.actor)
    change = PhotoChange(**edit.change)
    with_tags = bool(edit.rules or change.tag_names or change.gains)
    found = _read(allowed.filter(pk__in=ids), with_tags, with_details=bool(change.gains))
    rules = Rules(_keys_of(found) | set(map(key_of, change.tag_names)))
    editor = Editor(change, rules, timezone.now().isoformat())
    return found, {
        pk: editor.edited(pk, photo.state, is_own=photo.owner == edit.actor_id)
        for pk, photo in found.items()
    }


def _undo(edit: Edit, batch: EditBatch) -> tuple[dict[int, Found], Outcomes]:
    notes = {int(pk): note for pk, note in batch.journal.items()}
    found = _read(
        Photo.objects.filter(pk__in=notes),
        any("added" in note for note in notes.values()),
        with_details=any("details" in note for note in notes.values()),
    )
    returning = {key for note in notes.values() for _at, key in note.get("removed", ())}
    rules = Rules(_keys_of(found) | returning)

    def may_undo(photo: Found, note: dict) -> bool:
        if edit.rules or photo.owner == edit.actor_id:
            return True
        is_open = photo.state.visibility != Visibility.PRIVATE and "visibility" not in note
        # Widening another's photo is only going back to its owner's choice if nothing came between.
        return edit.actor.is_editor and (is_open or photo.version == note["version"])

    return found, {
        pk: reverted(photo.state, notes[pk], rules)
        if may_undo(photo, notes[pk])
        else (photo.state, Left.CHANGED_SINCE)
        for pk, photo in found.items()
    }


def _read(photos: QuerySet[Photo], with_tags: bool, *, with_details: bool) -> dict[int, Found]:
    """Tags are most of the reading, so an edit that leaves them alone sees none."""
    fields = ["pk", "keyword_paths", "visibility", "trashed", "owner", "version"]
    rows = list(photos.values_list(*fields))
    tags = read_tag_keys([row[0] for row in rows]) if with_tags else defaultdict(list)
    details = (
        {row.pop("pk"): row for row in photos.values("pk", *SINGLE_FIELDS)} if with_details else {}
    )
    return {
        pk: Found(
            State(
                tags[pk],
                paths,
                visibility,
                trashed.isoformat() if trashed else "",
                details.get(pk, {}),
            ),
            *rest,
        )
        for pk, paths, visibility, trashed, *rest in rows
    }


def _keys_of(found: dict[int, Found]) -> set[str]:
    return set(chain.from_iterable(photo.state.tags for photo in found.values()))


def _write(actor: Member, found: dict[int, Found], after: dict[int, State]) -> None:
    before = {pk: found[pk].state for pk in after}
    write_tag_keys(
        {pk: state.tags for pk, state in before.items()},
        {pk: state.tags for pk, state in after.items()},
    )
    _write_paths(
        {pk: state.paths for pk, state in after.items() if state.paths != before[pk].paths}
    )
    alike = defaultdict(list)
    for pk, state in after.items():
        if state.details != before[pk].details:
            Photo.objects.filter(pk=pk).update(**state.details)
        trashed = state.trashed if state.trashed != before[pk].trashed else None
        alike[state.visibility, trashed].append(pk)
    for (visibility, trashed), ids in alike.items():
        fields: dict[str, object] = {"visibility": visibility, "version": F("version") + 1}
        if trashed is not None:
            fields["trashed"] = datetime.fromisoformat(trashed) if trashed else None
            fields["trashed_by"] = actor if trashed else None
        Photo.objects.filter(pk__in=ids).update(**fields)


def _write_paths(paths: dict[int, list[list[str]]]) -> None:
    """`bulk_update` would spend far longer on its CASE expression than the database on the rows."""
    column = Photo._meta.get_field("keyword_paths")
    with connection.cursor() as cursor:
        cursor.executemany(
            f"UPDATE {Photo._meta.db_table} SET keyword_paths = %s WHERE id = %s",
            [(column.get_db_prep_value(own, connection), pk) for pk, own in paths.items()],
        )
