"""Applying aliases and implications to tags."""

from collections.abc import Iterable

from django.utils.translation import gettext as _

from apps.core.batches import batched
from apps.core.errors import RefusedError
from apps.photos.models import (
    MAX_TAGS_PER_PHOTO,
    TagRule,
)
from apps.photos.tags import clean_tags, key_of

FEW_KEYS, KEYS_AT_ONCE = 500, 10_000


class Rules:
    """The aliases and implications that bear on some tags, by key."""

    def __init__(self, keys: Iterable[str]) -> None:
        self.aliases: dict[str, str] = {}
        self.implied: dict[str, list[str]] = {}
        self.names: dict[str, str] = {}  # of the tags that the rules lead to
        asked, asking = set[str](), set(keys)
        if len(asking) > FEW_KEYS:  # Naming each in a query would cost more than listing the rules.
            asking &= set(TagRule.objects.values_list("key", flat=True))
        while asking:
            asked |= asking
            for keys_at_once in batched(asking, KEYS_AT_ONCE):
                for rule in TagRule.objects.in_force().filter(key__in=keys_at_once):
                    self._add(rule)
            asking = self.names.keys() - asked

    def _add(self, rule: TagRule) -> None:
        self.names[rule.target_key] = rule.target
        if rule.kind == TagRule.Kind.ALIAS:
            self.aliases[rule.key] = rule.target_key
        else:
            self.implied.setdefault(rule.key, []).append(rule.target_key)

    def applied(self, keys: Iterable[str]) -> list[str]:
        """Put each alias's tag in its place, and append what is implied while there is room."""
        result = list(dict.fromkeys(self.aliases.get(key, key) for key in keys))
        for key in result:  # The list grows meanwhile, so chains are followed.
            for implied in self.implied.get(key, ()):
                if implied not in result and len(result) < MAX_TAGS_PER_PHOTO:
                    result.append(implied)
        return result

    def current_name(self, name: str) -> str:
        key = key_of(name)
        return self.names[self.aliases[key]] if key in self.aliases else name


def canonical(names: Iterable[str]) -> list[str]:
    """Return the tags that a photo gets when it is given these."""
    spellings = {key_of(name): name for name in clean_tags(names)}
    rules = Rules(spellings)
    return [spellings.get(key) or rules.names[key] for key in rules.applied(spellings)]


def without_tag(names: list[str], unwanted: str) -> list[str]:
    """Take a tag out, by any of its names. Refuse if another would bring it straight back."""
    rules = Rules(map(key_of, [*names, unwanted]))
    key = key_of(rules.current_name(unwanted))
    kept = [name for name in names if key_of(rules.current_name(name)) != key]
    for name in kept:
        if key in rules.implied.get(key_of(name), ()):
            raise RefusedError(
                _("“%(name)s” implies “%(implied)s”. Remove “%(name)s” first.")
                % {"name": name, "implied": rules.names[key]}
            )
    return kept
