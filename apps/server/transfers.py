"""Sharing the web server's threads between working out answers and long transfers.

A slow client holds a thread for as long as its download or upload lasts. So the server has threads
for both kinds of use, and a download never takes those that pages need.
"""

import threading
from collections.abc import Callable

from django.conf import settings
from django.http import HttpRequest, HttpResponseBase
from django.utils.translation import gettext as _

from apps.server.middleware import body_length
from apps.server.throttle import on_close, try_later

# A shorter body is mostly taken by the connection's buffers.
LONG_BYTES = 2**20
# Quick downloads make room within this time, so only slow ones get others refused.
WAIT_FOR_ROOM_SECONDS = 2
TRY_AGAIN_SECONDS = 10


class LongTransferMiddleware:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponseBase]) -> None:
        self.get_response = get_response
        self.working = threading.Semaphore(settings.WEB_THREADS)
        self.transferring = threading.Semaphore(settings.TRANSFER_THREADS)

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        response = self._answer(request)
        length = int(response.get("Content-Length") or LONG_BYTES)
        if not response.streaming or length < LONG_BYTES:
            return response
        if self.transferring.acquire(timeout=WAIT_FOR_ROOM_SECONDS):
            on_close(response, self.transferring.release)
            return response
        refusal = try_later(request, _("Too many long transfers at once."), TRY_AGAIN_SECONDS)
        on_close(refusal, response.close)
        return refusal

    def _answer(self, request: HttpRequest) -> HttpResponseBase:
        """An upload that finds no room is not refused, since its client would send it all again."""
        is_long = body_length(request) >= LONG_BYTES
        if is_long and self.transferring.acquire(blocking=False):
            try:
                return self.get_response(request)
            finally:
                self.transferring.release()
        with self.working:
            return self.get_response(request)
