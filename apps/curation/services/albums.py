"""Saving searches as albums."""

from typing import Any

from django.db import IntegrityError, transaction
from django.utils.translation import gettext as _

from apps.accounts.models import Member
from apps.core.errors import ConflictError, NotAllowedError, RefusedError
from apps.core.query import Filter, with_filters
from apps.core.text import clean_line
from apps.curation.models import Album
from apps.curation.models.albums import MAX_ALBUM_NAME_LENGTH
from apps.index.visible import index_for
from apps.photos.tags import tag_key
from apps.search.clauses import match_query
from apps.search.serializers import params_in


def save_album(*, actor: Member, album: Album | None = None, **fields: Any) -> Album:
    """Make an album, or change the given fields of one."""
    album = album or Album(owner=actor)
    _check_owner(actor, album)
    for name, value in fields.items():
        setattr(album, name, value)
    album.name = clean_line(album.name)
    album.key = tag_key(album.name)
    if not 0 < len(album.name) <= MAX_ALBUM_NAME_LENGTH:
        message = _("An album needs a name of at most %(most)d characters.")
        raise RefusedError(message % {"most": MAX_ALBUM_NAME_LENGTH})
    params = params_in(album.parameters)
    # A filter is only checked when it is run.
    match_query(index_for(actor), params.q, params.ranking_method(), infer=False)
    if album.is_shared:
        with_filters(params.q, _check_shareable)
    album.q, album.method, album.sort = str(params.q), params.method, params.sort
    album.without = list(params.without)
    try:
        with transaction.atomic():
            album.save()
    except IntegrityError as error:
        message = _("You already have an album named “%(name)s”.")
        raise ConflictError(message % {"name": album.name}) from error
    return album


def delete_album(*, actor: Member, album: Album) -> None:
    """The photos stay."""
    _check_owner(actor, album)
    album.delete()


def _check_shareable(clause: Filter) -> Filter:
    if clause.name == "import":
        raise RefusedError(_("Only you see your imports. Tag the photos, and share that search."))
    return clause


def _check_owner(actor: Member, album: Album) -> None:
    if album.owner_id != actor.pk:
        raise NotAllowedError(_("Only its owner can change an album."))
