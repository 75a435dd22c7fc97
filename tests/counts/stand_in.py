"""A local server that answers as MediaWiki and Flickr do, and can play their faults."""

import json
import re
import threading
import time
from collections import deque
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from tests.support.files import picture

KEY = "0123secret4567"
PAGES = [{"cat", "dog"}] * 3 + [{"cat"}] * 4 + [{"dog", "bone"}] * 2 + [{"big ben", "tree"}]
TOTAL = 1000


@dataclass
class Answer:
    body: object = ""
    status: int = 200
    headers: dict = field(default_factory=dict)
    delay: float = 0
    hangs_up: bool = False


@dataclass
class Call:
    path: str
    query: dict
    agent: str
    began: float
    ended: float = 0


class StandIn(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.calls = []
        self.faults = deque()  # each replaces one answer; None lets one through
        self.picture_faults = {}  # by the picture's number
        self.picture_host = self.url
        self.picture_count = 5
        self.count_as = int
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def stop(self):
        self.shutdown()
        self.server_close()

    @property
    def searches(self):
        asked = [call.query.get("srsearch") or call.query.get("tags") for call in self.calls]
        return list(filter(None, asked))

    def answer(self, call):
        if call.path.startswith("/pictures/"):
            return self.picture_faults.pop(int(call.path[10:]), None) or Answer(picture((640, 400)))
        if self.faults and (fault := self.faults.popleft()):
            return fault
        if not re.match(r"\S+ \(.+\)", call.agent):
            return Answer("Please set a user-agent", 403)
        return Answer((self.flickr if call.path == "/flickr" else self.mediawiki)(call.query))

    def mediawiki(self, query):
        if query.get("meta") == "siteinfo":
            return {"query": {"statistics": {"articles": TOTAL, "images": TOTAL * 2}}}
        if "generator" not in query:
            phrases = set(re.findall('"([^"]*)"', query["srsearch"]))
            return {"query": {"searchinfo": {"totalhits": sum(phrases <= p for p in PAGES)}}}
        numbers = range(self.picture_count)[int(query["gsroffset"]) :][: int(query["gsrlimit"])]
        if not numbers:
            return {"batchcomplete": True}
        files = [self.commons_file(number) for number in reversed(numbers)]
        return {"query": {"pages": [*files, {"pageid": 999, "index": 999}]}}

    def commons_file(self, number):
        credit = {
            "Artist": {"value": f'<a href="/wiki/User:{number}">Studio {number} &amp; Co</a>'},
            "LicenseShortName": {"value": "CC BY-SA 4.0"},
        }
        about = {
            "thumburl": f"{self.picture_host}/pictures/{number}?utm_content=thumbnail",
            "descriptionurl": f"https://commons.example/File:{number}.jpg",
            "extmetadata": credit,
        }
        return {"pageid": number, "index": number + 1, "imageinfo": [about]}

    def flickr(self, query):
        if query["api_key"] != KEY:
            return {"stat": "fail", "code": 100, "message": f"Invalid API Key {query['api_key']}"}
        tags, has = query["tags"].split(","), all if query.get("tag_mode") == "all" else any
        photos = [{tag.replace(" ", "") for tag in page} for page in PAGES]
        total = sum(has(tag in photo for tag in tags) for photo in photos)
        # Every page lists the same photos, as those past the 4,000th do. The first has no address.
        listed = [
            {"id": str(number), "owner": "22@N05", "ownername": "Studio", "license": "4"}
            | ({"url_m": f"{self.picture_host}/pictures/{number}"} if number else {})
            for number in range(self.picture_count)
        ]
        return {"stat": "ok", "photos": {"total": self.count_as(total), "photo": listed}}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        address = urlsplit(self.path)
        agent = self.headers.get("User-Agent", "")
        call = Call(address.path, dict(parse_qsl(address.query)), agent, time.monotonic())
        self.server.calls.append(call)
        answer = self.server.answer(call)
        time.sleep(answer.delay)
        call.ended = time.monotonic()
        if answer.hangs_up:
            return
        body = json.dumps(answer.body) if isinstance(answer.body, dict) else answer.body
        self.send_response(answer.status)
        for name, value in answer.headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body.encode() if isinstance(body, str) else body)

    def log_message(self, *arguments):
        pass
