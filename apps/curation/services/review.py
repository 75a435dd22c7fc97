"""Deciding on a page of photos at once. Each decision is an edit, so that it can be undone."""

from collections.abc import Collection
from dataclasses import asdict
from typing import Any

import numpy as np
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from apps.accounts.models import Member
from apps.core.errors import NotAllowedError, RefusedError
from apps.curation import near_duplicates
from apps.curation.changes import PhotoChange
from apps.curation.models import Edit, KeptCopy
from apps.curation.services import edits
from apps.files.metadata import SINGLE_FIELDS
from apps.photos.changes import changing_photos
from apps.photos.details import joined_paths
from apps.photos.models import Photo, Visibility
from apps.photos.taggings import tags_named
from apps.photos.tags import key_of
from apps.search.suggestions.services import DECIDED_AT_ONCE
from apps.vision import rejections


def review_tag(*, actor: Member, name: str, accept: set[int], reject: set[int]) -> Edit:
    """Give a tag to some photos and remember that it is wrong for others: all of it, or none."""
    with changing_photos():
        _check_editable(actor, accept | reject)
        change = PhotoChange(add_tags=[name]).cleaned()
        [name] = change.add_tags
        key = key_of(name)
        rejected = {pk for pk, each in rejections.rejections_of(accept | reject) if each == key}
        if accept:
            tags_named([name], Photo.objects.visible_to(actor))
        rejections.forget(accept, key)
        rejections.remember(reject, key)
        return edits.begin(
            actor,
            np.array(sorted(accept), np.int64),
            len(accept),
            summary=_summary(name, len(accept), len(reject)),
            change=asdict(change),
            rejections={"key": key, "made": [*reject - rejected], "lifted": [*accept & rejected]},
        )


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
    keep = set(keep).difference(trash)
    fellows = near_duplicates.Groups(actor).fellows_of(trash) if carry_over else {}
    with changing_photos():
        _check_editable(actor, {*keep, *trash})
        kept = keep - set(KeptCopy.objects.filter(photo__in=keep).values_list("photo", flat=True))
        KeptCopy.objects.bulk_create(KeptCopy(photo_id=pk) for pk in kept)
        gains, notes = _gains(actor, fellows, keep)
        ids = np.unique([*trash, *map(int, gains)]).astype(np.int64)
        change = PhotoChange(delete=True, kept=sorted(kept), gains=gains)
        summary = " ".join([str(change), *notes]) if trash else _("Keep all the copies.")
        return edits.begin(actor, ids, len(ids), summary=summary, change=asdict(change))


def _gains(
    actor: Member, fellows: dict[int, set[int]], keep: set[int]
) -> tuple[dict[str, dict[str, Any]], list[str]]:
    """Give each trashed photo's details to the largest copy that stays. Also say what was done."""
    ids = list(keep.union(fellows, *fellows.values()))
    photos = Photo.objects.editable_by(actor).for_showing(ids)
    gains: dict[str, dict[str, Any]] = {}
    notes = set()
    for copy in sorted((photos[pk] for pk in fellows), key=near_duplicates.smallness):
        # A photo that is in no group yet can only be the copy of a sole kept one.
        group = fellows[copy.pk] or (keep if len(keep) == 1 else set())
        staying = (group & keep or group) - fellows.keys()
        heir = min(
            (photos[pk] for pk in staying & photos.keys()),
            key=near_duplicates.smallness,
            default=None,
        )
        tags = [name for name in copy.tag_names if not heir or name not in heir.tag_names]
        details = {
            name: getattr(copy, name)
            for name in SINGLE_FIELDS
            if getattr(copy, name) and not getattr(heir, name, "")
        }
        if heir is None or not (tags or details):
            continue
        if Visibility.width(copy.visibility) < Visibility.width(heir.visibility):
            notes.add(_("The tags of a more private copy were not passed on."))
            continue
        gain = gains.setdefault(str(heir.pk), {"tags": [], "paths": [], "details": {}})
        gain["tags"] += tags
        gain["paths"] = joined_paths(gain["paths"], copy.current_keyword_paths)
        gain["details"] = details | gain["details"]
        notes.add(_("The copy that stays gains the tags and details that it lacked."))
    return gains, sorted(notes)


def _summary(name: str, accepted: int, rejected: int) -> str:
    adding = str(PhotoChange(add_tags=[name])) if accepted else ""
    rejecting = ngettext(
        "Reject “%(name)s” for %(count)d photo.",
        "Reject “%(name)s” for %(count)d photos.",
        rejected,
    ) % {"name": name, "count": rejected}
    return f"{rejecting} {adding}".strip() if rejected else adding


def _check_editable(actor: Member, ids: set[int]) -> None:
    if len(ids) > DECIDED_AT_ONCE:
        raise RefusedError(
            _("Decide on at most %(most)d photos at once.") % {"most": DECIDED_AT_ONCE}
        )
    if Photo.objects.editable_by(actor).filter(pk__in=ids).count() < len(ids):
        raise NotAllowedError(_("Some of these photos are gone, or are not yours to change."))
