"""What a bulk edit does to one photo. Nothing here writes."""

from dataclasses import dataclass, field, replace

from django.utils.translation import gettext as _

from apps.accounts.models import Member
from apps.core.errors import RefusedError
from apps.photos import access
from apps.photos.rules import Rules
from apps.photos.tags import MAX_TAGS_PER_PHOTO, clean_tags, keys_of, tag_key
from apps.photos.undoing import Left
from apps.photos.writing import Values


@dataclass(frozen=True, kw_only=True)
class PhotoChange:
    add_tags: list[str] = field(default_factory=list)
    remove_tags: list[str] = field(default_factory=list)
    visibility: str = ""
    delete: bool = False

    def cleaned(self) -> "PhotoChange":
        """Return the change with each tag under its current name, or refuse it."""
        add, remove = clean_tags(self.add_tags), clean_tags(self.remove_tags)
        if not (add or remove or self.visibility or self.delete):
            raise RefusedError(_("Name tags to add or remove, choose a visibility, or delete."))
        if self.delete and (add or remove or self.visibility):
            raise RefusedError(_("Deleting cannot be combined with another change."))
        rules = Rules(add + remove)
        add, remove = (clean_tags(map(rules.current_name, names)) for names in (add, remove))
        if both := [name for name in remove if tag_key(name) in keys_of(rules.applied(add))]:
            raise RefusedError(_("“%(name)s” would be both added and removed.") % {"name": both[0]})
        return replace(self, add_tags=add, remove_tags=remove)

    def __str__(self) -> str:
        parts = []
        if self.add_tags:
            parts.append(_("Add %(tags)s.") % {"tags": quoted(self.add_tags)})
        if self.remove_tags:
            parts.append(_("Remove %(tags)s.") % {"tags": quoted(self.remove_tags)})
        if self.visibility:
            parts.append(_("Show to: %(who)s.") % {"who": access.Visibility(self.visibility).label})
        return _("Move to the trash.") if self.delete else " ".join(parts)

    def applied(self, photo: Values, actor: Member, rules: Rules) -> tuple[Values, Left | None]:
        """Return the photo's new values, and the reason if some of the change cannot be made."""
        wanted, left = dict[str, object](), None
        if self.add_tags or self.remove_tags:
            wanted["tags"], left = self._tags(photo["tags"], rules)
        if visibility := self.visibility:
            sides = photo["visibility"], visibility
            if not access.may_change_visibility(actor, photo["owner"], *sides):
                return wanted, Left.NOT_OWNER
            wanted["visibility"] = visibility
        return wanted, left

    def _tags(self, names: list[str], rules: Rules) -> tuple[list[str], Left | None]:
        def without(keys: set[str]) -> list[str]:
            kept = [name for name in names if tag_key(rules.current_name(name)) not in keys]
            return rules.applied(kept + self.add_tags)

        removing = keys_of(map(rules.current_name, self.remove_tags))
        tags = without(removing)
        if len(tags) > MAX_TAGS_PER_PHOTO:
            return names, Left.FULL
        if staying := removing and removing & keys_of(tags):
            # They stay in their places, rather than move to the end.
            return without(removing - staying), Left.IMPLIED
        return tags, None


def quoted(names: list[str]) -> str:
    return ", ".join(f"“{name}”" for name in names)
