"""Deciding on a page of photos at once. Each decision is an edit, so that it can be undone."""

from collections.abc import Collection
from dataclasses import asdict

import numpy as np
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from apps.accounts.models import Member
from apps.core.errors import NotAllowedError, RefusedError
from apps.curation.changes import PhotoChange
from apps.curation.models import Edit, KeptCopy
from apps.curation.services import edits
from apps.photos.changes import changing_photos
from apps.photos.models import Photo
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
    *, actor: Member, keep: Collection[int] = (), trash: Collection[int] = ()
) -> Edit | None:
    """Move some near-duplicates to the trash, and stop asking about others."""
    with changing_photos():
        _check_editable(actor, {*keep, *trash})
        kept = [KeptCopy(photo_id=photo_id) for photo_id in set(keep).difference(trash)]
        KeptCopy.objects.bulk_create(kept, ignore_conflicts=True)
        if not trash:
            return None
        ids, change = np.unique(list(trash)), PhotoChange(delete=True)
        return edits.begin(actor, ids, len(ids), summary=str(change), change=asdict(change))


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
