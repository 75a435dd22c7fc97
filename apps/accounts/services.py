import re
import secrets

import axes.utils
from django.contrib.auth import SESSION_KEY
from django.contrib.sessions.models import Session
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from apps.accounts.models import MAX_NAME_LENGTH, Member, Role, Token
from apps.accounts.selectors import digest_of, member_named
from apps.core.errors import RefusedError

FIRST_ADMIN = "admin"


@transaction.atomic
def add_member(*, name: str, role: str = Role.MEMBER) -> Member:
    """Add a member, who cannot sign in until `reset_password` gives them a password."""
    name = Member.normalize_username(name.strip())
    if not re.fullmatch(rf"[\w.@+-]{{1,{MAX_NAME_LENGTH}}}", name):
        message = _("A name has 1 to %(most)d letters, digits or . @ + - _ and no spaces.")
        raise RefusedError(message % {"most": MAX_NAME_LENGTH})
    if Member.objects.filter(key=Member.username_key(name)).exists():
        raise RefusedError(_("The name “%(name)s” is taken.") % {"name": name})
    member = Member(username=name, key=Member.username_key(name), role=role)
    member.set_unusable_password()
    member.save()
    return member


def reset_password(*, member: Member) -> str:
    """Give a member a random password, which ends their sessions and any lock-out. Return it."""
    password = "-".join(secrets.token_hex(2) for _group in range(4))
    member.set_password(password)
    member.save(update_fields=["password"])
    axes.utils.reset(username=member.key)
    return password


@transaction.atomic
def first_admin() -> Member:
    """Return the longest-standing admin, making one on a site that has none."""
    admin = Member.objects.filter(role=Role.ADMIN, is_active=True).order_by("id").first()
    if admin is not None:
        return admin
    is_taken = Member.objects.filter(key=FIRST_ADMIN).exists()
    name = f"{FIRST_ADMIN}-{secrets.token_hex(2)}" if is_taken else FIRST_ADMIN
    return add_member(name=name, role=Role.ADMIN)


def owner_for_command(name: str | None) -> Member:
    """Return who a command acts for: the member named by `--owner`, or else the first admin."""
    return member_named(name) if name else first_admin()


@transaction.atomic
def change_member(
    *, member: Member, role: str | None = None, is_active: bool | None = None
) -> None:
    """Change a role, or remove or reinstate a member. Their photos stay as they are."""
    admins = Member.objects.select_for_update().filter(role=Role.ADMIN, is_active=True)
    is_last_admin = list(admins) == [member]
    was_active = Member.objects.filter(pk=member.pk, is_active=True).exists()
    member.role = role or member.role
    member.is_active = member.is_active if is_active is None else is_active
    if is_last_admin and not member.is_admin:
        raise RefusedError(_("The site needs an admin. Make another member an admin first."))
    member.save(update_fields=["role", "is_active"])
    if not (member.is_active and was_active):
        member.tokens.all().delete()
        _end_sessions(member)


def choose_what_to_show(*, member: Member, **choices: bool) -> None:
    for name, is_shown in choices.items():
        setattr(member, name, is_shown)
    member.save(update_fields=choices)


def _end_sessions(member: Member) -> None:
    """A session names its member only inside its signed data, so each has to be read."""
    sessions = Session.objects.filter(expire_date__gt=timezone.now()).iterator()
    theirs = [each.pk for each in sessions if each.get_decoded().get(SESSION_KEY) == str(member.pk)]
    Session.objects.filter(pk__in=theirs).delete()


def issue_token(*, member: Member, name: str, read_only: bool = False) -> tuple[Token, str]:
    """Return a new token and its secret, which is not stored and cannot be shown again."""
    secret = secrets.token_hex(24)
    token = member.tokens.create(name=name, digest=digest_of(secret), read_only=read_only)
    return token, secret
