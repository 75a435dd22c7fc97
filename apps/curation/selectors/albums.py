from django.utils.translation import gettext as _

from apps.accounts.models import Member
from apps.core.errors import RefusedError
from apps.curation.models import Album
from apps.photos.tags import tag_key
from apps.search.results import Results
from apps.search.selectors import search
from apps.search.serializers import params_in


def photos_in(album: Album, member: Member) -> Results:
    return search(member, params_in(album.parameters))


def album_named(name: str, member: Member) -> Album:
    """A member's own album comes before a shared one of the same name."""
    named = Album.objects.visible_to(member).filter(key=tag_key(name))
    album = named.filter(owner=member).first() or named.first()
    if album is None:
        raise RefusedError(_("There is no album named “%(name)s”.") % {"name": name})
    return album
