"""What an edit does to one photo, and how it is taken back. Nothing here writes."""

from dataclasses import dataclass, field, replace
from typing import Any

from django.utils.translation import gettext as _

from apps.core.errors import RefusedError
from apps.curation.models.edits import Left
from apps.photos.details import joined_paths
from apps.photos.models import MAX_TAGS_PER_PHOTO, Visibility
from apps.photos.rules import Rules
from apps.photos.tags import clean_tags, key_of

Note = dict[str, Any]


@dataclass(frozen=True)
class State:
    """The parts of a photo that an edit can touch."""

    tags: list[str]  # keys
    paths: list[list[str]]
    visibility: str
    trashed: str  # when, as ISO text
    details: dict[str, Any] = field(default_factory=dict)  # the title and such, if they are needed


@dataclass(frozen=True, kw_only=True)
class PhotoChange:
    """With no field set, this only brings photos into line with the tag rules."""

    add_tags: list[str] = field(default_factory=list)
    remove_tags: list[str] = field(default_factory=list)
    replace_tags: dict[str, str] = field(default_factory=dict)  # each in its place
    visibility: str = ""
    delete: bool = False
    # For near-duplicates: the photos that were chosen to stay, and by id the `tags`, `paths` and
    # `details` that some of them gain in place of being deleted.
    kept: list[int] = field(default_factory=list)
    gains: dict[str, dict[str, Any]] = field(default_factory=dict)

    def cleaned(self) -> "PhotoChange":
        """Return the change with each tag under its current name, or refuse it."""
        add, remove = clean_tags(self.add_tags), clean_tags(self.remove_tags)
        if not (add or remove or self.visibility or self.delete):
            raise RefusedError(_("Name tags to add or remove, choose a visibility, or delete."))
        if self.delete and (add or remove or self.visibility):
            raise RefusedError(_("Deleting cannot be combined with another change."))
        rules = Rules(map(key_of, add + remove))
        add, remove = (clean_tags(map(rules.current_name, names)) for names in (add, remove))
        coming = rules.applied(map(key_of, add))
        for name in remove:
            if key_of(name) in coming:
                raise RefusedError(
                    _("“%(name)s” would be both added and removed.") % {"name": name}
                )
        return replace(self, add_tags=add, remove_tags=remove)

    @property
    def tag_names(self) -> list[str]:
        gained = [name for gain in self.gains.values() for name in gain["tags"]]
        return [*self.add_tags, *self.remove_tags, *self.replace_tags.values(), *gained]

    def __str__(self) -> str:
        parts = []
        if self.add_tags:
            parts.append(_("Add %(tags)s.") % {"tags": quoted(self.add_tags)})
        if self.remove_tags:
            parts.append(_("Remove %(tags)s.") % {"tags": quoted(self.remove_tags)})
        if self.visibility:
            parts.append(_("Show to: %(who)s.") % {"who": Visibility(self.visibility).label})
        return _("Move to the trash.") if self.delete else " ".join(parts)


def quoted(names: list[str]) -> str:
    return ", ".join(f"“{name}”" for name in names)


class Editor:
    """Works out a change for photo after photo. `rules` cover their tags and the change's."""

    def __init__(self, change: PhotoChange, rules: Rules, now: str) -> None:
        self.change, self.rules, self.now = change, rules, now
        self.adding = [key_of(rules.current_name(name)) for name in change.add_tags]
        self.removing = {key_of(rules.current_name(name)) for name in change.remove_tags}
        self.replacing = {key_of(old): new for old, new in change.replace_tags.items()}

    def edited(self, photo: int, before: State, *, is_own: bool) -> tuple[State, Left | None]:
        if gain := self.change.gains.get(str(photo)):
            tags = self.rules.applied([*before.tags, *map(key_of, gain["tags"])])
            paths, details = (
                joined_paths(before.paths, gain["paths"]),
                before.details | gain["details"],
            )
            after = replace(before, tags=tags[:MAX_TAGS_PER_PHOTO], paths=paths, details=details)
            return after, Left.FULL if len(tags) > MAX_TAGS_PER_PHOTO else None
        if self.change.delete:
            return replace(before, trashed=self.now), None
        tags, left = self._tags(before.tags)
        visibility = self.change.visibility or before.visibility
        if not is_own and Visibility.width(visibility) > Visibility.width(before.visibility):
            visibility, left = before.visibility, Left.NOT_OWNER
        paths = before.paths
        if self.rules.aliases or self.replacing:
            paths = [list(dict.fromkeys(map(self._level, path))) for path in paths]
        return replace(before, tags=tags, paths=paths, visibility=visibility), left

    def _level(self, name: str) -> str:
        return self.replacing.get(key_of(name)) or self.rules.current_name(name)

    def _tags(self, keys: list[str]) -> tuple[list[str], Left | None]:
        aliases = self.rules.aliases
        if self.replacing:
            keys = [key_of(self.replacing[key]) if key in self.replacing else key for key in keys]
        kept = [key for key in keys if aliases.get(key, key) not in self.removing]
        tags = self.rules.applied(kept + self.adding)
        if len(tags) > MAX_TAGS_PER_PHOTO:
            return keys, Left.FULL
        if staying := self.removing.intersection(tags):
            # They stay in their places, rather than move to the end.
            kept = [key for key in keys if key in staying or key in kept]
            return self.rules.applied(kept + self.adding), Left.IMPLIED
        return tags, None


def note_of(before: State, after: State) -> Note:
    """Record a photo's change as a difference, so that undoing it can spare later edits."""
    note: Note = {
        name: [getattr(before, name), getattr(after, name)]
        for name in ("paths", "visibility", "trashed")
        if getattr(before, name) != getattr(after, name)
    }
    if before.details != after.details:
        note["details"] = {
            name: [before.details[name], value]
            for name, value in after.details.items()
            if value != before.details[name]
        }
    if before.tags != after.tags:
        both = set(before.tags) & set(after.tags)
        if [key for key in before.tags if key in both] != [k for k in after.tags if k in both]:
            both = set()
        note["added"] = [key for key in after.tags if key not in both]
        note["removed"] = [[at, key] for at, key in enumerate(before.tags) if key not in both]
    return note


def reverted(now: State, note: Note, rules: Rules) -> tuple[State, Left | None]:
    """Take back each part of a change that nobody has changed since."""
    parts, left = {}, None
    for name in note.keys() & {"paths", "visibility", "trashed"}:
        before, after = note[name]
        if getattr(now, name) == after:
            parts[name] = before
        elif getattr(now, name) != before:
            left = Left.CHANGED_SINCE
    for name, (before, after) in note.get("details", {}).items():
        if now.details[name] == after:
            parts["details"] = parts.get("details", now.details) | {name: before}
        elif now.details[name] != before:
            left = Left.CHANGED_SINCE
    if "added" in note:
        tags = [key for key in now.tags if key not in note["added"]]
        if note["removed"] and not set(note["added"]) <= set(now.tags):
            # What took a tag's place has been removed since, so that tag is not wanted back.
            left = Left.CHANGED_SINCE
        else:
            for at, key in note["removed"]:
                if key not in tags and len(tags) < MAX_TAGS_PER_PHOTO:
                    tags.insert(at, key)
            parts["tags"] = rules.applied(tags)
    return replace(now, **parts), left
