"""The site's tags and rules, as far as one admin may know of them."""

from dataclasses import dataclass, field

from django.db.models import Exists, OuterRef, Q, QuerySet

from apps.accounts.models import Member
from apps.core.query import Filter
from apps.index.visible import Scope
from apps.photos.models import Photo, TagRule
from apps.photos.tags import key_of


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


def rules_seen_by(admin: Member) -> QuerySet[TagRule]:
    """Return an admin's own rules, and those of others about tags that this admin can see."""

    def is_seen(column: str) -> Exists:
        return Exists(Photo.objects.visible_to(admin).filter(taggings__tag__key=OuterRef(column)))

    about_seen_tags = is_seen("target_key") & (Q(kind=TagRule.Kind.ALIAS) | is_seen("key"))
    return TagRule.objects.filter(Q(made_by=admin) | about_seen_tags)


def entries(admin: Member, scope: Scope, tags: list[int]) -> list[TagEntry]:
    """Describe some visible tags with their rules."""
    by_key = {
        key_of(scope.names[tag]): TagEntry(scope.names[tag], int(scope.tag_counts[tag]))
        for tag in tags
    }
    for rule in rules_seen_by(admin).filter(Q(key__in=by_key) | Q(target_key__in=by_key)):
        is_alias = rule.kind == TagRule.Kind.ALIAS
        if entry := by_key.get(rule.target_key):
            (entry.aliases if is_alias else entry.implied_by).append(rule)
        if not is_alias and (entry := by_key.get(rule.key)):
            entry.implies.append(rule)
    return list(by_key.values())
