"""What every benchmark row shares."""

import multiprocessing
import os
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib import import_module

import django


@dataclass(frozen=True)
class Row:
    """Our time and a peer's for the same work, in the same run."""

    name: str
    ours: float
    peer: float
    peer_name: str
    unit: str
    size: int
    note: str = ""

    @property
    def ratio(self) -> float:
        return self.peer / self.ours


def best_time(work: Callable[[], object], repeats: int = 3) -> float:
    """Return the shortest of several runs, in milliseconds."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times) * 1000


def time_on_every_core(work: Callable[[Sequence], object], items: Sequence) -> float:
    """Share the items between a process for each core. Return the slowest's milliseconds."""
    forking, cores = multiprocessing.get_context("fork"), os.cpu_count() or 1
    times, start = forking.SimpleQueue(), forking.Barrier(cores)

    def do_share(core: int) -> None:
        work(items[:1])  # Starting up is not counted.
        start.wait()
        times.put(best_time(lambda: work(items[core::cores]), 2))

    processes = [forking.Process(target=do_share, args=[core]) for core in range(cores)]
    for process in processes:
        process.start()
    for process in processes:
        process.join()
        assert process.exitcode == 0
    return max(times.get() for _ in processes)


def summed(name: str, ours: list[float], peer: list[float], peer_name: str, size: int) -> Row:
    """Make one row of the times for tags from rare to common, noting how the ratio varies."""
    ratios = ", ".join(f"{theirs / mine:.1f}" for mine, theirs in zip(ours, peer, strict=True))
    note = f"mean of {len(ours)} tags; ratios from the rarest to the most used: {ratios}"
    return Row(name, sum(ours) / len(ours), sum(peer) / len(peer), peer_name, "ms", size, note)


def measure(module: str, scale: float) -> list[Row]:
    """Run one module, on a site of its own that is thrown away."""
    with tempfile.TemporaryDirectory(prefix="tagsite-bench-") as home:
        for name in ("TAGSITE_DATABASE_URL", "TAGSITE_BROKER_URL", "TAGSITE_STORAGE_URL"):
            os.environ.pop(name, None)
        os.environ.update(TAGSITE_HOME=home, DJANGO_SETTINGS_MODULE="tagsite.settings")
        # Some peers chatter there, and the figures travel back another way.
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        django.setup()
        return import_module(f"benchmarks.rows.{module}").run(scale)
