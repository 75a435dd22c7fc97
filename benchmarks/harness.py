"""What every benchmark row shares."""

import time
from collections.abc import Callable
from dataclasses import dataclass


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
