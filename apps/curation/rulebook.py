"""All the tag rules as one value, which is changed and checked in memory and then stored."""

from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter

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
    """Use it inside `changing_photos`, so that two admins cannot make a cycle between them."""

    def __init__(self, actor: Member) -> None:
        if not actor.is_admin:
            raise NotAllowedError(_("Only an admin can change the site's tags."))
        rows = TagRule.objects.values_list("pk", "kind", "key", "target_key", "name", "target")
        self.actor = actor
        self._stored = {Rule(*fields): pk for pk, *fields in rows}
        self.rules = set(self._stored)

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

    def store(self) -> dict[str, Listed]:
        """Write the rules if they are sound, and return the difference."""
        self._check()
        added, removed = self.rules - self._stored.keys(), self._stored.keys() - self.rules
        TagRule.objects.filter(pk__in=[self._stored[rule] for rule in removed]).delete()
        TagRule.objects.bulk_create(TagRule(**vars(rule), made_by=self.actor) for rule in added)
        return {"added": _listed(added), "removed": _listed(removed)}

    def _check(self) -> None:
        aliases = {rule.key: rule for rule in self.rules if rule.kind == ALIAS}
        graph: TopologicalSorter[str] = TopologicalSorter()
        for rule in self.rules:
            for key in (rule.key, rule.target_key):
                alias = aliases.get(key)
                if alias and alias != rule:
                    raise ConflictError(
                        _("“%(name)s” is another name for “%(target)s”. Remove that rule first.")
                        % {"name": alias.name, "target": alias.target}
                    )
            if rule.kind == IMPLICATION:
                graph.add(rule.target_key, rule.key)
        try:
            graph.prepare()
        except CycleError as error:
            raise RefusedError(
                _("That would make a cycle of implications: %(cycle)s.")
                % {"cycle": " → ".join(error.args[1])}
            ) from error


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


def take_back(actor: Member, added: Listed, removed: Listed, spelling: str = "") -> None:
    """Reverse a difference that `Rulebook.store` returned, or go back to a `spelling`."""
    book, made = Rulebook(actor), {Rule.of(*rule) for rule in added}
    if not made <= book.rules:
        raise ConflictError(_("These tags have been changed again. Undo the later change first."))
    book.rules = book.rules - made | {Rule.of(*rule) for rule in removed}
    book.store()
    if spelling:
        respell(spelling)


def _listed(rules: set[Rule]) -> Listed:
    return sorted([rule.kind, rule.name, rule.target] for rule in rules)
