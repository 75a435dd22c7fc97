from datetime import datetime
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from apps.photos.models import Visibility


class TagsField(forms.CharField):
    """One tag a line, which is what the tag editor writes and what works without it."""

    def clean(self, value: Any) -> list[str]:
        return super().clean(value).splitlines()


class ClockTimeField(forms.CharField):
    def clean(self, value: Any) -> datetime | None:
        text = super().clean(value)
        try:
            return datetime.fromisoformat(text) if text else None
        except ValueError as error:
            raise forms.ValidationError(_("Write the date as 2024-06-30 14:05.")) from error


class UploadForm(forms.Form):
    tags = TagsField(label=_("Tags"), required=False)
    visibility = forms.ChoiceField(label=_("Who can see it"), choices=Visibility.choices)


class PhotoForm(UploadForm):
    title = forms.CharField(label=_("Title"), required=False)
    description = forms.CharField(label=_("Description"), required=False)
    taken = ClockTimeField(label=_("Taken"), required=False)
    creator = forms.CharField(label=_("Creator"), required=False)
    copyright = forms.CharField(label=_("Copyright"), required=False)
    rating = forms.IntegerField(label=_("Rating"), required=False)
    version = forms.IntegerField()
