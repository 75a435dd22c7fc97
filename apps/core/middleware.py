from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.cache import patch_cache_control
from django.utils.deprecation import MiddlewareMixin
from rest_framework.exceptions import ValidationError

from apps.core.api import reason_of
from apps.core.errors import RefusedError, UnconfirmedError
from apps.core.failures import refusal


class FreshPagesMiddleware(MiddlewareMixin):
    """Keep pages out of the browser's caches, so that Back shows what is true and allowed now."""

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        if response.get("Content-Type", "").startswith("text/html"):
            patch_cache_control(response, private=True, no_store=True)
        return response


class RefusalMiddleware(MiddlewareMixin):
    """Show a refusal that a page did not handle itself."""

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if isinstance(error, ValidationError):
            error = RefusedError(reason_of(error))
        if isinstance(error, UnconfirmedError):
            context = {"warning": error, "fields": request.POST.lists()}
            return render(request, "confirm.html", context, status=error.status)
        if not isinstance(error, RefusedError):
            return None
        return refusal(request, str(error), error.status)
