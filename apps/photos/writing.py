"""The one way in which a photo changes. `write` stores the new values and appends the events.

Values travel as plain JSON, by field name. Besides a photo's own columns there are `tags`, with
`tag_ids` beside them, and the lists in `VERDICTS`. The names of its `files` are only recorded:
the caller moves their rows.
"""

import json
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from operator import attrgetter
from typing import Any

from django.db import connection, transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from apps.accounts.models import Member
from apps.core.batches import batched, insert, insert_all, update
from apps.photos import access, taggings
from apps.photos.fields import DETAILS
from apps.photos.models import Event, Photo, PhotoFile, Revision, Spelling, Tagging, Verdict
from apps.photos.rules import Rules
from apps.photos.tags import tag_key

Values = dict[str, Any]
Changes = dict[str, list[Any]]  # [before, after] for each field

WRITTEN_AT_ONCE = 500
VERDICTS = {"confirmed_tags": True, "rejected_tags": False}
# What a history shows. Other columns, such as the size in pixels, only follow the file.
LABELS = {
    **{name: detail.label for name, detail in DETAILS.items()},
    "tags": _("Tags"),
    "keyword_paths": _("Filed under"),
    "visibility": _("Seen by"),
    "trashed": _("In the trash"),
    "confirmed_tags": _("Confirmed tags"),
    "rejected_tags": _("Rejected tags"),
    "is_kept_copy": _("Kept beside its copies"),
    "rendition_key": _("File"),
    "files": _("Files"),
    "is_missing": _("File is missing"),
}
# An edit form does not hold these, so changing them does not put an open one out of date.
UNVERSIONED = {*VERDICTS, "is_kept_copy", "is_missing"}
ALWAYS_READ = ("owner", "visibility", "trashed", "version")
IN_OTHER_TABLES = {"tags", "tag_ids", "files", *VERDICTS}
_PLAIN_COLUMNS = [each.attname for each in Event._meta.fields if each.name not in ("at", "changes")]
_PLAIN_VALUES = attrgetter(*_PLAIN_COLUMNS)


@dataclass(frozen=True)
class Cause:
    kind: Event.Cause
    actor: Member
    number: int | None = None  # of the bulk edit or the import


@contextmanager
def changing_photos() -> Iterator[None]:
    """Open a transaction that other writers wait for. Keep it short: decode files before it."""
    with transaction.atomic():
        Revision.objects.select_for_update().get_or_create(pk=1)
        yield


def read(photos: QuerySet[Photo], fields: Collection[str] = ()) -> dict[int, Values]:
    """Return some fields of each photo, by id."""
    columns = {*ALWAYS_READ, *fields} - IN_OTHER_TABLES
    found: dict[int, Values] = {row.pop("pk"): row for row in photos.values("pk", *columns)}
    lists = IN_OTHER_TABLES.intersection([*fields, "tag_ids"] if "tags" in fields else fields)
    for values in found.values():
        values["trashed"] = values["trashed"] and values["trashed"].isoformat()
        values.update({name: [] for name in lists})
    if "tags" in lists:
        rows = Tagging.objects.filter(photo__in=found).named()
        for pk, tag, name in rows.values_list("photo", "tag", "name"):
            found[pk]["tag_ids"].append(tag)
            found[pk]["tags"].append(name)
    if "files" in lists:
        files = PhotoFile.objects.filter(photo__in=found).order_by("pk")
        for pk, name in files.values_list("photo", "filename"):
            found[pk]["files"].append(name)
    for name in lists & VERDICTS.keys():
        verdicts = Verdict.objects.filter(photo__in=found, is_right=VERDICTS[name]).order_by("pk")
        for pk, key in verdicts.values_list("photo", "tag__key"):
            found[pk][name].append(key)
    return found


