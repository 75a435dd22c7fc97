"""The site's tags and rules, as far as one admin may know of them."""

from dataclasses import dataclass, field

from django.db.models import Q

from apps.accounts.models import Member
from apps.core.query import Filter
from apps.index.visible import VisibleIndex
from apps.photos.models import TagRule


@dataclass
class TagEntry:
    name: str
    count: int
    aliases: list[TagRule] = field(default_factory=list)
    implies: list[TagRule] = field(default_factory=list)
    implied_by: list[TagRule] = field(default_factory=list)

    @property
    def query(self) -> Filter:
        return Filter("tag", self.name)


def entries(admin: Member, index: VisibleIndex, tags: list[int]) -> list[TagEntry]:
    """Describe some visible tags with their rules."""
    by_id = {tag: TagEntry(index.names[tag], int(index.tag_counts[tag])) for tag in tags}
    rules = TagRule.objects.seen_by(admin).active()
    for rule in rules.filter(Q(tag__in=tags) | Q(target__in=tags)):
        is_alias = rule.kind == TagRule.Kind.ALIAS
        if entry := by_id.get(rule.target_id):
            (entry.aliases if is_alias else entry.implied_by).append(rule)
        if not is_alias and (entry := by_id.get(rule.tag_id)):
            entry.implies.append(rule)
    return list(by_id.values())
