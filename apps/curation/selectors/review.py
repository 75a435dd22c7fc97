"""The photos that probably deserve a tag, for someone to accept or reject many at once."""

from dataclasses import dataclass, replace

from django.utils.translation import gettext as _

from apps.accounts.models import Member
from apps.core.errors import RefusedError
from apps.core.query import MAX_TERMS, Words
from apps.index.visible import Scope, scope_of
from apps.photos.tags import clean_tags, key_of
from apps.search.matches import literal
from apps.search.ranking.fused import Fused
from apps.search.results import Results, Sort
from apps.vision.rejections import photos_rejected_for
from tagsite.methods.arrays import Mask


@dataclass(frozen=True)
class Review:
    name: str
    candidates: Results
    rejected: Results


def editable_rows(scope: Scope, member: Member) -> Mask:
    """The same rule as `PhotoQuerySet.editable_by`."""
    return (
        scope.visible if member.is_editor else scope.visible & (scope.index["owners"] == member.pk)
    )


def review_of(member: Member, name: str, *, weak: bool = False) -> Review:
    """Return the photos that a member may edit and that lack a tag, the likeliest first."""
    if not (names := clean_tags([name])):
        raise RefusedError(_("A tag cannot be blank."))
    scope = scope_of(member)
    tags = scope.tags_named(names[0])
    name = scope.names[tags[0]] if tags else names[0]
    lacking = editable_rows(scope, member) & ~scope.carrying(tags)
    rejected = lacking & scope.mask_of(scope.index.rows_of(photos_rejected_for([key_of(name)])))
    match, is_open = (
        Fused().search(scope, Words(tuple(name.split()[:MAX_TERMS]))),
        lacking & ~rejected,
    )
    match = replace(match, found=match.found & is_open, possible=is_open)
    return Review(
        name,
        Results(member, scope, match, Sort.RELEVANCE, weak),
        Results(member, scope, literal(rejected, _("rejected")), Sort.ADDED, weak=False),
    )
