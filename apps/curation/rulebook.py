"""All the tag rules as one value, which is changed and checked in memory and then stored."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from typing import Any

from django.utils.translation import gettext as _

from apps.accounts.models import Member
from apps.core.errors import ConflictError, NotAllowedError, RefusedError
from apps.photos.changes import changing_photos
from apps.photos.models import Photo, Tag, TagRule
from apps.photos.tags import key_of

ALIAS, IMPLICATION = TagRule.Kind.ALIAS.value, TagRule.Kind.IMPLICATION.value

Listed = list[list[str]]


@dataclass(frozen=True)
class Rule:
    kind: str
    key: str
    target_key: str
    name: str = field(compare=False)
    target: str = field(compare=False)

    @classmethod
    def of(cls, kind: str, name: str, target: str) -> "Rule":
        return cls(kind, key_of(name), key_of(target), name, target)


class Rulebook:
    """Use it inside `changing_photos`, so that two admins cannot make a cycle between them.

    Resting rules are kept apart, and neither followed nor named: their targets may be private.
    """

    def __init__(self, actor: Member) -> None:
        if not actor.is_admin:
            raise NotAllowedError(_("Only an admin can change the site's tags."))
        columns = ["pk", "made_by", "kind", "key", "target_key", "name", "target"]
        rows = TagRule.objects.values_list(*columns)
        self.actor = actor
        self._stored = {Rule(*fields): pk for pk, _maker, *fields in rows}
        self.makers = {Rule(*fields): maker for _pk, maker, *fields in rows}
        in_force = set(TagRule.objects.in_force().values_list("pk", flat=True))
        self._were_in_force = {rule for rule, pk in self._stored.items() if pk in in_force}
        self.rules = set(self._were_in_force)
        self.resting = self._stored.keys() - self.rules

    def current_name(self, name: str) -> str:
        key = key_of(name)
        return next((r.target for r in self.rules if (r.kind, r.key) == (ALIAS, key)), name)

    def implies_anything(self, name: str) -> bool:
        key = key_of(name)
        return any((rule.kind, rule.key) == (IMPLICATION, key) for rule in self.rules)

    def merge(self, old: str, new: str) -> None:
        """Make `old` an alias of `new`, which takes over its aliases and implications."""
        key, moved = key_of(old), {Rule.of(ALIAS, old, new)}
        for rule in self.rules:
            if rule.target_key == key:
                moved.add(Rule.of(rule.kind, rule.name, new))
            elif (rule.kind, rule.key) == (IMPLICATION, key):
                moved.add(Rule.of(IMPLICATION, new, rule.target))
            else:
                moved.add(rule)
        self.rules = {rule for rule in moved if rule.key != rule.target_key}

    def discard(self, rules: set[Rule]) -> None:
        self.rules -= rules
        self.resting -= rules

    def store(self) -> dict[str, list[Any]]:
        """Write the rules if they are sound, and return the difference.

        A resting rule is displaced by rules that repeat it, or that it would clash with on waking.
        """
        if clash := _first_clash(self.rules):
            raise _refusal(clash)
        self.resting -= self.rules
        while clash := _first_clash(self.rules | self.resting):
            self.resting -= set(clash)
        were_resting = self._stored.keys() - self._were_in_force
        added, removed = self.rules - self._were_in_force, self._were_in_force - self.rules
        displaced = were_resting - self.resting
        TagRule.objects.filter(pk__in=[self._stored[rule] for rule in removed | displaced]).delete()
        TagRule.objects.bulk_create(TagRule(**vars(rule), made_by=self.actor) for rule in added)
        # With their first makers, since an admin is shown every rule of their own.
        TagRule.objects.bulk_create(
            TagRule(**vars(rule), made_by_id=self.makers[rule], was_shared=True)
            for rule in self.resting - were_resting
        )
        TagRule.objects.note_shared_targets()
        return {
            "added": _listed(added),
            "removed": _listed(removed),
            "displaced": [[self.makers[r], r.kind, r.name, r.target] for r in displaced],
        }


def _first_clash(rules: set[Rule]) -> list[Rule]:
    """Return an alias with a rule that uses its name, or a cycle of implications, or nothing."""
    aliases = {rule.key: rule for rule in rules if rule.kind == ALIAS}
    graph: TopologicalSorter[str] = TopologicalSorter()
    for rule in rules:
        for key in (rule.key, rule.target_key):
            if aliases.get(key, rule) != rule:
                return [aliases[key], rule]
        if rule.kind == IMPLICATION:
            graph.add(rule.target_key, rule.key)
    try:
        graph.prepare()
    except CycleError as error:
        return [Rule(IMPLICATION, a, b, a, b) for a, b in pairwise(error.args[1])]
    return []


def _refusal(clash: list[Rule]) -> RefusedError:
    first = clash[0]
    if first.kind == ALIAS:
        message = _("“%(name)s” is another name for “%(target)s”. Remove that rule first.")
        return ConflictError(message % vars(first))
    cycle = " → ".join(rule.key for rule in [*clash, first])
    message = _("That would make a cycle of implications: %(cycle)s.")
    return RefusedError(message % {"cycle": cycle})


def respell(name: str) -> None:
    """Change a tag's capitals."""
    key = key_of(name)
    with changing_photos() as changed:
        Tag.objects.filter(key=key).update(name=name)
        TagRule.objects.filter(key=key).update(name=name)
        TagRule.objects.filter(target_key=key).update(target=name)
        # The index rereads the names on each photo that is logged, so one is enough.
        carriers = Photo.objects.live().filter(taggings__tag__key=key)
        changed.update(carriers.values_list("pk", flat=True)[:1])


def take_back(
    actor: Member,
    added: Listed,
    removed: Listed,
    displaced: Sequence[list[Any]] = (),
    spelling: str = "",
) -> None:
    """Reverse a difference that `Rulebook.store` returned, or go back to a `spelling`."""
    book, made = Rulebook(actor), {Rule.of(*rule) for rule in added}
    if not made <= book.rules | book.resting:
        raise ConflictError(_("These tags have been changed again. Undo the later change first."))
    book.discard(made)
    book.rules |= {Rule.of(*rule) for rule in removed}
    returning = {Rule.of(*rule): maker for maker, *rule in displaced}
    book.resting.update(returning)
    book.makers |= returning
    book.store()
    if spelling:
        respell(spelling)


def _listed(rules: set[Rule]) -> Listed:
    return sorted([rule.kind, rule.name, rule.target] for rule in rules)
