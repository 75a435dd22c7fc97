import hashlib

from django.utils.translation import gettext as _

from apps.accounts.models import Member, Token
from apps.core.errors import RefusedError


def member_named(name: str) -> Member:
    member = Member.objects.filter(key=Member.username_key(name), is_active=True).first()
    if member is None:
        raise RefusedError(_("There is no member named “%(name)s”.") % {"name": name})
    return member


def digest_of(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


def token_with(secret: str) -> Token | None:
    tokens = Token.objects.select_related("member").filter(member__is_active=True)
    return tokens.filter(digest=digest_of(secret)).first()
