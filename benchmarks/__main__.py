"""Time tagsite beside its peers: `python -m benchmarks [ROW...]`."""

import argparse
import json
import multiprocessing
import os
import pkgutil
import sys
import traceback
from concurrent.futures import ProcessPoolExecutor
from dataclasses import asdict
from pathlib import Path

from benchmarks import rows
from benchmarks.harness import measure

MODULES = [module.name for module in pkgutil.iter_modules(rows.__path__)]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("modules", nargs="*", metavar="ROW", help=f"of {', '.join(MODULES)}")
    parser.add_argument("--scale", type=float, default=1.0, help="1 is a million photos")
    parser.add_argument("--json", type=Path, metavar="FILE")
    options = parser.parse_args()
    # Neither side is held to fewer cores than the other.
    for limit in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
        os.environ.pop(limit, None)
    measured, failures = [], 0
    for module in options.modules or MODULES:
        # A process each, so that one row's memory and threads cannot slow the next.
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
            try:
                new = process.submit(measure, module.replace("-", "_"), options.scale).result()
            except Exception:
                traceback.print_exc()
                failures += 1
                continue
        for row in new:
            print(
                f"{row.name:24}{row.ratio:8.1f}x  {row.ours:10.2f} {row.unit}, "
                f"{row.peer_name} {row.peer:.2f} {row.unit}, size {row.size:,}. {row.note}",
                flush=True,
            )
        measured += [asdict(row) | {"ratio": row.ratio} for row in new]
    if options.json:
        options.json.write_text(json.dumps(measured, indent=2) + "\n")
    return bool(failures)


if __name__ == "__main__":
    sys.exit(main())
