from typing import Any

from django.contrib import admin
from django.contrib.auth.models import Group
from django.http import HttpRequest

# Roles replace Django's groups.
admin.site.unregister(Group)


class ServiceAdmin(admin.ModelAdmin):
    """For rows that only a service may make or remove, because it also logs the change."""

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


class ReadOnlyAdmin(ServiceAdmin):
    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False
