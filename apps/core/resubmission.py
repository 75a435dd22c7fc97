"""Answering a form that is sent twice, as by a double click, without doing its work twice."""

import hashlib
import threading
import time
from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass, field

from django.conf import settings
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect

REMEMBERED_SECONDS = 30
FORM = "application/x-www-form-urlencoded"


@dataclass
class _Submission:
    form: bytes
    sent: float = field(default_factory=time.monotonic)
    answered: threading.Event = field(default_factory=threading.Event)
    redirect: HttpResponseRedirect | None = None


class ResubmissionMiddleware:
    """Give a browser's last form its first answer again, with that answer's messages and session.

    Django draws another CSRF token on every page, so equal forms come from the same page.
    Every form that changes something ends in a redirect, and only those are repeated.
    """

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response
        self._last: dict[str, _Submission] = {}  # by browser
        self._lock = threading.Lock()

    def __call__(self, request: HttpRequest) -> HttpResponse:
        browser = request.COOKIES.get(settings.CSRF_COOKIE_NAME)
        if not (browser and request.method == "POST" and request.content_type == FORM):
            return self.get_response(request)
        if b"csrfmiddlewaretoken=" not in request.body:
            return self.get_response(request)
        this = _Submission(hashlib.sha256(request.get_full_path().encode() + request.body).digest())
        first = self._remember(browser, this)
        if first is not this and first.answered.wait(REMEMBERED_SECONDS) and first.redirect:
            return _copy_of(first.redirect)
        try:
            response = self.get_response(request)
            if isinstance(response, HttpResponseRedirect):
                this.redirect = _copy_of(response)
            return response
        finally:
            this.answered.set()

    def _remember(self, browser: str, this: _Submission) -> _Submission:
        """Return the browser's earlier submission of the same form, or else this one."""
        with self._lock:
            oldest = this.sent - REMEMBERED_SECONDS
            self._last = {key: each for key, each in self._last.items() if each.sent > oldest}
            last = self._last.get(browser)
            is_over = last is not None and last.answered.is_set() and last.redirect is None
            if last is None or last.form != this.form or is_over:
                last = self._last[browser] = this
            return last


def _copy_of(redirect: HttpResponseRedirect) -> HttpResponseRedirect:
    copy = HttpResponseRedirect(redirect.url, status=redirect.status_code)
    copy.cookies = deepcopy(redirect.cookies)
    return copy
