from collections.abc import Iterable
from dataclasses import dataclass

from django.utils.translation import gettext as _

from apps.accounts.models import Member
from apps.core.errors import RefusedError
from apps.curation.models import Album
from apps.photos.tags import key_of
from apps.search.results import Results
from apps.search.selectors import search
from apps.search.serializers import asked_in


@dataclass(frozen=True)
class Cover:
    album: Album
    count: int
    photo_ids: list[int]


def photos_in(album: Album, member: Member) -> Results:
    return search(member, asked_in(album.parameters))


def covers(albums: Iterable[Album], member: Member, photos: int) -> list[Cover]:
    """Return each album's size and first photos, as this member sees them."""
    found = ((album, photos_in(album, member)) for album in albums)
    return [
        Cover(album, len(results), results.scope.index["ids"][results.between(0, photos)].tolist())
        for album, results in found
    ]


def album_named(name: str, member: Member) -> Album:
    """A member's own album comes before a shared one of the same name."""
    named = Album.objects.visible_to(member).filter(key=key_of(name))
    album = named.filter(owner=member).first() or named.first()
    if album is None:
        raise RefusedError(_("There is no album named “%(name)s”.") % {"name": name})
    return album
