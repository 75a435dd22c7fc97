from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from apps.curation.models.selections import LARGEST_ID, MOST_LISTED
from apps.photos.forms import TagsField
from apps.photos.models import Visibility


class PhotoIdsField(forms.Field):
    """Ticked boxes, or one value with commas: a form may have only 1,000 fields."""

    widget = forms.MultipleHiddenInput

    def clean(self, value: Any) -> list[int]:
        texts = ",".join(value).replace(",", " ").split()
        if len(texts) > MOST_LISTED or not all(
            text.isdecimal() and len(text) < len(str(LARGEST_ID)) for text in texts
        ):
            raise forms.ValidationError(_("These are not photos that can be selected."))
        return list(map(int, texts))


class SelectForm(forms.Form):
    photos = PhotoIdsField(label=_("Photos"), required=False)
    unticked = PhotoIdsField(label=_("Photos"), required=False)


class TicksForm(forms.Form):
    ticked = PhotoIdsField(label=_("Photos"), required=False)
    shown = PhotoIdsField(label=_("Photos"), required=False)


class ChangeForm(forms.Form):
    add_tags = TagsField(label=_("Add tags"), required=False)
    remove_tags = TagsField(label=_("Remove tags"), required=False)
    visibility = forms.ChoiceField(
        label=_("Who can see them"), choices=Visibility.choices, required=False
    )

    def clean_remove_tags(self) -> list[str]:
        return self.cleaned_data["remove_tags"] + self.data.getlist("ticked_tags")  # type: ignore[attr-defined]
