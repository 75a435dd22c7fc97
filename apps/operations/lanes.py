"""Sharing the web server's threads between working out answers and sending long ones.

A slow client holds a thread for as long as its download lasts. So the server has threads for both
kinds of use, and neither kind can take those of the other.
"""

import threading
from collections.abc import Callable

from django.conf import settings
from django.http import HttpRequest, HttpResponseBase
from django.utils.translation import gettext as _

from apps.operations.throttle import on_close, try_later

# A shorter answer is mostly taken by the connection's buffers.
LONG_ANSWER_BYTES = 2**20
# Quick downloads make room within this time, so only slow ones get others refused.
WAIT_FOR_ROOM_SECONDS = 2
TRY_AGAIN_SECONDS = 10


class LanesMiddleware:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponseBase]) -> None:
        self.get_response = get_response
        self.working = threading.Semaphore(settings.WEB_THREADS)
        self.sending = threading.Semaphore(settings.DOWNLOAD_THREADS)

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        with self.working:
            response = self.get_response(request)
        length = int(response.get("Content-Length") or LONG_ANSWER_BYTES)
        if not response.streaming or length < LONG_ANSWER_BYTES:
            return response
        if self.sending.acquire(timeout=WAIT_FOR_ROOM_SECONDS):
            on_close(response, self.sending.release)
            return response
        refusal = try_later(request, _("Too many downloads at once."), TRY_AGAIN_SECONDS)
        on_close(refusal, response.close)
        return refusal
