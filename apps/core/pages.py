"""What page views share."""

from typing import Any

from django import forms
from django.core.paginator import Page, Paginator
from django.http import HttpRequest

from apps.core.errors import RefusedError


def page_of(request: HttpRequest, rows: Any, size: int = 60) -> Page:
    """Return the page that the address asks for; `partials/pages.html` draws its links."""
    return Paginator(rows, size).get_page(request.GET.get("page"))


def cleaned(form: forms.BaseForm) -> dict[str, Any]:
    """Return a form's values, or refuse with its errors."""
    if not form.is_valid():
        problems = [f"{field.label}: {error}" for field in form for error in field.errors]
        raise RefusedError(" ".join([*problems, *map(str, form.non_field_errors())]))
    return form.cleaned_data
