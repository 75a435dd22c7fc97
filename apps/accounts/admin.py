from django.contrib import admin
from django.forms import ModelForm
from django.http import HttpRequest

from apps.accounts import services
from apps.accounts.models import Member
from apps.core.admin import ServiceAdmin


@admin.register(Member)
class MemberAdmin(ServiceAdmin):
    list_display = ["username", "role", "is_active", "last_login"]
    list_filter = ["role", "is_active"]
    search_fields = ["username"]
    fields = ["username", "role", "is_active", "joined", "last_login"]
    readonly_fields = ["username", "joined", "last_login"]

    def save_model(self, request: HttpRequest, obj: Member, form: ModelForm, change: bool) -> None:
        services.change_member(member=obj, **form.cleaned_data)
