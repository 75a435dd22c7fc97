"""Sharing a long scan between the cores. The work must be a kernel that releases the GIL."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

ROWS_PER_THREAD = 50_000
THREADS = min(os.cpu_count() or 1, 8)

Result = TypeVar("Result")

_helpers = ThreadPoolExecutor(THREADS)


def in_parts(work: Callable[[slice], Result], rows: int, cost: int = 1) -> list[Result]:
    """Cut `range(rows)` into stretches, and return what `work` makes of each, in order.

    `cost` is how many times longer a row takes than in a plain scan.
    """
    parts = max(min(rows * cost // ROWS_PER_THREAD, THREADS), 1)
    first, *rest = (slice(rows * n // parts, rows * (n + 1) // parts) for n in range(parts))
    pending = [_helpers.submit(work, part) for part in rest]
    return [work(first), *(each.result() for each in pending)]
