from typing import Any

from django.contrib.auth.forms import PasswordChangeForm
from django.db.models import QuerySet
from rest_framework import mixins, permissions

from apps.accounts import services
from apps.accounts.endpoints import POST_TO_ONE, Endpoint, EndpointSet, ReadableSet, operation
from apps.accounts.models import Member, Token
from apps.accounts.serializers import (
    ChoicesSerializer,
    MemberSerializer,
    MemberWithPasswordSerializer,
    MeSerializer,
    NewMemberSerializer,
    PasswordSerializer,
    TokenSerializer,
    TokenWithSecretSerializer,
)
from apps.core.errors import RefusedError


class MeView(Endpoint):
    @operation(MeSerializer)
    def get(self) -> Member:
        """The member whom the token or session belongs to."""
        return self.member

    @operation(MeSerializer, body=ChoicesSerializer, partial=True)
    def patch(self) -> Member:
        """Choose what others get of your photos."""
        services.choose_what_to_show(member=self.member, **self.body)
        return self.member


class PasswordView(Endpoint):
    @operation(body=PasswordSerializer)
    def post(self) -> None:
        """Change your own password."""
        new = dict.fromkeys(["new_password1", "new_password2"], self.body["new_password"])
        form = PasswordChangeForm(self.member, self.body | new)
        if not form.is_valid():
            raise RefusedError(" ".join(str(each) for own in form.errors.values() for each in own))
        form.save()


class MemberViewSet(ReadableSet):
    """The site's members, for admins. Setting `is_active` to false removes one."""

    queryset = Member.objects.all()
    serializer_class = MemberSerializer
    permission_classes = [permissions.IsAdminUser]

    @operation(MemberWithPasswordSerializer, body=NewMemberSerializer, status=201)
    def create(self) -> dict[str, Any]:
        """Add a member, with a random password."""
        return _with_new_password(services.add_member(**self.body))

    @operation(MemberSerializer, body=MemberSerializer, partial=True)
    def partial_update(self) -> Member:
        member = self.get_object()
        services.change_member(member=member, **self.body)
        return member

    @operation(MemberWithPasswordSerializer, route=POST_TO_ONE)
    def password(self) -> dict[str, Any]:
        """Give the member a new random password."""
        return _with_new_password(self.get_object())


def _with_new_password(member: Member) -> dict[str, Any]:
    return vars(member) | {"password": services.reset_password(member=member)}


class TokenViewSet(mixins.ListModelMixin, mixins.DestroyModelMixin, EndpointSet):
    """Your own API tokens."""

    serializer_class = TokenSerializer

    def get_queryset(self) -> QuerySet[Token]:
        return self.member.tokens.all()

    @operation(TokenWithSecretSerializer, body=TokenSerializer, status=201)
    def create(self) -> dict[str, Any]:
        """Make a token. Its secret is shown only in this answer."""
        token, secret = services.issue_token(member=self.member, **self.body)
        return vars(token) | {"token": secret}
