import logging
import time
from collections.abc import Callable
from contextlib import suppress
from http import HTTPMethod
from ipaddress import ip_address

from django.conf import settings
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.urls import reverse

from apps.server import metrics

logger = logging.getLogger(__name__)

Handler = Callable[[HttpRequest], HttpResponse]

FORM_OVERHEAD_BYTES = 2**20


def body_length(request: HttpRequest) -> int:
    stated = str(request.META.get("CONTENT_LENGTH", ""))
    return int(stated) if stated.isdecimal() else 0


def refuse_impossible_requests(get_response: Handler) -> Handler:
    """Turn away what no view could accept, before its body is read."""
    import_paths = reverse("imports"), reverse("api:import-list")

    def middleware(request: HttpRequest) -> HttpResponse:
        is_import = request.path in import_paths
        most = settings.MAX_ARCHIVE_BYTES if is_import else settings.MAX_FILE_BYTES
        if body_length(request) > most + FORM_OVERHEAD_BYTES:
            detail = f"The upload is over the limit of {most >> 20} MB."
            return JsonResponse({"detail": detail}, status=413)
        # PostgreSQL cannot compare text that holds one.
        if "\0" in request.path or "%00" in request.META.get("QUERY_STRING", ""):
            return JsonResponse({"detail": "The address holds a NUL character."}, status=400)
        return get_response(request)

    return middleware


def address_behind_proxy(get_response: Handler) -> Handler:
    """Let throttles see the visitor's address. Otherwise one visitor could lock out all."""

    def middleware(request: HttpRequest) -> HttpResponse:
        if settings.PROXIES:
            # Each proxy appends one entry. Whatever comes before those is the client's own claim.
            entries = request.headers.get("X-Forwarded-For", "").split(",")
            with suppress(IndexError, ValueError):
                request.META["REMOTE_ADDR"] = str(ip_address(entries[-settings.PROXIES].strip()))
        return get_response(request)

    return middleware


def record_requests(get_response: Handler) -> Handler:
    """Count and log each request by its route, since a full address can hold private words."""

    def middleware(request: HttpRequest) -> HttpResponse:
        started = time.perf_counter()
        response = get_response(request)
        seconds = time.perf_counter() - started
        route = request.resolver_match.view_name if request.resolver_match else "other"
        method = request.method if request.method in HTTPMethod.__members__ else "other"
        metrics.REQUESTS.labels(route, method, response.status_code).inc()
        metrics.REQUEST_SECONDS.labels(route).observe(seconds)
        facts = {
            "method": method,
            "route": route,
            "status": response.status_code,
            "seconds": round(seconds, 4),
            "client": request.META.get("REMOTE_ADDR"),
        }
        logger.info("%(method)s %(route)s %(status)d in %(seconds).3f s", facts, extra=facts)
        return response

    return middleware
