"""An admin's changes to the site's tags.

They reach every photo, but answer alike whether a name is unused or is used only on photos that the
admin may not see. A rule tells its names to every member, so naming a tag that only the admin's own
private photos carry needs `confirm`.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from django.utils.translation import gettext as _

from apps.accounts.models import Member
from apps.core.errors import ConflictError, RefusedError, UnconfirmedError
from apps.curation import rulebook
from apps.curation.changes import PhotoChange, quoted
from apps.curation.models import DistinctTags, Edit
from apps.curation.models.selections import Ids
from apps.curation.rulebook import IMPLICATION, Rule
from apps.curation.services import edits
from apps.photos import taggings, writing
from apps.photos.models import Photo, Tag, Tagging, TagRule
from apps.photos.rules import Rules
from apps.photos.selectors import integer_columns
from apps.photos.tags import clean_tag, clean_tags, tag_key
from apps.photos.writing import changing_photos


@changing_photos()
def rename_tag(*, actor: Member, name: str, new_name: str, confirm: bool = False) -> Edit:
    """Give a tag a name that is not in use. The old one stays as an alias."""
    rulebook.check_admin(actor)
    name, new = _current(name), clean_tag(new_name)
    if not _seen_carriers(actor, [name]).size:
        raise RefusedError(_("There is no tag “%(name)s”.") % {"name": name})
    is_other_tag = tag_key(_current(new)) != tag_key(name)
    if is_other_tag and (_current(new) != new or _seen_carriers(actor, [new]).size):
        raise ConflictError(_("“%(name)s” is in use. Merge the two tags instead.") % {"name": new})
    # The new name may have a row already, from hidden photos or as an alias. The two rows swap
    # their names, so that the tag keeps its own row and the other becomes the alias.
    tag, other = _published(actor, [name, new], confirm)
    names, rules = [(tag.pk, tag.name, new)], rulebook.stored()
    if other != tag:
        names.append((other.pk, other.name, tag.name))
        rules = rulebook.merged(rules, other.pk, tag.pk)
    taggings.publish_names({pk: to for pk, _old, to in names})
    summary = _("Rename “%(old)s” to “%(new)s”.") % {"old": tag.name, "new": new}
    return _carry_out(actor, rules, [tag.name, new], summary, names)


@changing_photos()
def merge_tags(*, actor: Member, names: Sequence[str], into: str, confirm: bool = False) -> Edit:
    """Make names aliases of a tag, which replaces them on every photo. They need not be in use."""
    rulebook.check_admin(actor)
    new = _current(into)
    old = [name for name in clean_tags(names) if tag_key(name) != tag_key(new)]
    if not old:
        raise RefusedError(_("Name a tag other than “%(name)s”.") % {"name": new})
    (target, *sources), rules = _published(actor, [new, *old], confirm), rulebook.stored()
    for source in sources:
        rules = rulebook.merged(rules, source.pk, target.pk)
    # The tag's own photos gain whatever the others imply.
    affected = [*old, new] if Rules(old).implied else old
    summary = _("Merge %(old)s into “%(new)s”.") % {"old": quoted(old), "new": new}
    return _carry_out(actor, rules, affected, summary)


@changing_photos()
def add_implication(*, actor: Member, name: str, implied: str, confirm: bool = False) -> Edit:
    """Give `implied` to every photo that has `name`, now and from now on."""
    rulebook.check_admin(actor)
    tag, target = _published(actor, [_current(name), _current(implied)], confirm)
    rules = rulebook.stored() | {Rule(IMPLICATION, tag.pk, target.pk)}
    summary = _("“%(name)s” implies “%(implied)s”.") % {"name": tag, "implied": target}
    return _carry_out(actor, rules, [tag.name], summary)


def add_rule(*, actor: Member, kind: str, name: str, target: str, confirm: bool = False) -> Edit:
    if kind == IMPLICATION:
        return add_implication(actor=actor, name=name, implied=target, confirm=confirm)
    return merge_tags(actor=actor, names=[clean_tag(name)], into=target, confirm=confirm)


def remove_tag(*, actor: Member, name: str) -> Edit:
    """Take a tag off the photos that the actor can see. It makes no rule, so others keep theirs."""
    ids = _seen_carriers(actor, [name])
    return edits.edit_photos(actor=actor, ids=ids, change=PhotoChange(remove_tags=[name]))


@changing_photos()
def remove_rule(*, actor: Member, rule: TagRule) -> None:
    """Stop applying a rule. Photos keep the tags that it gave them."""
    rulebook.check_admin(actor)
    rule.delete()
    writing.note_change("tag_rules")


@changing_photos()
def keep_apart(*, name: str, other: str) -> None:
    """Stop proposing two tags as duplicates."""
    DistinctTags.objects.get_or_create(**_pair(name, other))


@changing_photos()
def propose_again(*, name: str, other: str) -> None:
    DistinctTags.objects.filter(**_pair(name, other)).delete()


def _pair(*names: str) -> dict[str, Any]:
    ids = [tag.pk for tag in taggings.tags_named(map(clean_tag, names)).values()]
    return {"first_id": min(ids), "second_id": max(ids)}


def _current(name: str) -> str:
    return Rules([name]).current_name(clean_tag(name))


def _published(admin: Member, names: list[str], confirm: bool) -> list[Tag]:
    """Return the tags for a rule. Any that was private takes the admin's spelling."""
    tags = taggings.tags_named(reversed(names))
    for name in {tag_key(name): name for name in reversed(names)}.values():
        if not taggings.is_known(tag := tags[tag_key(name)]):
            own = tag.taggings.filter(photo__owner=admin, photo__trashed=None).named()
            if (spelling := own.values_list("name", flat=True).first()) and not confirm:
                message = _("Only your private photos have “%s”. A rule shows that name to all.")
                raise UnconfirmedError(message % spelling)
            tag.name = spelling or name
            writing.respell(admin, {tag.pk: tag.name})
    return [tags[tag_key(name)] for name in names]


def _carry_out(
    admin: Member, rules: set[Rule], affected: list[str], summary: str, names: Sequence[tuple] = ()
) -> Edit:
    difference = {**rulebook.store(admin, rules), "names": names}
    seen = _seen_carriers(admin, affected)
    (every,) = integer_columns(_taggings(affected), "photo_id")
    ids = np.append(seen, np.setdiff1d(every, seen))
    return edits.begin(admin, ids, len(seen), summary=summary, rules=difference)


def _taggings(names: list[str]) -> Any:
    return Tagging.objects.filter(tag__key__in=list(map(tag_key, names))).order_by()


def _seen_carriers(actor: Member, names: list[str]) -> Ids:
    photos = Photo.objects.visible_to(actor).filter(pk__in=_taggings(names).values("photo"))
    return integer_columns(photos.order_by("id"), "id")[0]
