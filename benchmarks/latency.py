"""What users feel, through a real server: `python -m benchmarks.latency --photos 1000000`."""

import argparse
import io
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path

import httpx
import numpy as np
import psutil
from PIL import Image
from rich.console import Console
from rich.table import Table

from tests.support.servers import Postgres, Redis
from tests.support.site import Site

CHANGED = 10_000
IMPORTED = 1500


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--photos", type=int, default=1_000_000)
    parser.add_argument("--postgres", action="store_true", help="on PostgreSQL and Redis")
    parser.add_argument("--pictures", action="store_true", help="with the picture model on")
    parser.add_argument("--requests", type=int, default=40, help="of each kind, in each state")
    parser.add_argument("--home", type=Path, help="keep the SQLite site here, and use it again")
    options = parser.parse_args()
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="tagsite-bench-")))
        # The photos have no files, and the concept learner would warn of each.
        site = Site(options.home or scratch / "site", TAGSITE_LOG_LEVEL="error")
        if options.pictures:
            del site.environment["TAGSITE_VISION_MODEL"]
        if options.postgres:
            site.environment["TAGSITE_DATABASE_URL"] = stack.enter_context(
                Postgres()
            ).new_database()
            site.environment["TAGSITE_BROKER_URL"] = stack.enter_context(Redis()).url
        facts = _prepare(site, "fill", options.photos)
        started = time.monotonic()
        stack.enter_context(site)
        facts["seconds"]["from starting to the first search"] = _first_search(site, started)
        visitor = Visitor(site, facts, options.requests, options.pictures)
        times = {"unchanged": visitor.round()}
        _prepare(site, "change", min(CHANGED, options.photos // 2))
        times[f"{min(CHANGED, options.photos // 2):,} changed"] = visitor.round()
        times["importing"] = _during_an_import(site, scratch / "pictures", visitor.round)
    _report(times, facts["seconds"], visitor.peak_memory)


class Visitor:
    """One member who asks, back to back, for things that they have mostly not asked for before."""

    def __init__(self, site: Site, facts: dict, requests: int, has_pictures: bool) -> None:
        self.site, self.facts, self.requests, self.has_pictures = (
            site,
            facts,
            requests,
            has_pictures,
        )
        self.random, self.peak_memory = np.random.default_rng(2), 0
        self.client = httpx.Client(
            base_url=site.url, cookies={"sessionid": facts["session"]}, timeout=120, trust_env=False
        )

    def round(self) -> dict[str, list[float]]:
        times: dict[str, list[float]] = {}
        for _ in range(self.requests):
            for kind, address in self._addresses().items():
                start = time.perf_counter()
                self.client.get(address).raise_for_status()
                times.setdefault(kind, []).append((time.perf_counter() - start) * 1000)
            self.peak_memory = max(self.peak_memory, self._memory())
        return times

    def _addresses(self) -> dict[str, str]:
        tag, common = self.random.choice(self.facts["tags"]), self.facts["tags"][-1]
        photo, visible = self.random.choice(self.facts["photos"]), self.facts["visible"]
        addresses = {
            "search for a tag": f"/api/v1/search/?q=tag:{tag}",
            "search for a word": f"/api/v1/search/?q={tag}",
            "the most used word": f"/api/v1/search/?q={common}",
            "related photos": f"/api/v1/photos/{photo}/related/",
            "suggestions": f"/api/v1/photos/{photo}/suggestions/",
            "completion": f"/api/v1/tags/?q={tag[: self.random.integers(1, 5)]}&limit=8",
            "photo list, last page": f"/api/v1/photos/?offset={visible - 50}",
            "page: all photos": "/",
            "page: the last": f"/?page={visible // 60}",
            "page: a search": f"/?q={tag}",
            "page: a photo": f"/photos/{photo}/",
            "page: trash": "/trash/",
        }
        if self.has_pictures:
            text = self.random.choice(["dog on a beach", "red kite", "city at night"])
            addresses["search for free text"] = f"/api/v1/search/?q={text}"
        return addresses

    def _memory(self) -> int:
        """Proportional set size, which counts a page that processes share once."""
        total, root = 0, psutil.Process(self.site.process.pid)
        for process in [root, *root.children(recursive=True)]:
            with suppress(psutil.Error):
                total += process.memory_full_info().pss
        return total


def _prepare(site: Site, step: str, size: int) -> dict:
    command = [sys.executable, "-m", "benchmarks.latency_site", step, str(size)]
    return json.loads(subprocess.check_output(command, env=site.environment))


def _first_search(site: Site, started: float) -> float:
    site.api.get("search/", params={"q": "is:mine"}).raise_for_status()
    return time.monotonic() - started


def _during_an_import(site: Site, folder: Path, visit: Callable[[], dict]) -> dict:
    folder.mkdir()
    blocks = np.random.default_rng(3).integers(0, 256, (30, 40, 3), dtype=np.uint8)
    picture = io.BytesIO()
    Image.fromarray(blocks).resize((4000, 3000)).save(picture, "JPEG")
    for number in range(IMPORTED):
        # Bytes after a JPEG's end make it another file, at no cost here.
        (folder / f"{number}.jpg").write_bytes(picture.getvalue() + f"{time.time()}".encode())
    command = [sys.executable, "-m", "tagsite", "import", folder]
    with subprocess.Popen(command, env=site.environment, stdout=subprocess.DEVNULL) as importing:
        time.sleep(3)
        times = visit()
        if importing.poll() is not None:
            print("The import ended before the requests did.")
        importing.terminate()
    return times


def _report(
    times: dict[str, dict[str, list[float]]], seconds: dict[str, float], memory: int
) -> None:
    table = Table("median / 95th percentile, ms", *times, box=None)
    for kind in times["unchanged"]:
        figures = (np.percentile(state[kind], [50, 95]) for state in times.values())
        table.add_row(kind, *(f"{median:.0f} / {high:.0f}" for median, high in figures))
    Console().print(table)
    for what, taken in seconds.items():
        print(f"{what}: {taken:.1f} s")
    print(f"peak memory of the site's processes: {memory / 2**30:.2f} GB")


if __name__ == "__main__":
    main()
