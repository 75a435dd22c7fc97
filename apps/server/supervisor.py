"""Keeping the site's processes running, and stopping all of them together."""

import ctypes
import logging
import os
import signal
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress

logger = logging.getLogger(__name__)

RESTART_AT_MOST_EVERY_SECONDS = 3
PR_SET_PDEATHSIG = 1


class Child:
    """A Python process, in a group of its own so that its descendants can be stopped with it."""

    def __init__(
        self, name: str, arguments: list[str], *, grace: float, sockets: Sequence[int] = ()
    ) -> None:
        self.name, self.arguments, self.grace, self.sockets = name, arguments, grace, sockets
        self._start()

    def _start(self) -> None:
        self.started = time.monotonic()
        self.process = subprocess.Popen(
            # -P: a folder named `apps` in the working directory must not shadow ours.
            [sys.executable, "-P", *self.arguments],
            stdin=subprocess.DEVNULL,
            pass_fds=self.sockets,
            # Not a new session: Linux shares the cores evenly between those, whatever their nice.
            process_group=0,
            preexec_fn=_end_with_parent if sys.platform == "linux" else None,
        )

    def restart_if_ended(self) -> None:
        has_rested = time.monotonic() - self.started > RESTART_AT_MOST_EVERY_SECONDS
        if self.process.poll() is not None and has_rested:
            logger.warning("%s ended with %s; restarting it", self.name, self.process.returncode)
            self._kill_group()
            self._start()

    def stop(self) -> None:
        self.process.terminate()
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(self.grace)
        self._kill_group()
        self.process.wait()

    def _kill_group(self) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.process.pid, signal.SIGKILL)


def _end_with_parent() -> None:
    """Have Linux stop this process even if the supervisor is killed outright."""
    ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGTERM)
