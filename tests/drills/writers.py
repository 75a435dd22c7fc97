"""Members who keep uploading and editing, and remember what the site acknowledged."""

import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from random import Random

import httpx

from tests.drills.rig import new_member, some_tags
from tests.support.files import picture

PAUSE_SECONDS = 0.15
GIVE_UP_SECONDS = 180


class Writer:
    def __init__(self, site, name, seed):
        self.api, self.name, self.random = new_member(site, name), name, Random(seed)
        self.photos = {}  # id -> (tags, visibility)
        self.new_originals = {}
        self.answers = Counter()

    def write_until(self, stop):
        # One write to a photo in each round, so that a later write cannot hide a lost one.
        untouched = self.random.sample(list(self.photos), len(self.photos))
        while not stop.wait(PAUSE_SECONDS):
            roll = self.random.random()
            if roll < 0.4 or not untouched:
                self.upload()
            elif roll < 0.75:
                self.edit(untouched.pop())
            else:
                self.delete(untouched.pop())

    def upload(self):
        data, details = picture(), self._details()
        photo = self._acknowledged(
            "POST", "photos/", {200, 201}, files={"file": data}, data=details
        )
        self._expect(photo.json()["id"], details)
        self.new_originals[photo.json()["id"]] = data

    def edit(self, photo):
        details = self._details()
        self._acknowledged("PATCH", f"photos/{photo}/", {200}, json=details)
        self._expect(photo, details)

    def delete(self, photo):
        self._acknowledged("DELETE", f"photos/{photo}/", {204, 404})
        del self.photos[photo]
        self.new_originals.pop(photo, None)

    def check(self):
        found, address = {}, "photos/?limit=500"
        while address:
            page = self.api.get(address).raise_for_status().json()
            mine = [each for each in page["results"] if each["owner"] == self.name]
            found |= {each["id"]: (each["tags"], each["visibility"]) for each in mine}
            address = page["next"]
        wrong = {key for key in {*found, *self.photos} if found.get(key) != self.photos.get(key)}
        assert not wrong, f"Acknowledged writes to photos {wrong} are lost"
        while self.new_originals:
            photo, data = self.new_originals.popitem()
            assert self.api.get(f"photos/{photo}/original/").content == data, photo

    def _details(self):
        visibility = self.random.choice(["shared", "shared", "private"])
        return {"tags": list(dict.fromkeys(some_tags(self.random))), "visibility": visibility}

    def _expect(self, photo, details):
        self.photos[photo] = (details["tags"], details["visibility"])

    def _acknowledged(self, method, address, statuses, **request):
        """Repeat a write until the site acknowledges it, as a careful client would."""
        deadline = time.monotonic() + GIVE_UP_SECONDS
        while time.monotonic() < deadline:
            try:
                response = self.api.request(method, address, **request)
            except httpx.TransportError:
                self.answers["no answer"] += 1
            else:
                if response.status_code in statuses:
                    self.answers["acknowledged"] += 1
                    return response
                self.answers[response.status_code] += 1
            time.sleep(PAUSE_SECONDS)
        raise AssertionError(f"{method} {address} was never acknowledged: {self.answers}")


@contextmanager
def writing(writers):
    stop = threading.Event()
    with ThreadPoolExecutor() as threads:
        streams = [threads.submit(writer.write_until, stop) for writer in writers]
        try:
            yield
        finally:
            stop.set()
        for stream in streams:
            stream.result()
