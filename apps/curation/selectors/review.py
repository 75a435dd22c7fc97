"""The photos that probably deserve a tag, for someone to accept or reject many at once."""

from dataclasses import dataclass, replace

from django.utils.translation import gettext as _

from apps.accounts.models import Member
from apps.core.query import MAX_TERMS, Words
from apps.index.visible import index_for
from apps.photos import access
from apps.photos.tags import clean_tag, tag_key
from apps.photos.verdicts import photos_rejected_for
from apps.search.matches import literal
from apps.search.ranking.fused import Fused
from apps.search.results import Results, Sort


@dataclass(frozen=True)
class Review:
    name: str
    candidates: Results
    rejected: Results


def review_of(member: Member, name: str, *, weak: bool = False) -> Review:
    """Return the photos that a member may edit and that lack a tag, the likeliest first."""
    index, name = index_for(member), clean_tag(name)
    tags = index.tags_named(name)
    name = index.names[tags[0]] if tags else name
    lacking = index.within(access.editing(member)) & ~index.carrying(tags)
    rejected = lacking & index.mask_of(index.snapshot.rows_of(photos_rejected_for([tag_key(name)])))
    match = Fused().search(index, Words(tuple(name.split()[:MAX_TERMS])))
    is_open = lacking & ~rejected
    match = replace(match, found=match.found & is_open, possible=is_open)
    refused = Results(member, index, literal(rejected, _("rejected")), Sort.ADDED, weak=False)
    return Review(name, Results(member, index, match, Sort.RELEVANCE, weak), refused)
