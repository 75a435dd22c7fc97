"""Applying aliases and implications to tags."""

from collections.abc import Iterable

from django.utils.translation import gettext as _

from apps.core.batches import batched
from apps.core.errors import RefusedError
from apps.photos.models import TagRule
from apps.photos.tags import MAX_TAGS_PER_PHOTO, distinct, tag_key

FEW_KEYS, KEYS_AT_ONCE = 500, 10_000


class Rules:
    """The aliases and implications that bear on some tags, from keys to the names they lead to."""

    def __init__(self, names: Iterable[str]) -> None:
        self.aliases: dict[str, str] = {}
        self.implied: dict[str, list[str]] = {}
        rules = TagRule.objects.active().order_by("target__key")
        asked, asking = set[str](), set(map(tag_key, names))
        if len(asking) > FEW_KEYS:  # Naming each in a query would cost more than listing the rules.
            asking &= set(rules.values_list("tag__key", flat=True))
        while asking:
            asked |= asking
            for keys in list(batched(asking, KEYS_AT_ONCE)):
                found = rules.filter(tag__key__in=keys)
                for kind, key, target in found.values_list("kind", "tag__key", "target__name"):
                    asking.add(tag_key(target))
                    if kind == TagRule.Kind.ALIAS:
                        self.aliases[key] = target
                    else:
                        self.implied.setdefault(key, []).append(target)
            asking -= asked

    def current_name(self, name: str) -> str:
        return self.aliases.get(tag_key(name), name) if self.aliases else name

    def applied(self, names: Iterable[str]) -> list[str]:
        """Put each alias's tag in its place, and append what is implied while there is room."""
        result = distinct(map(self.current_name, names) if self.aliases else names)
        for name in result if self.implied else ():  # The list grows, so chains are followed.
            for implied in self.implied.get(tag_key(name), ()):
                has_room = len(result) < MAX_TAGS_PER_PHOTO
                if has_room and tag_key(implied) not in map(tag_key, result):
                    result.append(implied)
        return result


def without_tag(names: list[str], unwanted: str) -> list[str]:
    """Take a tag out, by any of its names. Refuse if another would bring it straight back."""
    rules = Rules([*names, unwanted])
    unwanted = rules.current_name(unwanted)
    kept = [name for name in names if tag_key(rules.current_name(name)) != tag_key(unwanted)]
    for name in kept:
        if tag_key(unwanted) in map(tag_key, rules.implied.get(tag_key(name), ())):
            message = _("“%(name)s” implies “%(implied)s”. Remove “%(name)s” first.")
            raise RefusedError(message % {"name": name, "implied": unwanted})
    return kept
