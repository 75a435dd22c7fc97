from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from apps.counts.models import MAX_SAMPLES, Source
from apps.counts.serializers import PICTURE_SOURCES
from apps.counts.services import COMMON_SETTINGS, SETTING_LABELS


class SourceForm(forms.ModelForm):
    class Meta:
        model = Source
        fields = list(SETTING_LABELS)
        labels = SETTING_LABELS
        help_texts = {
            "contact": _("Sent with every call, so that the service can reach you."),
            "language": _("Such as en or de. Changing it discards the counts."),
            "key": _("Leave it blank to keep the stored one."),
            "total": _("An estimate will do, such as 10000000000."),
        }
        widgets = {"key": forms.PasswordInput({"autocomplete": "new-password"})}

    def __init__(self, source: Source, data: Any = None) -> None:
        super().__init__(data, instance=source, auto_id=f"{source.name}-%s")
        names = [*COMMON_SETTINGS, *source.provider.asks_for]
        self.fields = {name: field for name, field in self.fields.items() if name in names}


class SamplesForm(forms.Form):
    """Only draws the form. `SampleWishSerializer` checks what it sends."""

    tag = forms.CharField(label=_("Tag"))
    provider = forms.ChoiceField(label=_("From"), choices=PICTURE_SOURCES)
    wanted = forms.IntegerField(label=_("Pictures"), min_value=1, max_value=MAX_SAMPLES)
