from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from apps.counts.models import MAX_DAILY_BUDGET, MAX_SAMPLES, Source
from apps.counts.providers import PROVIDERS
from apps.counts.services import COMMON_SETTINGS

# These become part of a host name and of a header.
LANGUAGE_CODE = r"\A[a-z]{2,12}(-[a-z]{2,8}){0,2}\Z"
PRINTABLE = r"\A[ -~]*\Z"
MAX_TOTAL = 10**15
PICTURE_SOURCES = [(name, each.label) for name, each in PROVIDERS.items() if each.has_pictures]


class SourceForm(forms.Form):
    is_on = forms.BooleanField(label=_("Send tags to this service"), required=False)
    contact = forms.RegexField(
        PRINTABLE,
        label=_("Your e-mail or web address"),
        help_text=_("Sent with every call, so that the service can reach you."),
        max_length=200,
        required=False,
        strip=True,
    )
    language = forms.RegexField(
        LANGUAGE_CODE,
        label=_("Language code"),
        help_text=_("Such as en or de. Changing it discards the counts."),
        max_length=20,
        strip=True,
    )
    key = forms.RegexField(
        PRINTABLE,
        label=_("API key"),
        help_text=_("Leave it blank to keep the stored one."),
        max_length=200,
        required=False,
        strip=True,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
    )
    total = forms.IntegerField(
        label=_("Photos on the service"),
        help_text=_("An estimate will do, such as 10000000000."),
        min_value=1,
        max_value=MAX_TOTAL,
        required=False,
    )
    daily_budget = forms.IntegerField(
        label=_("Most calls a day"), min_value=1, max_value=MAX_DAILY_BUDGET
    )

    def __init__(self, source: Source, data: Any = None) -> None:
        names = [*COMMON_SETTINGS, *source.provider.asks_for]
        initial = {name: getattr(source, name) for name in names if name != "key"}
        super().__init__(data, initial=initial, auto_id=f"{source.name}-%s")
        self.fields = {name: field for name, field in self.fields.items() if name in names}


class SamplesForm(forms.Form):
    tag = forms.CharField(label=_("Tag"), max_length=200)
    source = forms.ChoiceField(label=_("From"), choices=PICTURE_SOURCES)
    wanted = forms.IntegerField(label=_("Pictures"), min_value=1, max_value=MAX_SAMPLES)
