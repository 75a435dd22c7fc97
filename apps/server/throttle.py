"""Limits on costly requests, counted in the seconds for which they keep the server busy.

A client that waits for each answer uses at most one second a second, so it is never refused,
however fast or slow the machine is. Only sustained parallel use runs an allowance down.
"""

import math
import re
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from typing import Any

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.utils.translation import gettext as _

from apps.accounts.selectors import token_with
from apps.core.failures import refusal


@dataclass(frozen=True)
class Limit:
    parallel: float  # requests at once that can be kept up for ever
    burst_seconds: float


COSTLY = Limit(parallel=2, burst_seconds=60)
# People send whole folders, several files at a time.
UPLOADS = Limit(parallel=4, burst_seconds=1800)

REMEMBERED_CALLERS = 1_000
CHEAP_PARTS_OF_A_SEARCH = 3

UPLOAD_ROUTES = {"upload", "api:photo-list"}
# Any other request that carries a file is costly too.
COSTLY_ROUTES = {
    "sign-in",
    "password",
    "api:password",
    "api:schema",
    "api:export-cases",
    "api:download",
    "api:selection-download",
    "api:ontology-export",
    "load-demo",
    "api:demo",
    "similar-cases",
    "api:similar-cases",
}


class Allowances:
    """A leaky bucket of seconds for each caller, in this process."""

    def __init__(self) -> None:
        self._empty_at: dict[tuple[Limit, str], float] = {}
        self._lock = threading.Lock()

    def seconds_to_wait(self, limit: Limit, caller: str) -> float:
        backlog = self._empty_at.get((limit, caller), 0) - time.monotonic()
        return max(backlog - limit.burst_seconds / limit.parallel, 0)

    def charge(self, limit: Limit, caller: str, started: float) -> None:
        now = time.monotonic()
        with self._lock:
            # Draining since `started`, so that even one very long request leaves no debt.
            earlier = max(self._empty_at.get((limit, caller), 0), started)
            self._empty_at[limit, caller] = earlier + (now - started) / limit.parallel
            if len(self._empty_at) > REMEMBERED_CALLERS:
                self._empty_at = {key: at for key, at in self._empty_at.items() if at > now}


class ThrottleMiddleware:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponseBase]) -> None:
        self.get_response = get_response
        self.allowances = Allowances()

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        response = self.get_response(request)
        if charge := getattr(request, "throttle_charge", None):
            # An export does its work while it is being sent.
            on_close(response, partial(self.allowances.charge, *charge))
        return response

    def process_view(self, request: HttpRequest, *view: Any) -> HttpResponse | None:
        limit = _limit_of(request)
        if limit is None:
            return None
        caller = _caller_of(request)
        if wait := math.ceil(self.allowances.seconds_to_wait(limit, caller)):
            return try_later(request, _("Too many costly requests at once."), wait)
        request.throttle_charge = (limit, caller, time.monotonic())  # type: ignore[attr-defined]
        return None


def _limit_of(request: HttpRequest) -> Limit | None:
    route = request.resolver_match.view_name if request.resolver_match else ""
    if route in UPLOAD_ROUTES:
        return UPLOADS if request.method == "POST" else None
    if route in COSTLY_ROUTES or request.content_type == "multipart/form-data":
        return COSTLY
    # The picture model may have to read each part of a search.
    parts = len(re.findall(r"\b(?:OR|AND)\b|\(", request.GET.get("q", ""))) + 1
    return COSTLY if parts > CHEAP_PARTS_OF_A_SEARCH else None


def _caller_of(request: HttpRequest) -> str:
    """A member, whichever of their tokens or sessions they use, or else an address."""
    secret = request.headers.get("Authorization", "").split()[1:]
    if secret and (token := token_with(secret[0])):
        return f"member {token.member_id}"
    if request.user.is_authenticated:
        return f"member {request.user.pk}"
    return request.META.get("REMOTE_ADDR", "")


def try_later(request: HttpRequest, reason: str, wait: int) -> HttpResponse:
    advice = _("Try again in %(wait)d s.") % {"wait": wait}
    response = refusal(request, f"{reason} {advice}", 429)
    response["Retry-After"] = wait
    return response


def on_close(response: HttpResponseBase, action: Callable[[], None]) -> None:
    """Act once the answer has been sent, or the client has gone."""
    closing = ExitStack()  # It runs each callback once, however often it is closed.
    closing.callback(action)
    closing.callback(response.close)
    response.close = closing.close  # type: ignore[method-assign]
