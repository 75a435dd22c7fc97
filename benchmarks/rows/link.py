"""Linking a folder until it is searchable, and scanning it again, against ExifTool reading it."""

import json
import os
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

from apps.accounts.services import first_admin
from apps.core.commands import migrate
from apps.core.query import parse
from apps.files.isolation import CORES
from apps.search.selectors import SearchParams, search
from benchmarks import library
from benchmarks.harness import Row

PEER = "ExifTool -fast2 -json -r"
# A forked process starts with its parent's peak of memory, so the command has a small parent.
MEASURED = (
    "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True);"
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)


def command(*arguments: object) -> tuple[float, int]:
    """Return the seconds that the real command takes, and its largest process in MB."""
    start, words = time.perf_counter(), [sys.executable, "-m", "tagsite", *map(str, arguments)]
    done = subprocess.run([sys.executable, "-c", MEASURED, *words], check=True, capture_output=True)
    return time.perf_counter() - start, int(done.stdout.split()[-1]) >> 10


def peer(root: Path) -> tuple[float, list[dict]]:
    """One process for each core, with equal shares of the directories."""
    directories, start = sorted(root.glob("*/*")), time.perf_counter()
    with ExitStack() as stack:
        outputs = [stack.enter_context(tempfile.TemporaryFile()) for _ in range(CORES)]
        processes = [
            subprocess.Popen([*PEER.lower().split(), "-q", *directories[at::CORES]], stdout=output)
            for at, output in enumerate(outputs)
        ]
        assert not any(process.wait() for process in processes)
        seconds = time.perf_counter() - start
        return seconds, [each for out in outputs if out.seek(0) == 0 for each in json.load(out)]


def run(scale: float) -> list[Row]:
    count = max(round(100_000 * scale), CORES * library.IN_A_DIRECTORY)
    os.environ["TAGSITE_VISION_MODEL"] = "off"
    migrate()
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder, "Photos")
        expected = sum("word7" in words for words in library.fill(root, count))
        theirs, read = peer(root)
        subjects = (each["Subject"] for each in read)
        assert sum("word7" in ([s] if isinstance(s, str) else s) for s in subjects) == expected
        linking, linking_memory = command("folder", "link", root)
        start = time.perf_counter()
        assert len(search(first_admin(), SearchParams(parse("tag:word7")))) == expected
        searching = time.perf_counter() - start
        scanning, scanning_memory = command("folder", "scan")
    note = f"with {searching:.1f} s for the first search; {linking_memory} MB at most"
    return [
        Row("link", linking + searching, theirs, PEER, "s", count, note),
        Row("rescan", scanning, theirs, PEER, "s", count, f"{scanning_memory} MB at most"),
    ]
