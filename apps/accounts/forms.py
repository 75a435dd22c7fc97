from django import forms
from django.utils.translation import gettext_lazy as _

from apps.accounts.models import Role


class NewMemberForm(forms.Form):
    name = forms.CharField(label=_("Name"))
    role = forms.ChoiceField(label=_("Role"), choices=Role.choices)


class MemberChangeForm(forms.Form):
    role = forms.ChoiceField(label=_("Role"), choices=Role.choices, required=False)
    is_active = forms.NullBooleanField()


class TokenForm(forms.Form):
    name = forms.CharField(label=_("What it is for"), max_length=100)
    read_only = forms.BooleanField(label=_("Read-only"), required=False)
