from typing import Any, ClassVar

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.contrib.auth.models import AnonymousUser
from django.db import models
from django.utils.translation import gettext_lazy as _

MAX_NAME_LENGTH = 60


class Role(models.TextChoices):
    MEMBER = "member", _("Member")
    EDITOR = "editor", _("Editor")
    ADMIN = "admin", _("Admin")


class MemberManager(BaseUserManager["Member"]):
    def get_by_natural_key(self, username: str | None) -> "Member":
        return self.get(key=Member.username_key(username or ""))


class Member(AbstractBaseUser):
    username = models.CharField(_("name"), max_length=MAX_NAME_LENGTH, unique=True)
    key = models.TextField(unique=True, editable=False)
    role = models.CharField(_("role"), max_length=10, choices=Role, default=Role.MEMBER)
    # A removed member stays as a row, so that their shared photos keep an owner.
    is_active = models.BooleanField(default=True)
    # What others get of this member's photos. See `photos.access`.
    shows_coordinates_to_members = models.BooleanField(db_default=False, default=False)
    shows_details_to_visitors = models.BooleanField(db_default=False, default=False)
    joined = models.DateTimeField(auto_now_add=True)

    objects: ClassVar[MemberManager] = MemberManager()

    USERNAME_FIELD = "username"

    class Meta:
        ordering = ["key"]

    @classmethod
    def username_key(cls, name: str) -> str:
        """Names are one name whatever their case."""
        return cls.normalize_username(name.strip()).casefold()

    @property
    def is_admin(self) -> bool:
        return self.is_active and self.role == Role.ADMIN

    @property
    def is_editor(self) -> bool:
        return self.is_active and self.role in (Role.EDITOR, Role.ADMIN)

    # Django admin asks these three.
    is_staff = is_admin

    def has_perm(self, perm: str, obj: Any = None) -> bool:
        return self.is_admin

    def has_module_perms(self, app_label: str) -> bool:
        return self.is_admin


Viewer = Member | AnonymousUser


class Token(models.Model):
    member = models.ForeignKey(Member, models.CASCADE, related_name="tokens")
    name = models.CharField(_("name"), max_length=100)
    # SHA-256 of the secret. The secret is long and random, so a slow hash would add nothing.
    digest = models.CharField(max_length=64, unique=True, editable=False)
    read_only = models.BooleanField(_("read-only"), default=False)
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.name