def write(
    cause: Cause,
    before: Mapping[int, Values],
    wanted: Mapping[int, Values],
    old_names: Mapping[int, str] | None = None,
) -> dict[int, Event]:
    """Give photos new values, and return an event for each that changed.

    `before` is what `read` gave inside the same `changing_photos`. Tags pass through the site's
    rules. `old_names` has, by id, the tags that were renamed just now, for the history.
    """
    changes: dict[int, Changes] = {}
    for pk, values in _with_stored_tags(cause, before, wanted).items():
        old = before[pk]
        if old_names and "tags" in values:
            old = old | {"tags": list(map(old_names.get, old["tag_ids"], old["tags"]))}
        differing = {name for name, value in values.items() if old[name] != value}
        if differing & {"tags", "tag_ids"}:
            differing |= {"tags", "tag_ids"}
        if differing:
            changes[pk] = {name: [old[name], values[name]] for name in values if name in differing}
    _store(cause, before, changes)
    return _append_events(cause, before, changes)


def write_one(cause: Cause, photo: int, **values: Any) -> Event | None:
    before = read(Photo.objects.filter(pk=photo), values)
    return write(cause, before, {photo: values}).get(photo)


def write_all(cause: Cause, photos: QuerySet[Photo], **values: Any) -> int:
    """Give photos the same values, in batches that each take `changing_photos`. Count them."""
    ids = list(photos.values_list("pk", flat=True))
    for some in batched(ids, WRITTEN_AT_ONCE):
        with changing_photos():
            before = read(Photo.objects.filter(pk__in=some), values)
            write(cause, before, dict.fromkeys(before, values))
    return len(ids)


def create(cause: Cause, photos: Sequence[Photo]) -> None:
    """Save new photos with their `tag_names`. Each one's first event holds what it had then."""
    insert_all(photos)
    absent: Values = {"visibility": "", "trashed": None, "version": 0, "tags": [], "tag_ids": []}
    before = {photo.pk: absent | {"owner": photo.owner_id} for photo in photos}
    stored = _with_stored_tags(
        cause, before, {each.pk: {"tags": each.tag_names} for each in photos}
    )
    taggings.store_tag_ids({pk: ([], values["tag_ids"]) for pk, values in stored.items()})
    changes: dict[int, Changes] = {}
    for photo in photos:
        values = stored[photo.pk] | {name: getattr(photo, name) for name in DETAILS}
        photo.tag_names = values["tags"]
        changes[photo.pk] = {name: [type(each)(), each] for name, each in values.items() if each}
        changes[photo.pk] |= {"visibility": ["", photo.visibility], "added": [False, True]}
    _append_events(cause, before, changes)


def note_decoded(photo: int, **columns: Any) -> None:
    """Store what decoding a linked file showed. It is no edit, so the history gets no step."""
    Photo.objects.filter(pk=photo).update(**columns)
    note_change("renditions")


def respell(actor: Member, names: Mapping[int, str]) -> None:
    """Give private tags one spelling for all, as a step on each photo that had another."""
    carriers = Photo.objects.filter(pk__in=Tagging.objects.filter(tag__in=names).values("photo"))
    before = read(carriers, ["tags"])
    taggings.publish_names(names)
    write(Cause(Event.Cause.TAG_RULE, actor), before, read(carriers, ["tags"]))


def note_change(field: str) -> None:
    """Tell the learners of a change that is no field of a photo, such as a new alias."""
    counter = Revision.objects.get()
    counter.number += 1
    counter.by_field[field] = counter.number
    counter.save()


def now() -> str:
    """Return the value of `trashed` for a photo that is deleted now."""
    return timezone.now().isoformat()


