"""The only place from which the site calls an outside service."""

import json
import logging
import time
from collections.abc import Collection, Mapping
from contextlib import closing, suppress
from dataclasses import dataclass
from datetime import timedelta
from email.utils import parsedate_to_datetime
from typing import Any

import httpx
from django.utils import timezone
from django.utils.translation import gettext as _

from apps.counts.errors import NoAnswerError, SetupError, ThrottledError, UnavailableError

# These log every address, and Flickr's holds the key.
for _library in ("httpx", "httpcore"):
    logging.getLogger(_library).setLevel(logging.WARNING)

TIMEOUT_SECONDS = 20.0
MAX_REDIRECTS = 3
MAX_REPLY_BYTES = 8 * 2**20
LONGEST_RETRY_AFTER = timedelta(days=1)


@dataclass(frozen=True)
class Reply:
    body: bytes
    retry_after: timedelta | None

    def json(self) -> dict[str, Any]:
        with suppress(ValueError, RecursionError):
            if isinstance(document := json.loads(self.body), dict):
                return document
        raise UnavailableError(_("The service's reply was not readable. It may be down."))


class Web:
    """An HTTP client that reaches only the origins named with each call."""

    def __init__(self, contact: str) -> None:
        agent = f"tagsite/1 ({contact}) httpx/{httpx.__version__}"
        # Without compression, the limit on a reply's size also bounds the memory that it takes.
        self._client = httpx.Client(headers={"User-Agent": agent, "Accept-Encoding": "identity"})

    def close(self) -> None:
        self._client.close()

    def get(
        self, address: str, *, within: Collection[str], query: Mapping[str, Any] | None = None
    ) -> Reply:
        """Fetch an address. It and each redirect must share an origin with one of `within`."""
        try:
            url = httpx.URL(address, params=query) if query else httpx.URL(address)
            for _hop in range(MAX_REDIRECTS + 1):
                if _origin(url) not in {_origin(httpx.URL(allowed)) for allowed in within}:
                    message = _("The service pointed to %(host)s, which is not one of its hosts.")
                    raise NoAnswerError(message % {"host": url.host[:100]})
                request = self._client.build_request("GET", url, timeout=TIMEOUT_SECONDS)
                with closing(self._client.send(request, stream=True)) as response:
                    if not response.has_redirect_location:
                        return _read(response)
                    url = url.join(response.headers["Location"])
        # `from None`, because the library's errors can quote the address.
        except httpx.TimeoutException:
            raise UnavailableError(_("The service took too long to answer.")) from None
        except httpx.HTTPError:
            message = _("The connection failed. Check that this server can reach the service.")
            raise UnavailableError(message) from None
        except (httpx.InvalidURL, UnicodeError):
            raise NoAnswerError(_("The service gave a malformed address.")) from None
        raise NoAnswerError(_("The service redirected too many times."))


def _origin(url: httpx.URL) -> tuple[str, str, int | None]:
    return url.scheme, url.host, url.port


def _read(response: httpx.Response) -> Reply:
    status, retry_after = response.status_code, _retry_after(response)
    if status == 429 or (status >= 500 and retry_after):
        raise ThrottledError(_("The service asked the site to slow down."), retry_after)
    if status in (401, 403):
        message = _("The service refused this site (HTTP %d). Check the contact and any key.")
        raise SetupError(message % status)
    if status != 200:
        failure = UnavailableError if status >= 500 else NoAnswerError
        raise failure(_("The service answered with HTTP %(status)d.") % {"status": status})
    body, deadline = bytearray(), time.monotonic() + TIMEOUT_SECONDS
    for chunk in response.iter_raw():
        body += chunk
        if len(body) > MAX_REPLY_BYTES:
            raise NoAnswerError(_("The service's reply was too large."))
        if time.monotonic() > deadline:
            raise httpx.ReadTimeout("The reply trickled in")
    return Reply(bytes(body), retry_after)


def _retry_after(response: httpx.Response) -> timedelta | None:
    """The header holds either seconds or a date."""
    value = response.headers.get("Retry-After", "").strip()
    try:
        if value.isdecimal():
            wait = timedelta(seconds=int(value[:9]))
        else:
            wait = parsedate_to_datetime(value) - timezone.now()
    except (ValueError, TypeError):
        return None
    return min(wait, LONGEST_RETRY_AFTER)
