import re
from collections.abc import Sequence
from datetime import timedelta
from html import unescape
from typing import Any, ClassVar

from django.utils.html import strip_tags
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from apps.counts.errors import NoAnswerError, ThrottledError, UnavailableError
from apps.counts.providers.base import Listed, Provider, as_count, dig

SEARCH_SYNTAX = re.compile(r'["\\*?~:]')
PASSING_ERRORS = re.compile("cirrussearch-(too-busy|backend)-error|readonly|internal_api_error.*")
PICTURES_A_PAGE = 50


class MediaWiki(Provider):
    operator = "wikimedia"
    pause = timedelta(seconds=0.35)  # 200 calls a minute are allowed
    pause_after_slow_call = timedelta(seconds=5)
    counts_last = timedelta(days=30)
    namespace: ClassVar[int]
    statistic: ClassVar[str]

    def term(self, tag: str) -> str:
        words = " ".join(SEARCH_SYNTAX.sub(" ", tag).split())
        # Quoted, a single word is not stemmed either.
        return f'"{words}"' if any(map(str.isalnum, words)) else ""

    def count(self, terms: Sequence[str]) -> int:
        reply = self.query(
            list="search", srsearch=" ".join(terms), srwhat="text", srnamespace=self.namespace,
            srinfo="totalhits", srprop="", srlimit=1,
        )  # fmt: skip
        found = dig(reply, "query", "searchinfo")
        if dig(found, "approximate_totalhits") or dig(reply, "warnings", "search"):
            raise NoAnswerError(_("The service stopped counting early, so its count was not kept."))
        return as_count(dig(found, "totalhits"))

    def total(self) -> int:
        reply = self.query(meta="siteinfo", siprop="statistics")
        return as_count(dig(reply, "query", "statistics", self.statistic))

    def query(self, **query: Any) -> dict[str, Any]:
        reply = self.call(action="query", format="json", formatversion=2, maxlag=5, **query)
        document = reply.json()
        if "error" not in document:
            return document
        code = str(dig(document, "error", "code"))[:60]
        if code in ("maxlag", "ratelimited"):
            raise ThrottledError(_("The service is busy and asked for a pause."), reply.retry_after)
        failure = UnavailableError if PASSING_ERRORS.fullmatch(code) else NoAnswerError
        raise failure(_("The service could not search (%(code)s).") % {"code": code})


class Wikipedia(MediaWiki):
    name = "wikipedia"
    label = "Wikipedia"
    description = gettext_lazy("Exact counts of articles. Good for places, people and ideas.")
    asks_for = ("language",)
    namespace = 0
    statistic = "articles"


class Commons(MediaWiki):
    name = "commons"
    label = "Wikimedia Commons"
    description = gettext_lazy("Exact counts of picture pages, and freely licensed samples.")
    has_pictures = True
    namespace = 6
    statistic = "images"

    def pictures(self, term: str, page: int) -> list[Listed]:
        reply = self.query(
            generator="search", gsrnamespace=self.namespace, gsrsearch=f"filetype:bitmap {term}",
            gsrlimit=PICTURES_A_PAGE, gsroffset=page * PICTURES_A_PAGE, prop="imageinfo",
            iiprop="url|size|mime|extmetadata", iiurlwidth=500,
        )  # fmt: skip
        files = dig(reply, "query", "pages") or []
        return [
            Listed(
                identifier=str(dig(file, "pageid")),
                address=str(address),
                page=str(dig(file, "imageinfo", 0, "descriptionurl") or ""),
                author=_credit(file, "Artist"),
                licence=_credit(file, "LicenseShortName"),
            )
            for file in sorted(files, key=lambda file: dig(file, "index") or 0)
            if (address := dig(file, "imageinfo", 0, "thumburl"))
        ]


def _credit(file: Any, field: str) -> str:
    markup = str(dig(file, "imageinfo", 0, "extmetadata", field, "value") or "")
    return unescape(strip_tags(markup[:2000]))