def _with_stored_tags(
    cause: Cause, before: Mapping[int, Values], wanted: Mapping[int, Values]
) -> Mapping[int, Values]:
    """Return the values with their tags as the site's rules and spellings have them."""
    lists = {pk: values["tags"] for pk, values in wanted.items() if "tags" in values}
    rules = Rules({name for names in lists.values() for name in names})
    lists = {pk: rules.applied(names) for pk, names in lists.items()}
    new = (name for pk, names in lists.items() for name in names if name not in before[pk]["tags"])
    tags = taggings.tags_named(new)
    # The few private tags that members spell differently.
    disputed = set(Spelling.objects.values_list("tag", flat=True)) if tags else set()
    spelt: dict[tuple[str, int, access.Reach], str] = {}
    result = dict(wanted)
    for pk, names in lists.items():
        owner = before[pk]["owner"]
        ids = dict(zip(before[pk]["tags"], before[pk]["tag_ids"], strict=True))
        # Anyone else must not learn how the owner spells a tag on private photos.
        reach = access.seeing(cause.actor) if cause.actor.pk == owner else access.LEARNING
        for at, name in enumerate(names):
            if name not in ids:
                tag = tags[tag_key(name)]
                if name == tag.name and tag.pk not in disputed:
                    ids[name] = tag.pk
                    continue
                if (key := (tag.key, owner, reach)) not in spelt:
                    spelt[key] = taggings.spell(tag, name, pk, owner, reach)
                names[at], ids[spelt[key]] = spelt[key], tag.pk
        result[pk] = wanted[pk] | {"tags": names, "tag_ids": [ids[name] for name in names]}
    return result


def _store(cause: Cause, before: Mapping[int, Values], changes: Mapping[int, Changes]) -> None:
    rows = defaultdict(list)
    for pk, own in changes.items():
        values = {name: new for name, (_old, new) in own.items() if name not in IN_OTHER_TABLES}
        if "trashed" in values:
            values["trashed_by"] = cause.actor.pk if values["trashed"] else None
            values["trashed"] = values["trashed"] and datetime.fromisoformat(values["trashed"])
        values["version"] = before[pk]["version"] + _versions_gained(own)
        rows[tuple(values)].append([*values.values(), pk])
    for names, some in rows.items():
        update(Photo, names, some)
    taggings.store_tag_ids({pk: own["tag_ids"] for pk, own in changes.items() if "tags" in own})
    for name, is_right in VERDICTS.items():
        _store_verdicts({pk: own[name][1] for pk, own in changes.items() if name in own}, is_right)


def _store_verdicts(keys: Mapping[int, list[str]], is_right: bool) -> None:
    if keys:
        tags = taggings.tags_named(key for own in keys.values() for key in own)
        Verdict.objects.filter(photo__in=keys, is_right=is_right).delete()
        pairs = ((pk, tags[key]) for pk, own in keys.items() for key in own)
        rows = [Verdict(photo_id=pk, tag=tag, is_right=is_right) for pk, tag in pairs]
        Verdict.objects.bulk_create(rows)


def _append_events(
    cause: Cause, before: Mapping[int, Values], changes: Mapping[int, Changes]
) -> dict[int, Event]:
    if not changes:
        return {}
    counter, events, moment = Revision.objects.get(), {}, timezone.now()
    for pk, own in changes.items():
        after = before[pk] | {name: new for name, (_old, new) in own.items()}
        counter.number += 1
        counter.by_field |= dict.fromkeys(own, counter.number)
        events[pk] = Event(
            revision=counter.number,
            photo_id=pk,
            owner_id=after["owner"],
            actor_id=cause.actor.pk,
            at=moment,
            cause=cause.kind.value,
            number=cause.number,
            changes={name: own[name] for name in own if name in LABELS or name == "tag_ids"},
            version=after["version"] + _versions_gained(own),
            was="" if before[pk]["trashed"] else before[pk]["visibility"],
            now="" if after["trashed"] else after["visibility"],
        )
    at = connection.ops.adapt_datetimefield_value(moment)
    rows = ((*_PLAIN_VALUES(each), at, json.dumps(each.changes)) for each in events.values())
    insert(Event, [*_PLAIN_COLUMNS, "at", "changes"], rows)
    Revision.objects.update(number=counter.number, by_field=counter.by_field)
    shown = [pk for pk, event in events.items() if event.now not in ("", access.Visibility.PRIVATE)]
    if names := taggings.names_made_known(shown):
        respell(cause.actor, names)
    return events


def _versions_gained(changes: Changes) -> int:
    return int(not changes.keys() <= UNVERSIONED)
