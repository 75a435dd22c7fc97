"""Many clients search and upload at once. Fails on any error, or if memory keeps growing."""

import argparse
import subprocess
import sys
import threading
import time
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from random import Random

import httpx
import numpy as np
import psutil

from tests.drills.rig import SETUPS, WORDS, new_member, rig_for, some_tags
from tests.support.files import picture

MEMBERS = 8
UPLOAD_SHARE = 0.1
PICTURE_SIZE = (1024, 768)
MOST_GROWTH = 0.1


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--setup", choices=SETUPS, help="default: one after the other")
    parser.add_argument("--clients", type=int, default=32)
    parser.add_argument("--seconds", type=int, default=300)
    options = parser.parse_args()
    if options.setup:
        return 0 if run(options.setup, options.clients, options.seconds) else 1
    # A process can be set up on only one site.
    command = [sys.executable, "-m", __spec__.name, *sys.argv[1:]]
    return max(abs(subprocess.call([*command, f"--setup={setup}"])) for setup in SETUPS)


def run(setup, clients, seconds):
    with rig_for(setup) as rig, rig.site as site:
        members = [new_member(site, f"member{number}") for number in range(MEMBERS)]
        # So that every worker has loaded its code before memory is watched.
        for number in range(60):
            upload(members[0], Random(number)).raise_for_status()
        site.wait_until_idle()

        stop, times, errors, memory = threading.Event(), defaultdict(list), Counter(), []
        with ThreadPoolExecutor(clients) as threads:
            streams = [
                threads.submit(use, members[number % MEMBERS], Random(number), stop, times, errors)
                for number in range(clients)
            ]
            for _ in range(50):
                time.sleep(seconds / 50)
                memory.append(megabytes(site))
            stop.set()
            for stream in streams:
                stream.result()
        site.wait_until_idle(seconds=600)

    for kind, taken in sorted(times.items()):
        median, slow = np.percentile(taken, [50, 95])
        print(f"{setup}: {len(taken):,} × {kind}, median {median:.2f} s, 95% within {slow:.2f} s")
    fifths = np.median(np.reshape(memory, (5, -1)), axis=1)
    # The first fifth is spent filling threads' buffers and starting decoders.
    growth = fifths[-1] / fifths[1] - 1
    print(f"{setup}: MB in each fifth of the run {fifths.round().tolist()}, growth {growth:+.1%}")
    print(f"{setup}: errors {dict(errors) or 'none'}", flush=True)
    return not errors and growth < MOST_GROWTH


def upload(api, random):
    files = {"file": picture(PICTURE_SIZE)}
    return api.post("photos/", files=files, data={"tags": some_tags(random)})


def search(api, random):
    return api.get("search/", params={"q": " ".join(random.sample(WORDS, random.randint(1, 2)))})


def use(member, random, stop, times, errors):
    options = {"base_url": member.base_url, "headers": member.headers, "timeout": 60}
    with httpx.Client(**options, trust_env=False) as api:
        while not stop.is_set():
            action = upload if random.random() < UPLOAD_SHARE else search
            started = time.monotonic()
            try:
                if not (response := action(api, random)).is_success:
                    errors[f"{action.__name__} {response.status_code}"] += 1
            except httpx.TransportError as error:
                errors[f"{action.__name__} {type(error).__name__}"] += 1
            times[action.__name__].append(time.monotonic() - started)


def megabytes(site):
    """Proportional set size, which counts a shared page once."""
    total = 0
    for process in site.tree():
        with suppress(psutil.Error):
            total += process.memory_full_info().pss
    return total / 2**20


if __name__ == "__main__":
    sys.exit(main())
