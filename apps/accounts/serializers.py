from rest_framework import serializers

from apps.accounts.models import Member, Role, Token
from apps.core.api import Choice


class MemberSerializer(serializers.ModelSerializer):
    name = serializers.CharField(source="username", read_only=True)

    class Meta:
        model = Member
        fields = ["id", "name", "role", "is_active"]


class ChoicesSerializer(serializers.Serializer):
    also_accepts = set(MemberSerializer.Meta.fields)

    shows_coordinates_to_members = serializers.BooleanField(
        help_text="Members get your photos' coordinates, and the places worked out from them."
    )
    shows_details_to_visitors = serializers.BooleanField(
        help_text="Visitors get your public photos' people, places, folders and cameras."
    )


class MeSerializer(MemberSerializer):
    class Meta(MemberSerializer.Meta):
        fields = [*MemberSerializer.Meta.fields, *ChoicesSerializer().fields]


class NewMemberSerializer(serializers.Serializer):
    name = serializers.CharField()
    role = Choice(Role.choices, default=Role.MEMBER)


class MemberWithPasswordSerializer(MemberSerializer):
    password = serializers.CharField(help_text="Shown only this once.")

    class Meta(MemberSerializer.Meta):
        fields = [*MemberSerializer.Meta.fields, "password"]


class PasswordSerializer(serializers.Serializer):
    old_password = serializers.CharField(trim_whitespace=False)
    new_password = serializers.CharField(trim_whitespace=False)


class TokenSerializer(serializers.ModelSerializer):
    class Meta:
        model = Token
        fields = ["id", "name", "read_only", "created"]


class TokenWithSecretSerializer(TokenSerializer):
    token = serializers.CharField(help_text="Shown only this once.")

    class Meta(TokenSerializer.Meta):
        fields = [*TokenSerializer.Meta.fields, "token"]
