"""Changing a photo's details and tags."""

from collections.abc import Collection, Sequence
from typing import Any

from django.utils.translation import gettext as _

from apps.accounts.models import Member
from apps.core.errors import ConflictError, NotAllowedError, RefusedError
from apps.photos import access, writing
from apps.photos.fields import DETAILS, clean_details
from apps.photos.models import Event, Photo
from apps.photos.rules import Rules, without_tag
from apps.photos.tags import clean_tag, clean_tags, tag_key
from apps.photos.writing import Cause, Values, changing_photos

DECIDED_AT_ONCE = 500


def edit_photo(
    *,
    actor: Member,
    photo: Photo,
    version: int | None = None,
    tags: Sequence[str] | None = None,
    visibility: str | None = None,
    is_typed: bool = False,
    **details: Any,
) -> Event | None:
    """Change the given fields, and return the event if anything changed.

    `version` is the one that the actor read. If the photo has moved on, nothing is changed.
    """
    wanted: Values = {} if tags is None else {"tags": clean_tags(tags)}
    clean_details(details)  # It may load the gazetteer, which others must not wait for.
    with changing_photos():
        before = read_editable(actor, [photo.pk], [*wanted, *DETAILS])
        stored = before[photo.pk]
        wanted |= clean_details(details, stored, is_typed=is_typed)
        if wanted.get("folder", stored["folder"]) != stored["folder"] and photo.main_file.is_linked:
            raise RefusedError(_("This photo is in a linked folder. Move its file to change that."))
        if version not in (None, stored["version"]):
            raise ConflictError(_("Someone changed this photo after you opened it."))
        wanted["visibility"] = access.Visibility(visibility or stored["visibility"]).value
        sides = stored["visibility"], wanted["visibility"]
        if not access.may_change_visibility(actor, stored["owner"], *sides):
            raise NotAllowedError(_("Only its owner can show a photo to more people."))
        events = writing.write(Cause(Event.Cause.EDIT, actor), before, {photo.pk: wanted})
        return events.get(photo.pk)


def add_tag(*, actor: Member, photo: Photo, name: str) -> Event | None:
    """Add one tag at the end. This cannot undo anyone's edit, so it needs no version."""
    with changing_photos():
        names = read_editable(actor, [photo.pk], ["tags"])[photo.pk]["tags"]
        return edit_photo(actor=actor, photo=photo, tags=[*names, clean_tag(name)])


def remove_tag(*, actor: Member, photo: Photo, name: str) -> Event | None:
    with changing_photos():
        names = read_editable(actor, [photo.pk], ["tags"])[photo.pk]["tags"]
        return edit_photo(actor=actor, photo=photo, tags=without_tag(names, name))


def confirm_tag(*, actor: Member, photo: Photo, name: str) -> Event | None:
    with changing_photos():
        keys = read_editable(actor, [photo.pk], ["confirmed_tags"])[photo.pk]["confirmed_tags"]
        keys = list(dict.fromkeys([*keys, tag_key(name)]))
        return writing.write_one(Cause(Event.Cause.REVIEW, actor), photo.pk, confirmed_tags=keys)


def decide_on_tag(
    *,
    actor: Member,
    name: str,
    accept: Collection[int] = (),
    reject: Collection[int] = (),
    number: int | None = None,
) -> dict[int, Event]:
    """Give a tag to some photos and reject it for others: all of it, or none.

    `number` is that of the bulk edit under which the decision can be undone.
    """
    name = clean_tag(name)
    if set(accept) & set(reject):
        raise RefusedError(_("A tag cannot be both accepted and rejected for one photo."))
    with changing_photos():
        before = read_editable(actor, {*accept, *reject}, ["tags", "rejected_tags"])
        rules = Rules([name, *(key for each in before.values() for key in each["rejected_tags"])])
        key, wanted = tag_key(rules.current_name(name)), dict[int, Values]()
        for pk in reject:
            wanted[pk] = {"rejected_tags": list(dict.fromkeys([*before[pk]["rejected_tags"], key]))}
        for pk in accept:
            rejected = before[pk]["rejected_tags"]
            others = [each for each in rejected if tag_key(rules.current_name(each)) != key]
            wanted[pk] = {"tags": clean_tags([*before[pk]["tags"], name]), "rejected_tags": others}
        return writing.write(Cause(Event.Cause.REVIEW, actor, number), before, wanted)


def read_editable(
    actor: Member, ids: Collection[int], fields: Collection[str]
) -> dict[int, Values]:
    """Read photos inside `changing_photos`, and refuse an actor who may not edit them all."""
    if len(ids) > DECIDED_AT_ONCE:
        raise RefusedError(_("Decide on at most %d photos at once.") % DECIDED_AT_ONCE)
    found = writing.read(Photo.objects.editable_by(actor).filter(pk__in=ids), fields)
    if len(found) < len(ids):
        one = _("Only its owner or an editor can change this photo.")
        several = _("Some of these photos are gone, or are not yours to change.")
        raise NotAllowedError(one if len(ids) == 1 else several)
    return found
