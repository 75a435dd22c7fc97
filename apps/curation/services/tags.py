"""An admin's changes to the site's tags.

They reach every photo. But they answer alike whether a name is unused or used only on photos that
the admin may not see.

A rule tells its names to every member. So a change to a tag that only the admin's own private
photos carry makes no rule: it is a plain edit of those photos.
"""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import numpy as np
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from apps.accounts.models import Member
from apps.core.errors import ConflictError, RefusedError
from apps.curation.changes import PhotoChange, quoted
from apps.curation.models import DistinctTags, Edit
from apps.curation.models.selections import Ids
from apps.curation.rulebook import IMPLICATION, Rule, Rulebook, respell
from apps.curation.services import edits
from apps.photos.changes import NO_PHOTO, changing_photos
from apps.photos.models import Photo, Tag, Tagging, TagRule
from apps.photos.selectors import integer_columns
from apps.photos.taggings import tags_named
from apps.photos.tags import clean_tags, key_of
from apps.vision import rejections


def rename_tag(*, actor: Member, name: str, new_name: str) -> Edit:
    """Give a tag a name that is not in use. The old one stays as an alias."""
    with changing_photos():
        book = Rulebook(actor)
        old, new = _seen_name(actor, book.current_name(_one(name))), _one(new_name)
        taken = book.current_name(new)
        if key_of(taken) != key_of(old) and (taken != new or _is_seen(actor, new)):
            raise ConflictError(
                _("“%(name)s” is in use. Merge the two tags instead.") % {"name": new}
            )
        summary = _("Rename “%(old)s” to “%(new)s”.") % {"old": old, "new": new}
        if key_of(old) == key_of(new):
            respell(new)
            rules = {"added": [], "removed": [], "spelling": old}
            return Edit.objects.create(actor=actor, summary=summary, count=0, rules=rules)
        if _is_secret(book, old):
            return _edit_privately(book, [old], PhotoChange(replace_tags={old: new}), summary)
        _merge(book, old, new)
        return _carry_out(book, new, [old], summary)


def merge_tags(*, actor: Member, names: Sequence[str], into: str) -> Edit:
    """Make names aliases of a tag, which replaces them on every photo. They need not be in use."""
    with changing_photos():
        book = Rulebook(actor)
        new = book.current_name(_one(into))
        old = [name for name in clean_tags(names) if key_of(name) != key_of(new)]
        if not old:
            raise RefusedError(_("Name a tag other than “%(name)s”.") % {"name": new})
        summary = _("Merge %(old)s into “%(new)s”.") % {"old": quoted(old), "new": new}
        secrets = [name for name in old if _is_secret(book, name)]
        if secrets == old:
            change = PhotoChange(replace_tags=dict.fromkeys(old, new))
            return _edit_privately(book, old, change, summary)
        if secrets:
            raise _would_tell(secrets[0])
        if _is_secret(book, new) and not any(map(_is_shared, old)):
            raise _would_tell(new)
        # The tag's own photos gain whatever the others imply.
        affected = [*old, new] if any(map(book.implies_anything, old)) else old
        for name in old:
            _merge(book, name, new)
        return _carry_out(book, new, affected, summary)


def remove_tag(*, actor: Member, name: str) -> Edit:
    """Take a tag off the photos that the actor can see. It makes no rule, so others keep theirs."""
    ids = _seen_carriers(actor, [name])
    return edits.edit_photos(actor=actor, ids=ids, change=PhotoChange(remove_tags=[name]))


def add_implication(*, actor: Member, name: str, implied: str) -> Edit:
    """Give `implied` to every photo that has `name`, now and from now on."""
    with changing_photos():
        book = Rulebook(actor)
        name, implied = (book.current_name(_one(each)) for each in (name, implied))
        pair = {"name": name, "implied": implied}
        if _is_secret(book, name) and not _is_shared(implied):
            summary = _("Add “%(implied)s” to the photos tagged “%(name)s”.") % pair
            return _edit_privately(book, [name], PhotoChange(add_tags=[implied]), summary)
        if _is_secret(book, implied) and not _is_shared(name):
            raise _would_tell(implied)
        book.rules.add(Rule.of(IMPLICATION, name, implied))
        summary = _("“%(name)s” implies “%(implied)s”.") % pair
        return _carry_out(book, implied, [name], summary)


