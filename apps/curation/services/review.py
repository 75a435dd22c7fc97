"""Deciding on a page of photos at once. Each decision is an edit, so that it can be undone."""

from collections.abc import Collection
from functools import partial

from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from apps.accounts.models import Member
from apps.core.errors import RefusedError
from apps.curation import near_duplicates
from apps.curation.changes import PhotoChange
from apps.curation.models import Edit
from apps.curation.services import edits
from apps.photos import access, writing
from apps.photos.details import joined_paths
from apps.photos.fields import DETAILS
from apps.photos.models import Event, Photo
from apps.photos.services.editing import decide_on_tag, read_editable
from apps.photos.tags import clean_tags, current_paths
from apps.photos.writing import Cause, Values, changing_photos

PASSED_ON = ["tags", "keyword_paths", *DETAILS]
SEEN_BY_ALL = [name for name, detail in DETAILS.items() if detail.seen_by is access.seeing]


def review_tag(*, actor: Member, name: str, accept: set[int], reject: set[int]) -> Edit:
    """Give a tag to some photos and remember that it is wrong for others: all of it, or none."""
    change = PhotoChange(add_tags=[name]).cleaned()
    rejecting = ngettext(
        "Reject “%(name)s” for %(count)d photo.",
        "Reject “%(name)s” for %(count)d photos.",
        len(reject),
    ) % {"name": change.add_tags[0], "count": len(reject)}
    summary = " ".join(text for text, ids in [(rejecting, reject), (str(change), accept)] if ids)
    decide = partial(decide_on_tag, actor=actor, name=name, accept=accept, reject=reject)
    return edits.at_once(actor, accept | reject, summary, lambda number: decide(number=number))


def settle_copies(
    *,
    actor: Member,
    keep: Collection[int] = (),
    trash: Collection[int] = (),
    carry_over: bool = True,
) -> Edit:
    """Move some near-duplicates to the trash, and stop asking about others.

    With `carry_over`, the copy that stays gains the tags and details that only the others have.
    """
    if not (keep or trash):
        raise RefusedError(_("No photo is selected."))
    keep = set(keep).difference(trash)
    groups = near_duplicates.Groups(actor).fellows_of(trash) if carry_over else {}
    with changing_photos():
        read_editable(actor, {*keep, *trash}, [])
        photos = Photo.objects.editable_by(actor).filter(pk__in=keep.union(trash, *groups.values()))
        before = writing.read(photos, [*PASSED_ON, "is_kept_copy", "width", "height"])
        wanted: dict[int, Values] = {pk: {"is_kept_copy": True} for pk in keep}
        wanted |= {pk: {"trashed": writing.now()} for pk in trash}
        notes = _pass_on(before, wanted, groups, keep)
        text = " ".join([_("Move to the trash."), *notes]) if trash else _("Keep all the copies.")
        cause = partial(Cause, Event.Cause.REVIEW, actor)
        return edits.at_once(actor, wanted, text, lambda n: writing.write(cause(n), before, wanted))


def _pass_on(
    photos: dict[int, Values],
    wanted: dict[int, Values],
    groups: dict[int, set[int]],
    keep: set[int],
) -> list[str]:
    """Give each trashed photo's details to the largest copy that stays, and say what was done."""

    def size(pk: int) -> tuple[int, int]:
        return photos[pk]["width"] * photos[pk]["height"], -pk

    notes = set()
    for pk in sorted(groups, key=size, reverse=True):
        # A photo that is in no group yet can only be the copy of a sole kept one.
        group = groups[pk] or (keep if len(keep) == 1 else set())
        if not (staying := ((group & keep or group) & photos.keys()) - groups.keys()):
            continue
        heir = max(staying, key=size)
        own, copy = photos[heir] | wanted.get(heir, {}), photos[pk]
        # Who sees a place or a name is the choice of its owner, and the folder is the file's own.
        names = DETAILS if own["owner"] == copy["owner"] else SEEN_BY_ALL
        gained = {n: DETAILS[n].joined(own[n], copy[n]) for n in names if n != "folder"}
        gained["tags"] = clean_tags([*own["tags"], *copy["tags"]])
        paths = current_paths(copy["keyword_paths"], copy["tags"])
        gained["keyword_paths"] = joined_paths(own["keyword_paths"], paths)
        if own | gained == own:
            continue
        if access.width(copy["visibility"]) < access.width(own["visibility"]):
            notes.add(_("The tags of a more private copy were not passed on."))
        else:
            wanted[heir] = wanted.get(heir, {}) | gained
            notes.add(_("The copy that stays gains the tags and details that it lacked."))
    return sorted(notes)
