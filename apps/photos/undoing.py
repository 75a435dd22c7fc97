"""Taking events back. Single edits, bulk edits, reviews, tag changes and imports all come here."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cache, cached_property

from django.db.models import OuterRef, TextChoices
from django.utils.translation import gettext_lazy as _

from apps.accounts.models import Member
from apps.photos import access, writing
from apps.photos.models import Event, Photo, PhotoFile, Tag
from apps.photos.rules import Rules
from apps.photos.tags import MAX_TAGS_PER_PHOTO, distinct, keys_of, tag_key
from apps.photos.writing import Cause, Values

Tags = list[tuple[int, str]]  # ids and names, in order


class Left(TextChoices):
    """Why an edit or an undo left a photo as it was, wholly or in part."""

    NOT_EDITABLE = "not_editable", _("deleted, or not yours to change")
    NOT_OWNER = "not_owner", _("only the owner can show a photo to more people")
    NOT_WIDENED = "not_widened", _("undoing an import never shows a photo to more people")
    IMPLIED = "implied", _("one of the site's tag rules keeps the tag there")
    FULL = "full", _("no room for more tags")
    CHANGED_SINCE = "changed_since", _("changed again since")
    FILE_GONE = "file_gone", _("the earlier file is not kept")
    FILES = "files", _("split or join the photo to change its files")
    JOINED = "joined", _("fewer people may see the file that was joined, so split it off first")
    LINKED = "linked", _("it follows the file in its linked folder")


@dataclass(frozen=True)
class Undone:
    events: dict[int, Event]  # the undo's own, by photo
    left: dict[int, dict[str, Left]]  # by photo, the fields that were not restored


def undo(
    actor: Member,
    events: Collection[Event],
    *,
    everywhere: bool = False,
    old_names: Mapping[int, str] | None = None,
) -> Undone:
    """Take back each field that nobody has changed since. Call it inside `changing_photos`.

    With `everywhere`, the photos need not be the actor's to edit: tag rules reach them all.
    """
    events = sorted((each for each in events if not each.is_undone), key=lambda each: -each.pk)
    fields = {name for event in events for name in event.changes}
    before = writing.read(Photo.objects.filter(pk__in={each.photo_id for each in events}), fields)
    reverter = _Reverter(actor, events, before, everywhere)
    wanted: dict[int, Values] = defaultdict(dict)
    left: dict[int, dict[str, Left]] = defaultdict(dict)
    for event in (each for each in events if each.photo_id in before):
        pk = event.photo_id
        for name in ["trashed"] if event.is_addition else event.changes.keys() - {"tag_ids"}:
            wanted[pk][name], why = reverter.reverted(event, name, before[pk] | wanted[pk])
            if why:
                left[pk][name] = why
    written = writing.write(Cause(Event.Cause.UNDO, actor), before, wanted, old_names)
    taken_back = [each.pk for each in events if not left[each.photo_id]]
    undoings = [each.pk for each in events if each.cause == Event.Cause.UNDO]
    Event.objects.filter(photo__in=before, undone_by__in=undoings).update(undone_by=None)  # A redo.
    latest = Event.objects.filter(photo=OuterRef("photo")).order_by("-pk").values("pk")[:1]
    Event.objects.filter(pk__in=taken_back).update(undone_by=latest)
    return Undone(written, {pk: own for pk, own in left.items() if own})


class _Reverter:
    def __init__(
        self, actor: Member, events: list[Event], photos: dict[int, Values], everywhere: bool
    ) -> None:
        self.actor, self.everywhere, self.photos = actor, everywhere, photos
        ids = {tag for each in events for side in each.changes.get("tag_ids", ()) for tag in side}
        self.merges = defaultdict(list)
        later = Event.objects.filter(photo__in=photos, pk__gt=events[-1].pk if events else 0)
        merges = later.filter(cause=Event.Cause.TAG_RULE, undone_by=None, changes__has_key="tags")
        for merge in merges.order_by("pk") if ids else ():
            self.merges[merge.photo_id].append(merge)
            ids.update(merge.changes["tag_ids"][1])
        self._name_now = cache(self._find_name)
        self.names = dict(Tag.objects.filter(pk__in=ids).values_list("pk", "name"))
        fields = ("tags", *writing.VERDICTS)
        lists = [each.changes.get(name, ()) for each in events for name in fields]
        names = {name for sides in lists for side in sides for name in side}
        self.rules = Rules(names | set(self.names.values()))

    def reverted(self, event: Event, name: str, photo: Values) -> tuple[object, Left | None]:
        """Return a field's value without the event, and the reason if that is not as it was."""
        current, stored = photo[name], self.photos[event.photo_id]
        # An editor may take back their own step, even one that hid the photo from them.
        is_own_last_step = event.actor_id == self.actor.pk and event.version == stored["version"]
        may_edit = access.editing(self.actor).allows(stored["owner"], stored["visibility"])
        if not (self.everywhere or may_edit or (is_own_last_step and self.actor.is_editor)):
            return current, Left.NOT_EDITABLE
        if event.is_addition:
            return current or writing.now(), None
        if name == "tags":
            return self._reverted_tags(event, current)
        old, new = event.changes[name]
        if name in writing.VERDICTS:
            old, new, keys = (list(map(self._key, side)) for side in (old, new, current))
            kept = [key for key in current if self._key(key) in old or self._key(key) not in new]
            return distinct(kept + [key for key in old if key not in new + keys]), None
        if current != new:
            return current, None if current == old else Left.CHANGED_SINCE
        if name == "is_missing" or (name == "folder" and event.photo_id in self.linked):
            return current, Left.LINKED
        if name == "keyword_paths":
            return [list(map(self.rules.current_name, path)) for path in old], None
        if name == "files":
            return current, Left.FILES
        if name == "rendition_key":
            return current, Left.FILE_GONE
        if name == "visibility" and access.width(old) > access.width(new):
            if event.cause == Event.Cause.IMPORT:
                return current, Left.NOT_WIDENED
            had, has = event.changes.get("files", ([], []))
            if len(has) > len(had) and sorted(photo["files"]) != sorted(had):
                return current, Left.JOINED
            if self.actor.pk != stored["owner"] and not is_own_last_step:
                return current, Left.NOT_OWNER
        # A photo that returns to the trash gets its 30 days afresh.
        return writing.now() if name == "trashed" and old else old, None

    @cached_property
    def linked(self) -> set[int]:
        files = PhotoFile.objects.filter(photo__in=self.photos, role=PhotoFile.Role.MAIN)
        return set(files.filter(is_linked=True).values_list("photo", flat=True))

    def _key(self, name: str) -> str:
        return tag_key(self.rules.current_name(name))

    def _reverted_tags(self, event: Event, current: list[str]) -> tuple[list[str], Left | None]:
        old, made = _tags_in(event)
        new = self._through_merges(event, old, made)
        # What a rule replaced comes back under its old name. Any other tag is followed by its id.
        is_rule = event.cause == Event.Cause.TAG_RULE
        if is_rule and not self.everywhere and dict(old).keys() == dict(new).keys():
            return current, Left.IMPLIED  # A tag has one name on all photos.
        names = {tag: tag[1] for tag in old} if is_rule else {}
        names |= {tag: self._name_now(*tag) for tag in (new if is_rule else {*old, *new})}
        before, after = (distinct(names[tag] for tag in side) for side in (old, new))
        added = keys_of(after) - keys_of(before)
        if is_rule and keys_of(before) - keys_of(after) and not added <= keys_of(current):
            return current, Left.CHANGED_SINCE  # Its replacement was removed, so it is not wanted.
        tags = reverted_list(before, after, current)
        if len(tags) > MAX_TAGS_PER_PHOTO:
            return current, Left.FULL
        applied = keys_of(self.rules.applied(tags))
        if added & applied or keys_of(tags) - keys_of(current) - applied:
            return tags, Left.IMPLIED
        is_reordered = keys_of(before) == keys_of(after) and before != after
        is_lost = len(new) < len(made) or (is_reordered and current not in (before, after))
        return tags, Left.CHANGED_SINCE if is_lost else None

    def _through_merges(self, event: Event, old: Tags, new: Tags) -> Tags:
        """Put in place of each tag that the event added what a later merge made of it.

        That is nothing if the photo had the merge's target already.
        """
        for merge in (each for each in self.merges[event.photo_id] if each.pk > event.pk):
            (had, has), heirs = merge.changes["tag_ids"], {}
            for pk in set(had).intersection(dict(new)).difference(has, dict(old)):
                upto = _tags_in(merge)[1][: had.index(pk) + 1]
                heirs[pk] = [tag for tag in upto if tag[0] not in had][-1:]
            new = [heir for tag in new for heir in heirs.get(tag[0], [tag])]
        return new

    def _find_name(self, pk: int, name: str) -> str:
        now = self.names.get(pk, name)
        return self.rules.current_name(name if tag_key(now) == tag_key(name) else now)


def _tags_in(event: Event) -> list[Tags]:
    """Return the tags before and after."""
    sides = zip(event.changes["tag_ids"], event.changes["tags"], strict=True)
    return [list(zip(ids, names, strict=True)) for ids, names in sides]


def reverted_list(before: list[str], after: list[str], current: list[str]) -> list[str]:
    """Take the step from `before` to `after` out of a list of tags, and keep what came since."""
    if list(map(tag_key, current)) == list(map(tag_key, after)):
        return before
    added, present = keys_of(after) - keys_of(before), keys_of([*after, *current])
    tags = [name for name in current if tag_key(name) not in added]
    for at, name in enumerate(before):
        if tag_key(name) not in present:
            tags.insert(at, name)
    return tags
