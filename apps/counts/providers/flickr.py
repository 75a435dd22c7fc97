import unicodedata
from collections.abc import Sequence
from datetime import timedelta
from typing import Any

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from apps.counts.errors import NoAnswerError, SetupError, UnavailableError
from apps.counts.providers.base import Listed, Provider, as_count, dig

BAD_KEY = "100"
PASSING_ERRORS = {"0", "10", "105", "201"}
FREE_LICENCES = {
    "4": "CC BY 2.0",
    "5": "CC BY-SA 2.0",
    "9": "CC0",
    "10": "Public Domain Mark",
    "11": "CC BY 4.0",
    "12": "CC BY-SA 4.0",
}


class Flickr(Provider):
    name = operator = "flickr"
    label = "Flickr"
    description = gettext_lazy(
        "Estimated counts of tagged photos, and freely licensed samples. Needs an API key."
    )
    notice = "This product uses the Flickr API but is not endorsed or certified by SmugMug, Inc."
    asks_for = ("key", "total")
    pause = pause_after_slow_call = timedelta(seconds=1.05)  # 3,600 calls an hour are allowed
    has_pictures = True
    # Flickr's guide allows caching for a day.
    counts_last = pictures_last = timedelta(hours=23)

    def term(self, tag: str) -> str:
        # Flickr's own form of a tag. It also leaves no comma or minus to be read as an operator.
        return "".join(each for each in tag.lower() if unicodedata.category(each)[0] in "LMN")

    def count(self, terms: Sequence[str]) -> int:
        return as_count(dig(self.search(terms, per_page=1), "total"))

    def pictures(self, term: str, page: int) -> list[Listed]:
        found = self.search(
            [term], sort="relevance", media="photos", content_type=1, safe_search=1, per_page=100,
            page=page + 1, license=",".join(FREE_LICENCES), extras="license,owner_name,url_m,url_z",
        )  # fmt: skip
        return [
            Listed(
                identifier=str(dig(photo, "id")),
                address=str(address),
                page=f"https://www.flickr.com/photos/{dig(photo, 'owner')}/{dig(photo, 'id')}",
                author=str(dig(photo, "ownername") or ""),
                licence=licence,
            )
            for photo in dig(found, "photo") or []
            if (address := dig(photo, "url_m") or dig(photo, "url_z"))
            and (licence := FREE_LICENCES.get(str(dig(photo, "license"))))
        ]

    def search(self, terms: Sequence[str], **query: Any) -> Any:
        document = self.call(
            method="flickr.photos.search", api_key=self.options.key, format="json",
            nojsoncallback=1, tags=",".join(terms), tag_mode="all", **query,
        ).json()  # fmt: skip
        if document.get("stat") == "ok":
            return document.get("photos")
        # Only the code is passed on: the message could quote the key.
        code = str(document.get("code"))[:4]
        if code == BAD_KEY:
            raise SetupError(_("Flickr does not accept the API key. Enter a current one."))
        failure = UnavailableError if code in PASSING_ERRORS else NoAnswerError
        raise failure(_("The service could not search (%(code)s).") % {"code": code})
