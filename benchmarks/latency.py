"""What users feel, through a real server: `python -m benchmarks.latency --photos 1000000`."""

import argparse
import io
import json
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path

import numpy as np
import psutil
from PIL import Image
from rich.console import Console
from rich.table import Table

from benchmarks.visitor import Times, Visitor
from tests.support.media import with_xmp
from tests.support.servers import Postgres, Redis
from tests.support.site import Site

KINDS = ["gunicorn", "index", "pictures", "training", "serve", "import"]
CHANGED = 10_000
IMPORTED = 6000
LONGEST_LEARNING_SECONDS = 7200


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--photos", type=int, default=1_000_000)
    parser.add_argument("--postgres", action="store_true", help="on PostgreSQL and Redis")
    parser.add_argument(
        "--no-pictures", dest="pictures", action="store_false", help="with the model off"
    )
    parser.add_argument("--requests", type=int, default=40, help="of each kind, in each state")
    parser.add_argument("--home", type=Path, help="keep the SQLite site here, and use it again")
    parser.add_argument("--settle", action="store_true", help="first let all learning finish")
    options = parser.parse_args()
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="tagsite-bench-")))
        # The photos have no files, and the concept learner would warn of some.
        site = Site(options.home or scratch / "site", TAGSITE_LOG_LEVEL="error")
        if options.pictures:
            del site.environment["TAGSITE_VISION_MODEL"]
        if options.postgres:
            database = stack.enter_context(Postgres()).new_database()
            broker = stack.enter_context(Redis()).url
            site.environment.update(TAGSITE_DATABASE_URL=database, TAGSITE_BROKER_URL=broker)
        facts = _prepare(site, "fill", options.photos)
        started = time.monotonic()
        stack.enter_context(site)
        facts["seconds"]["from starting to the first search"] = _first_search(
            site, facts["tags"][0], started
        )
        visitor, memory = Visitor(site, facts, has_pictures=options.pictures), Memory()
        if options.settle:
            facts["seconds"]["all other learning"] = _settle(site, memory)

        def visit() -> Times:
            for _ in range(options.requests):
                visitor.visit()
                memory.sample()
            return visitor.take_times()

        times = {"as indexed": visit()}
        visitor.edits = True
        changed = min(CHANGED, options.photos // 2)
        _prepare(site, "change", changed)
        times[f"{changed:,} changed"] = visit()
        if not _prepare(site, "check", 0)["is_stale"]:
            print("The index had caught up with the changes before the requests ended.")
        times["importing"] = _during_an_import(site, scratch / "pictures", visit)
    _report(times, facts["seconds"], memory.peak)


class Memory:
    """The peak of all that this process started: the site, its servers and the import.

    It is the proportional set size, which counts a page that processes share once.
    """

    def __init__(self) -> None:
        self.peak = Counter[str]()

    def sample(self) -> None:
        now = Counter[str]()
        for process in psutil.Process().children(recursive=True):
            with suppress(psutil.Error):
                kind = next((word for word in KINDS if word in process.cmdline()), "others")
                now[kind] += process.memory_full_info().pss
        self.peak = max(self.peak, now, key=Counter.total)


def _settle(site: Site, memory: Memory) -> float:
    started = time.monotonic()
    while site.api.get("status/").json()["jobs_pending"]:
        assert time.monotonic() - started < LONGEST_LEARNING_SECONDS
        memory.sample()
        time.sleep(1)
    site.wait_until_idle()  # which fails if a job has
    return time.monotonic() - started


def _prepare(site: Site, step: str, size: int) -> dict:
    command = [sys.executable, "-m", "benchmarks.latency_site", step, str(size)]
    return json.loads(subprocess.check_output(command, env=site.environment))


def _first_search(site: Site, word: str, started: float) -> float:
    site.api.get("search/", params={"q": word}).raise_for_status()
    return time.monotonic() - started


def _during_an_import(site: Site, folder: Path, visit: Callable[[], Times]) -> Times:
    folder.mkdir()
    blocks = np.random.default_rng(3).integers(0, 256, (30, 40, 3), dtype=np.uint8)
    picture = io.BytesIO()
    Image.fromarray(blocks).resize((4000, 3000)).save(picture, "JPEG")
    for number in range(IMPORTED):
        # Bytes after a JPEG's end make it another file, at no cost here.
        ending = f"{number} {time.time()}".encode()
        keywords = ["imported", f"subject {number % 500}"]
        tagged = with_xmp(picture.getvalue(), dc_subject=keywords)
        (folder / f"{number}.jpg").write_bytes(tagged + ending)
    command = [sys.executable, "-m", "tagsite", "import", folder]
    with subprocess.Popen(command, env=site.environment, stdout=subprocess.DEVNULL) as importing:
        time.sleep(3)
        times = visit()
        if importing.poll() is not None:
            print("The import ended before the requests did.")
        importing.terminate()
    return times


def _report(times: dict[str, Times], seconds: dict[str, float], memory: Counter[str]) -> None:
    table = Table("median / 95th percentile / most, ms", *times, box=None)
    for kind in times["importing"]:
        figures = [
            np.percentile(at[kind], [50, 95, 100]) if at[kind] else [] for at in times.values()
        ]
        table.add_row(kind, *(" / ".join(f"{ms:.0f}" for ms in each) for each in figures))
    Console(width=110).print(table)
    for what, taken in seconds.items():
        print(f"{what}: {taken:.1f} s")
    print(f"peak memory of all processes: {memory.total() / 2**30:.2f} GB")
    print(", ".join(f"{kind} {size / 2**30:.2f}" for kind, size in memory.most_common()))


if __name__ == "__main__":
    main()
