"""Carrying out an edit, or its undoing, one short transaction at a time."""

from collections import Counter

from apps.curation.changes import PhotoChange
from apps.curation.models import Edit
from apps.curation.models.edits import EDIT_CAUSES
from apps.curation.models.selections import unpacked
from apps.photos import undoing, writing
from apps.photos.models import Event, Photo
from apps.photos.rules import Rules
from apps.photos.tags import distinct
from apps.photos.undoing import Left
from apps.photos.writing import Cause, changing_photos

# The photos that changed, and why others did not.
Outcome = tuple[set[int], dict[int, Left]]


def run_next_batch(edit_id: int) -> Edit | None:
    """Apply or undo one batch. Return the edit as it then is, or None if no batch was waiting."""
    with changing_photos():
        edit = Edit.objects.select_related("actor").filter(pk=edit_id).first()
        batch = edit.batches.filter(is_applied=edit.is_undone).first() if edit else None
        if edit is None or batch is None:
            return None
        ids = unpacked(batch.photos).tolist()
        step = _undo if edit.is_undone else _apply_rules if edit.rules else _apply_change
        changed, left = step(edit, ids)
        counted = set(ids[: batch.counted])
        edit.left = Counter(edit.left) + Counter(left[pk] for pk in counted & left.keys())
        if edit.is_undone:
            edit.applied -= batch.counted
            edit.restored += len(counted & changed)
        else:
            edit.applied += batch.counted
            edit.changed += len(counted & changed)
        batch.is_applied = not edit.is_undone
        batch.save()
        edit.save()
        return edit


def _apply_change(edit: Edit, ids: list[int]) -> Outcome:
    change, now = PhotoChange(**edit.change), writing.now()
    names = change.add_tags + change.remove_tags
    # Tags are most of the reading, so an edit that leaves them alone does not read them.
    photos = Photo.objects.editable_by(edit.actor).filter(pk__in=ids)
    before = writing.read(photos, ["tags"] if names else [])
    rules = Rules({*names}.union(*(photo.get("tags", ()) for photo in before.values())))
    wanted, left = {}, dict.fromkeys(set(ids) - before.keys(), Left.NOT_EDITABLE)
    for pk, photo in before.items():
        wanted[pk], why = change.applied(photo, edit.actor, rules)
        wanted[pk] |= {"trashed": now} if change.delete else {}
        left |= {pk: why} if why else {}
    cause = Cause(Event.Cause.BULK_EDIT, edit.actor, edit.pk)
    return set(writing.write(cause, before, wanted)), left


def _apply_rules(edit: Edit, ids: list[int]) -> Outcome:
    """Tag rules hold for every photo, private or deleted. Writing the tags applies them."""
    before = writing.read(Photo.objects.filter(pk__in=ids), ["tags", "keyword_paths"])
    rules = Rules(name for own in before.values() for path in own["keyword_paths"] for name in path)
    wanted = {}
    for pk, photo in before.items():
        paths = [distinct(map(rules.current_name, path)) for path in photo["keyword_paths"]]
        wanted[pk] = {"tags": photo["tags"], "keyword_paths": paths}
    old_names = {tag: old for tag, old, _new in (edit.rules or {})["names"]}
    cause = Cause(Event.Cause.TAG_RULE, edit.actor, edit.pk)
    return set(writing.write(cause, before, wanted, old_names)), {}


def _undo(edit: Edit, ids: list[int]) -> Outcome:
    events = list(Event.objects.filter(photo__in=ids, cause__in=EDIT_CAUSES, number=edit.pk))
    old_names = {tag: new for tag, _old, new in (edit.rules or {}).get("names", ())}
    undone = undoing.undo(edit.actor, events, everywhere=bool(edit.rules), old_names=old_names)
    changed = set(undone.events)
    if old_names:  # Photos that got the tag after it was renamed now show its old name too.
        later = writing.read(Photo.objects.filter(pk__in=set(ids) - changed), ["tags"])
        wanted = {pk: {"tags": photo["tags"]} for pk, photo in later.items()}
        writing.write(Cause(Event.Cause.UNDO, edit.actor), later, wanted, old_names)
    return changed, {pk: min(reasons.values()) for pk, reasons in undone.left.items()}
