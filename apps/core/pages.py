"""What page views share."""

from typing import Any

from django.contrib import messages
from django.core.paginator import Page, Paginator
from django.http import HttpRequest
from django.template.loader import render_to_string
from django.utils.http import url_has_allowed_host_and_scheme


def page_of(request: HttpRequest, rows: Any, size: int = 60) -> Page:
    """Return the page that the address asks for; `partials/pages.html` draws its links."""
    return Paginator(rows, size).get_page(request.GET.get("page"))


def onward(request: HttpRequest, default: str = "/") -> str:
    """Return the page of this site that the request names as `next`."""
    address = request.POST.get("next") or request.GET.get("next", "")
    is_here = address.startswith("/") and url_has_allowed_host_and_scheme(address, None)
    return address if is_here else default


def offer_undo(request: HttpRequest, text: str, address: str) -> None:
    """Say on the next page what was done, with a button that posts to `address`."""
    context = {"text": text, "address": address}
    messages.success(request, render_to_string("partials/undo.html", context))