def add_rule(*, actor: Member, kind: str, name: str, target: str) -> Edit:
    if kind == IMPLICATION:
        return add_implication(actor=actor, name=name, implied=target)
    return merge_tags(actor=actor, names=[_one(name)], into=target)


def remove_rule(*, actor: Member, rule: TagRule) -> None:
    """Stop applying a rule. Photos keep the tags that it gave them."""
    with changing_photos() as changed:
        book = Rulebook(actor)
        book.discard({Rule.of(rule.kind, rule.name, rule.target)})
        book.store()
        changed.add(NO_PHOTO)


def keep_apart(*, name: str, other: str) -> None:
    """Stop proposing two tags as duplicates."""
    DistinctTags.objects.get_or_create(**_pair(name, other))


def propose_again(*, name: str, other: str) -> None:
    DistinctTags.objects.filter(**_pair(name, other)).delete()


def _pair(name: str, other: str) -> dict[str, Any]:
    first, second = sorted([key_of(_one(name)), key_of(_one(other))])
    return {"first": first, "second": second}


def _merge(book: Rulebook, old: str, new: str) -> None:
    book.merge(old, new)
    rejections.carry_over(key_of(old), key_of(new))


def _carry_out(book: Rulebook, target: str, affected: list[str], summary: str) -> Edit:
    visible = Photo.objects.visible_to(book.actor)
    with changing_photos() as changed:
        difference = book.store()
        changed.add(NO_PHOTO)
        tags_named([target], visible)
        seen = _seen_carriers(book.actor, affected)
        (every,) = integer_columns(_taggings(affected), "photo_id")
        ids = np.append(seen, np.setdiff1d(every, seen))
        return edits.begin(book.actor, ids, len(seen), summary=summary, rules=difference)


def _edit_privately(book: Rulebook, names: list[str], change: PhotoChange, summary: str) -> Edit:
    visible = Photo.objects.visible_to(book.actor)
    tags_named([*change.add_tags, *change.replace_tags.values()], visible)
    ids = _seen_carriers(book.actor, names)
    note = _("Only your private photos have this tag, so no rule is made for the site.")
    return edits.begin(
        book.actor, ids, len(ids), summary=f"{summary} {note}", change=asdict(change)
    )


def _taggings(names: list[str]) -> QuerySet[Tagging]:
    return Tagging.objects.filter(tag__key__in=list(map(key_of, names))).order_by()


def _seen_carriers(actor: Member, names: list[str]) -> Ids:
    photos = Photo.objects.visible_to(actor).filter(pk__in=_taggings(names).values("photo"))
    return integer_columns(photos.order_by("id"), "id")[0]


def _would_tell(name: str) -> RefusedError:
    return RefusedError(
        _("Only your private photos have “%(name)s”, and this rule would tell it to others.")
        % {"name": name}
    )


def _one(name: str) -> str:
    if cleaned := clean_tags([name]):
        return cleaned[0]
    raise RefusedError(_("A tag cannot be blank."))


def _is_seen(actor: Member, name: str) -> bool:
    return Photo.objects.visible_to(actor).filter(taggings__tag__key=key_of(name)).exists()


def _is_shared(name: str) -> bool:
    return Photo.objects.learnable().filter(taggings__tag__key=key_of(name)).exists()


def _is_secret(book: Rulebook, name: str) -> bool:
    """Whether only the admin's own private photos have a tag, and no rule hands it out yet."""
    key = key_of(name)
    is_handed_out = any(rule.target_key == key for rule in book.rules)
    return not is_handed_out and _is_seen(book.actor, name) and not _is_shared(name)


def _seen_name(actor: Member, name: str) -> str:
    if not _is_seen(actor, name):
        raise RefusedError(_("There is no tag “%(name)s”.") % {"name": name})
    return Tag.objects.get(key=key_of(name)).name
