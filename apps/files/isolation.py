"""Running a decoder in a process of its own, where a crash, a hang or a bomb harms nothing else.

Processes start on demand, at most one a core, and stop after a short idle time.
"""

import logging
import os
import pickle
import resource
import signal
import subprocess
import sys
import threading
import warnings
from collections.abc import Callable
from contextlib import suppress
from typing import IO, Any, TypeVar, cast

from django.conf import settings
from django.utils.translation import gettext as _

from apps.core.errors import RefusedError, TooLargeError

Result = TypeVar("Result")

CORES = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
IDLE_SECONDS = 20
SHARED_SETTINGS = ("MAX_PIXELS", "DECODE_SECONDS", "DECODE_BYTES")
ENVIRONMENT = {
    "OPENBLAS_NUM_THREADS": "1",
    # Left alone, glibc hands each photo's buffers back, and faulting them in again adds half.
    "MALLOC_MMAP_THRESHOLD_": str(32 * 2**20),
    "MALLOC_TRIM_THRESHOLD_": str(96 * 2**20),
}

_free_cores = threading.Semaphore(CORES)
_idle: list["_Decoder"] = []


def run(
    function: Callable[..., Result], *arguments: Any, size: int = 0, seconds: int = 0
) -> Result:
    """Call a module's function in a decoding process and return its result, or refuse.

    The function can use no database and no settings but `SHARED_SETTINGS`. Work that passes over
    all of a large file gives its `size`, and gets its time again for each gigabyte. Work with
    a limit of its own gives that as `seconds`.
    """
    limits = {name: getattr(settings, name) for name in SHARED_SETTINGS}
    limits["DECODE_SECONDS"] += settings.DECODE_SECONDS * size // 2**30
    limits["DECODE_SECONDS"] = seconds or limits["DECODE_SECONDS"]
    with _free_cores:
        decoder = _take_decoder()
        try:
            result = decoder.call(limits, function, arguments)
        except BaseException:
            decoder.stop()
            raise
        decoder.rest()
    if isinstance(result, Exception):
        raise result
    return result


def _take_decoder() -> "_Decoder":
    with suppress(IndexError):
        while decoder := _idle.pop():
            decoder.timer.cancel()
            if decoder.process.poll() is None:
                return decoder
    return _Decoder()


class _Decoder:
    timer: threading.Timer

    def __init__(self) -> None:
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | ENVIRONMENT | {"PYTHONPATH": os.pathsep.join(sys.path)},
        )
        self.requests = cast(IO[bytes], self.process.stdin)
        self.answers = cast(IO[bytes], self.process.stdout)
        if self.answers.read(1) != b"+":
            raise RuntimeError("A decoding process could not be started.")

    def call(self, limits: dict[str, int], *work: object) -> Any:
        try:
            pickle.dump((limits, *work), self.requests)
            self.requests.flush()
            return pickle.load(self.answers)
        except (EOFError, BrokenPipeError, pickle.UnpicklingError) as error:
            if self.process.wait() == -signal.SIGALRM:
                message = _("Decoding the file was stopped after %(most)d seconds.")
                raise RefusedError(message % {"most": limits["DECODE_SECONDS"]}) from error
            raise RefusedError(_("The file crashed its decoder. It may be damaged.")) from error

    def rest(self) -> None:
        self.timer = threading.Timer(IDLE_SECONDS, self._retire)
        self.timer.daemon = True
        self.timer.start()
        _idle.append(self)

    def _retire(self) -> None:
        with suppress(ValueError):  # It was taken for new work at the last moment.
            _idle.remove(self)
            self.stop()

    def stop(self) -> None:
        self.process.kill()
        self.process.communicate()


def _serve() -> None:
    """Answer requests until the parent closes the pipe or dies."""
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # Some codecs print.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    warnings.simplefilter("ignore")
    logging.disable()
    settings.configure(USE_I18N=False)
    answers.write(b"+")
    answers.flush()
    with suppress(EOFError):
        while True:
            pickle.dump(_answer(*pickle.load(sys.stdin.buffer)), answers)
            answers.flush()


def _answer(limits: dict[str, int], function: Callable[..., Any], arguments: tuple) -> object:
    for name, value in limits.items():
        setattr(settings, name, value)
    with suppress(ValueError, OSError):  # The system's own limit is lower, or it has no such limit.
        hard_limit = resource.getrlimit(resource.RLIMIT_DATA)[1]
        resource.setrlimit(resource.RLIMIT_DATA, (settings.DECODE_BYTES, hard_limit))
    # With no handler, the alarm ends the process even in the middle of native code.
    signal.alarm(settings.DECODE_SECONDS)
    try:
        return function(*arguments)
    except RefusedError as error:
        return error
    except MemoryError:
        message = _("Decoding the file takes more than the limit of %d MB of memory.")
        return TooLargeError(message % (settings.DECODE_BYTES >> 20))
    except Exception as error:
        return RefusedError(_("The file cannot be decoded: %(cause)r") % {"cause": error})
    finally:
        signal.alarm(0)


if __name__ == "__main__":
    _serve()
