"""One member who asks, back to back, for things that they have mostly not asked for before."""

import html
import re
import time
from collections import defaultdict
from collections.abc import Iterator

import httpx
import numpy as np

from tests.support.site import Site

TEXTS = ["dog on a beach", "red kite", "city at night", "birthday cake", "snowy mountain"]
OTHER_LISTS = [
    "/tags/", "/tags/?page=9999", "/tags/duplicates/", "/tags/rules/", "/albums/", "/edits/",
    "/imports/", "/trash/", "/jobs/", "/members/", "/near-duplicates/", "/doubtful-tags/",
    "/concepts/list/", "/concepts/clusters/",
]  # fmt: skip

Times = dict[str, list[float]]


class Visitor:
    def __init__(self, site: Site, facts: dict, *, has_pictures: bool) -> None:
        self.facts, self.has_pictures, self.random = facts, has_pictures, np.random.default_rng(2)
        self.times: Times = defaultdict(list)
        self.api, self.edits = site.api, False
        self.client = httpx.Client(
            base_url=site.url, cookies={"sessionid": facts["session"]}, timeout=120, trust_env=False
        )

    def visit(self) -> None:
        """Make one request of each kind."""
        for kind, address in self._addresses():
            answer = self._timed(kind, address)
            if kind == "page: a search" and (link := re.search(r'"(/photos/\d+/\?.*?)"', answer)):
                self._timed("page: a photo of those", html.unescape(link[1]))
        if self.edits:
            # After a write, what the site had worked out for this member no longer holds.
            photo, tag = (self.random.choice(self.facts[name]) for name in ("photos", "tags"))
            self.api.post(f"photos/{photo}/tags/", json={"name": tag}).raise_for_status()
            self._timed("page: a search after an edit", f"/?q={tag}")

    def take_times(self) -> Times:
        times, self.times = self.times, defaultdict(list)
        return times

    def _timed(self, kind: str, address: str) -> str:
        start = time.perf_counter()
        answer = self.client.get(address, follow_redirects=True).raise_for_status()
        self.times[kind].append((time.perf_counter() - start) * 1000)
        return answer.text

    def _addresses(self) -> Iterator[tuple[str, str]]:
        tags, photos, visible = (self.facts[name] for name in ("tags", "photos", "visible"))
        pick = self.random.choice
        yield "search for a tag", f"/api/v1/search/?q=tag:{pick(tags)}"
        yield "search for a word", f"/api/v1/search/?q={pick(tags)}"
        yield "the most used word", f"/api/v1/search/?q={tags[-1]}"
        if self.has_pictures:
            yield "search for free text", f"/api/v1/search/?q={pick(TEXTS)}"
        yield "related photos", f"/api/v1/photos/{pick(photos)}/related/"
        yield "suggestions", f"/api/v1/photos/{pick(photos)}/suggestions/"
        yield "completion", f"/api/v1/tags/?q={pick(tags)[: self.random.integers(1, 5)]}&limit=8"
        yield "photo list, last page", f"/api/v1/photos/?offset={visible - 50}"
        yield "page: all photos", "/"
        yield "page: the last", f"/?page={visible // 60}"
        yield "page: a search", f"/?q={pick(tags)}"
        yield "page: related photos", f"/photos/{pick(photos)}/related/"
        yield "page: review", f"/review/?tag={pick(tags)}"
        for address in OTHER_LISTS:
            yield address, address
