"""The other names of tags, by which old links and habits keep working."""

from collections.abc import Iterable
from functools import cached_property

from apps.index.words import plain_text
from apps.photos.models import TagRule
from apps.photos.tags import tag_key


class Aliases:
    def __init__(self, pairs: Iterable[tuple[str, str]] = ()) -> None:
        self._targets = dict(pairs)
        self._others: dict[str, list[str]] = {}
        for key, target in self._targets.items():
            self._others.setdefault(target, []).append(key)

    @classmethod
    def read(cls) -> "Aliases":
        return cls(TagRule.objects.aliases().values_list("tag__key", "target__key"))

    def keys_for(self, name: str) -> list[str]:
        """Return the key of the tag that a name stands for, then those of its other names.

        Photos carry the other names only until a merge has reached them.
        """
        key = tag_key(name)
        target = self._targets.get(key, key)
        return [target, *self._others.get(target, ())]

    def spelt_like(self, plain_name: str) -> list[str]:
        """Return the tags with an alias that differs only in accents, spaces and punctuation."""
        return self._by_letters.get(plain_name.replace(" ", ""), []) if plain_name else []

    def completing(self, plain_start: str) -> set[str]:
        """Return the tags with an alias in which a word starts so."""
        return {target for name, target in self._plain if f" {plain_start}" in f" {name}"}

    @cached_property
    def _plain(self) -> list[tuple[str, str]]:
        return [(plain_text(key), target) for key, target in self._targets.items()]

    @cached_property
    def _by_letters(self) -> dict[str, list[str]]:
        targets: dict[str, list[str]] = {}
        for name, target in self._plain:
            targets.setdefault(name.replace(" ", ""), []).append(target)
        return targets
