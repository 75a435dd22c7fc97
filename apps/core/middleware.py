from collections.abc import Callable

from django.conf import settings
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils.cache import patch_cache_control
from django.utils.deprecation import MiddlewareMixin
from rest_framework.exceptions import ValidationError

from apps.core.api import reason_of
from apps.core.errors import RefusedError
from apps.core.failures import refusal

FORM_OVERHEAD_BYTES = 2**20


def body_length(request: HttpRequest) -> int:
    stated = str(request.META.get("CONTENT_LENGTH", ""))
    return int(stated) if stated.isdecimal() else 0


class RequestLimitsMiddleware:
    """Turn away what no view could accept, before its body is read."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        is_import = request.path in ("/imports/", "/api/v1/imports/")
        most = settings.MAX_ARCHIVE_BYTES if is_import else settings.MAX_FILE_BYTES
        if body_length(request) > most + FORM_OVERHEAD_BYTES:
            detail = f"The upload is over the limit of {most >> 20} MB."
            return JsonResponse({"detail": detail}, status=413)
        # PostgreSQL cannot compare text that holds one.
        if "\0" in request.path or "%00" in request.META.get("QUERY_STRING", ""):
            return JsonResponse({"detail": "The address holds a NUL character."}, status=400)
        return self.get_response(request)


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
        if not isinstance(error, RefusedError):
            return None
        return refusal(request, str(error), error.status)
