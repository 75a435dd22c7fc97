"""All the tag rules as one value, which is changed and checked in memory and then stored.

Call these inside `changing_photos`, so that two admins cannot make a cycle between them.
"""

from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

from django.utils.translation import gettext as _

from apps.accounts.models import Member
from apps.core.errors import ConflictError, NotAllowedError, RefusedError
from apps.curation.models import Edit
from apps.photos import taggings, writing
from apps.photos.models import Tag, TagRule
from apps.photos.tags import tag_key

ALIAS, IMPLICATION = TagRule.Kind.ALIAS.value, TagRule.Kind.IMPLICATION.value


class Rule(NamedTuple):
    kind: str
    tag: int
    target: int


def stored() -> set[Rule]:
    return set(map(Rule._make, TagRule.objects.active().values_list(*Rule._fields)))


def merged(rules: set[Rule], old: int, new: int) -> set[Rule]:
    """Make `old` an alias of `new`, which takes over its aliases and implications."""
    moved = {
        Rule(kind, new if (kind, tag) == (IMPLICATION, old) else tag, new if to == old else to)
        for kind, tag, to in rules
    }
    return {rule for rule in moved if rule.tag != rule.target} | {Rule(ALIAS, old, new)}


def store(admin: Member, rules: set[Rule]) -> dict[str, list[Rule]]:
    """Make these the site's rules if they are sound, and return those `added` and `removed`."""
    _check(rules)
    before = stored()
    for rule in before ^ rules:  # One that is added may be there already, but paused.
        TagRule.objects.filter(tag=rule.tag, target=rule.target).delete()
    rows = [TagRule(kind=k, tag_id=a, target_id=b, made_by=admin) for k, a, b in rules - before]
    TagRule.objects.bulk_create(rows)
    writing.note_change("tag_rules")
    return {"added": sorted(rules - before), "removed": sorted(before - rules)}


def take_back(edit: Edit, added: list[list], removed: list[list], names: list[list]) -> None:
    """A rule that was removed by hand is no obstacle, but a later edit that built on this is."""
    check_admin(edit.actor)
    ours = {tag for tag, _old, _new in names}
    since = Edit.objects.filter(pk__gt=edit.pk, is_undone=False)
    for later in filter(None, since.values_list("rules", flat=True)):
        theirs = {tag for tag, _old, _new in later["names"]}
        theirs |= {tag for kind, tag, _target in later["added"] if kind == ALIAS}
        if ours & theirs or any(rule in added for rule in later["removed"]):
            raise ConflictError(_("These tags were changed again. Undo the later change first."))
    for _kind, tag, target in added:
        TagRule.objects.filter(tag=tag, target=target, is_paused=True).delete()
    rules = stored()
    if names:
        (tag, old, new), *others = names
        holder = Tag.objects.filter(key=tag_key(old)).exclude(pk=tag).first()
        # If the old name has become a tag of its own again, the photos go to that one instead.
        is_in_use = holder and (holder.taggings.exists() or holder.rules.exists())
        if not (holder and is_in_use) or Rule(ALIAS, holder.pk, tag) in rules:
            swapped = {holder.pk: others[0][1] if others else new} if holder else {}
            taggings.publish_names({tag: old} | swapped)
    named = Tag.objects.filter(pk__in=[tag for rule in removed for tag in rule[1:]])
    there = set(named.values_list("pk", flat=True))
    returning = {Rule(*rule) for rule in removed if there.issuperset(rule[1:])}
    store(edit.actor, (rules - {Rule(*rule) for rule in added}) | returning)


def check_admin(actor: Member) -> None:
    if not actor.is_admin:
        raise NotAllowedError(_("Only an admin can change the site's tags."))


def _check(rules: set[Rule]) -> None:
    aliases = {rule.tag: rule for rule in rules if rule.kind == ALIAS}
    graph: TopologicalSorter[int] = TopologicalSorter()
    for rule in rules:
        for alias in (aliases[tag] for tag in rule[1:] if aliases.get(tag, rule) != rule):
            names = {"name": Tag.objects.get(pk=alias.tag), "to": Tag.objects.get(pk=alias.target)}
            message = _("“%(name)s” is another name for “%(to)s”. Remove that rule first.")
            raise ConflictError(message % names)
        if rule.kind == IMPLICATION:
            graph.add(rule.target, rule.tag)
    try:
        graph.prepare()
    except CycleError as error:
        cycle = " → ".join(Tag.objects.get(pk=tag).name for tag in error.args[1])
        raise RefusedError(_("That would make a cycle of implications: %s.") % cycle) from error
