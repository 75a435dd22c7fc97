from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import Exists, OuterRef, QuerySet
from django.http import HttpRequest

from apps.accounts.access import member_of
from apps.core.admin import FirstRows, ReadOnlyAdmin, ServiceAdmin
from apps.photos.fields import DETAILS
from apps.photos.models import Photo, Tag
from apps.photos.services.editing import edit_photo

PLAIN_KINDS = ("text", "paragraphs")


class PhotoAdminForm(forms.ModelForm):
    tags = forms.CharField(required=False, widget=forms.Textarea, help_text="One tag on each line.")

    class Meta:
        model = Photo
        fields = [*(name for name, each in DETAILS.items() if each.kind in PLAIN_KINDS), "version"]
        widgets = {"version": forms.HiddenInput}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.initial["tags"] = "\n".join(self.instance.tag_names)


@admin.register(Photo)
class PhotoAdmin(ServiceAdmin):
    form = PhotoAdminForm
    list_display = ["__str__", "owner", "visibility", "taken", "added"]
    list_filter = ["visibility"]
    search_fields = ["title", "filename"]
    readonly_fields = ["owner", "visibility", "filename", "taken", "added"]
    show_full_result_count = False
    paginator = FirstRows

    def get_queryset(self, request: HttpRequest) -> QuerySet[Photo]:
        return Photo.objects.visible_to(member_of(request))

    def save_model(self, request: HttpRequest, obj: Photo, form: Any, change: bool) -> None:
        values = form.cleaned_data | {"tags": form.cleaned_data["tags"].splitlines()}
        edit_photo(actor=member_of(request), photo=obj, **values)


@admin.register(Tag)
class TagAdmin(ReadOnlyAdmin):
    # The name of a private tag may be another member's spelling.
    fields = ["key"]
    list_display = ["key"]
    search_fields = ["key"]
    ordering = ["key"]
    show_full_result_count = False
    paginator = FirstRows

    def get_object(self, *args: Any, **options: Any) -> Tag | None:
        tag = super().get_object(*args, **options)
        return tag and Tag(pk=tag.pk, name=tag.key, key=tag.key)

    def get_queryset(self, request: HttpRequest) -> QuerySet[Tag]:
        seen = Photo.objects.visible_to(member_of(request))
        return Tag.objects.filter(Exists(seen.filter(taggings__tag=OuterRef("pk"))))
