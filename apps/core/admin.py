from functools import cached_property
from typing import Any, NoReturn, cast

from django.contrib import admin
from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import Http404, HttpRequest


def no_such_page(request: HttpRequest, **arguments: str) -> NoReturn:
    raise Http404


class FirstRows(Paginator):
    """For a table too large to count. `admin/photos/pagination.html` says that it stops."""

    most = 2000

    @cached_property
    def count(self) -> int:
        rows = cast("QuerySet[Any]", self.object_list)
        return rows.order_by().values("pk")[: self.most].count()


class ServiceAdmin(admin.ModelAdmin):
    """For rows that only a service may make or remove, because it also logs the change."""

    def get_view_on_site_url(self, obj: Any = None) -> str | None:
        return obj.get_absolute_url() if hasattr(obj, "get_absolute_url") else None

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


class ReadOnlyAdmin(ServiceAdmin):
    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False
