"""Cause faults under a stream of writes, and check after each that nothing is lost or stuck."""

import argparse
import subprocess
import sys
import time
from collections import Counter
from contextlib import ExitStack
from itertools import cycle, islice
from random import Random

import pytest
from django.db import connection

from tests.drills.rig import SETUPS, WORDS, rig_for
from tests.drills.writers import Writer, writing
from tests.support.servers import wait_for

# A site waits 45 s before it takes a silent worker for dead. Waiting that out proves no more.
WORKER_TIMEOUT = "5"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=100, help="faults in all")
    parser.add_argument("--setup", choices=SETUPS, help="default: half in each, side by side")
    parser.add_argument("--only", nargs="+", default=[], metavar="FAULT", help="see harms.py")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    if options.setup:
        return run(options.setup, options.count, options.only, options.seed)
    shares = [options.count // 2, options.count - options.count // 2]
    command = [sys.executable, "-m", __spec__.name, *sys.argv[1:]]
    halves = [
        subprocess.Popen([*command, f"--setup={setup}", f"--count={share}"])
        for setup, share in zip(SETUPS, shares, strict=True)
    ]
    return max(abs(half.wait()) for half in halves)


def run(setup, count, only, seed):
    random = Random(seed)
    with ExitStack() as stack:
        rig = stack.enter_context(rig_for(setup, TAGSITE_WORKER_TIMEOUT=WORKER_TIMEOUT))
        stack.enter_context(rig.site)
        from tests.drills.harms import ALSO_AT_REST, HARMS

        writers = [Writer(rig.site, f"member{n}", random.random()) for n in range(2)]
        for writer in writers * 10:
            writer.upload()
        rig.site.wait_until_idle()
        harms = [harm for harm in HARMS[setup] if not only or harm.__name__ in only]
        for number, harm in enumerate(islice(cycle(harms), count), 1):
            started = time.monotonic()
            with writing(writers):
                time.sleep(random.uniform(0.3, 1))
                harm(rig, random)
                time.sleep(0.3)
            settle(rig)
            if harm in ALSO_AT_REST:
                harm(rig, random)
                wait_for(lambda: searches(writers), "search to answer")
                settle(rig)
            check(writers, is_last=number == count)
            seconds = time.monotonic() - started
            print(
                f"{setup} {number}/{count} {harm.__name__}: passed in {seconds:.0f} s", flush=True
            )
        answers = sum((writer.answers for writer in writers), Counter())
        print(f"{setup}: {count} faults passed. Answers to writes: {dict(answers)}")
    return 0


def settle(rig):
    """No job is stuck or has failed."""
    connection.close()
    rig.site.wait_until_ready()
    wait_for(lambda: rig.site.api.get("status/").raise_for_status(), "the site to answer")
    rig.site.wait_until_idle()


def check(writers, *, is_last):
    from apps.backup.rebuild import rebuild
    from apps.backup.verify import verify
    from apps.index import cooccurrence, live
    from apps.jobs.published import withdraw_all

    for writer in writers:
        writer.check()
    findings = verify()
    assert not [file for file in findings.faults if not file.is_derived], findings
    assert not findings.database_faults, findings
    recovered = searches(writers)
    if is_last:
        assert rebuild() == []
    else:
        # Only what search reads is waited for. The next fault meets workers busy with the rest.
        withdraw_all()
        cooccurrence.learn()
        live.rebuild()
    for question, (scores, facets) in searches(writers).items():
        assert recovered[question] == (pytest.approx(scores, abs=1e-3), facets), question


def searches(writers):
    found = {}
    for writer in writers:
        for query in ["", *WORDS[::3], "sofa OR ski", "sea NOT boat"]:
            reply = writer.api.get("search/", params={"q": query, "limit": 500})
            reply = reply.raise_for_status().json()
            scores = {photo["id"]: photo["score"] for photo in reply["results"]}
            found[writer.name, query] = scores, (reply["count"], reply["facets"])
    return found


if __name__ == "__main__":
    sys.exit(main())
