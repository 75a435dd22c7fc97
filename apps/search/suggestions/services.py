"""Accepting and rejecting a suggested tag."""

from collections.abc import Collection

from django.utils.translation import gettext as _

from apps.accounts.models import Member
from apps.core.errors import NotAllowedError, RefusedError
from apps.photos.changes import changing_photos
from apps.photos.models import Photo
from apps.photos.services.editing import add_tag
from apps.photos.tags import clean_tags, key_of
from apps.vision import rejections

DECIDED_AT_ONCE = 500


def decide(
    *, actor: Member, name: str, accept: Collection[int] = (), reject: Collection[int] = ()
) -> None:
    """Give a tag to some photos and remember that it is wrong for others: all of it, or none."""
    if not clean_tags([name]):
        raise RefusedError(_("A tag cannot be blank."))
    if set(accept) & set(reject):
        raise RefusedError(_("A tag cannot be both accepted and rejected for one photo."))
    ids = {*accept, *reject}
    if len(ids) > DECIDED_AT_ONCE:
        raise RefusedError(
            _("Decide on at most %(most)d photos at once.") % {"most": DECIDED_AT_ONCE}
        )
    with changing_photos():
        photos = Photo.objects.editable_by(actor).in_bulk(ids)
        if len(photos) < len(ids):
            raise NotAllowedError(_("Some of these photos are gone, or are not yours to change."))
        for photo_id in accept:
            add_tag(actor=actor, photo=photos[photo_id], name=name)
        rejections.forget(accept, key_of(name))
        rejections.remember(reject, key_of(name))
