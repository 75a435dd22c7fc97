from typing import Any

from django.contrib.auth.forms import PasswordChangeForm
from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import generics, mixins, permissions, serializers, status, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from apps.accounts import services
from apps.accounts.access import member_of
from apps.accounts.models import Member, Role, Token
from apps.core.api import Choice, StrictSerializer, validated
from apps.core.pages import cleaned


class MemberSerializer(StrictSerializer, serializers.ModelSerializer):
    name = serializers.CharField(source="username", read_only=True)

    class Meta:
        model = Member
        fields = ["id", "name", "role", "is_active"]


class NewMemberSerializer(StrictSerializer):
    name = serializers.CharField()
    role = Choice(Role.choices, default=Role.MEMBER)


class MemberWithPasswordSerializer(MemberSerializer):
    password = serializers.CharField(help_text="Shown only this once.")

    class Meta(MemberSerializer.Meta):
        fields = [*MemberSerializer.Meta.fields, "password"]


class PasswordSerializer(serializers.Serializer):
    old_password = serializers.CharField(trim_whitespace=False)
    new_password = serializers.CharField(trim_whitespace=False)


class TokenSerializer(StrictSerializer, serializers.ModelSerializer):
    class Meta:
        model = Token
        fields = ["id", "name", "read_only", "created"]


class TokenWithSecretSerializer(TokenSerializer):
    token = serializers.CharField(help_text="Shown only this once.")

    class Meta(TokenSerializer.Meta):
        fields = [*TokenSerializer.Meta.fields, "token"]


class MeView(generics.RetrieveAPIView):
    """The member whom the token or session belongs to."""

    serializer_class = MemberSerializer

    def get_object(self) -> Member:
        return member_of(self.request)


class PasswordView(APIView):
    @extend_schema(request=PasswordSerializer, responses={204: None})
    def post(self, request: Request) -> Response:
        """Change your own password."""
        body = validated(PasswordSerializer, request.data)
        new = dict.fromkeys(["new_password1", "new_password2"], body["new_password"])
        form = PasswordChangeForm(member_of(request), body | new)
        cleaned(form)
        form.save()
        return Response(status=status.HTTP_204_NO_CONTENT)


class MemberViewSet(mixins.UpdateModelMixin, viewsets.ReadOnlyModelViewSet):
    """The site's members, for admins. Setting `is_active` to false removes one."""

    queryset = Member.objects.all()
    serializer_class = MemberSerializer
    permission_classes = [permissions.IsAdminUser]
    http_method_names = ["get", "post", "patch", "head", "options"]

    @extend_schema(request=NewMemberSerializer, responses={201: MemberWithPasswordSerializer})
    def create(self, request: Request) -> Response:
        """Add a member, with a random password."""
        member = services.add_member(**validated(NewMemberSerializer, request.data))
        return Response(_with_new_password(member), status=status.HTTP_201_CREATED)

    def perform_update(self, serializer: Any) -> None:
        services.change_member(member=serializer.instance, **serializer.validated_data)

    @extend_schema(request=None, responses=MemberWithPasswordSerializer)
    @action(detail=True, methods=["post"])
    def password(self, request: Request, pk: str) -> Response:
        """Give the member a new random password."""
        return Response(_with_new_password(self.get_object()))


def _with_new_password(member: Member) -> dict[str, Any]:
    return {**MemberSerializer(member).data, "password": services.reset_password(member=member)}


class TokenViewSet(mixins.ListModelMixin, mixins.DestroyModelMixin, viewsets.GenericViewSet):
    """Your own API tokens."""

    queryset = Token.objects.none()
    serializer_class = TokenSerializer

    def get_queryset(self) -> QuerySet[Token]:
        return member_of(self.request).tokens.all()

    @extend_schema(responses={201: TokenWithSecretSerializer})
    def create(self, request: Request) -> Response:
        """Make a token. Its secret is shown only in this answer."""
        body = validated(TokenSerializer, request.data)
        token, secret = services.issue_token(member=member_of(request), **body)
        return Response({**TokenSerializer(token).data, "token": secret}, status.HTTP_201_CREATED)
