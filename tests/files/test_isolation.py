import os
import signal
import time

import pytest

from apps.core.errors import RefusedError
from apps.files import isolation


@pytest.mark.parametrize(
    ("work", "cause"),
    [
        ((signal.raise_signal, signal.SIGSEGV), "crashed its decoder"),
        ((time.sleep, 60), "stopped after 1 seconds"),
        ((bytearray, 2**30), "limit of 500 MB of memory"),
        ((int, "x"), "cannot be decoded"),
    ],
)
def test_a_decoder_that_fails_is_a_refusal_and_the_next_file_is_read(settings, work, cause):
    settings.DECODE_SECONDS, settings.DECODE_BYTES = 1, 500 * 2**20
    with pytest.raises(RefusedError, match=cause):
        isolation.run(*work)
    assert isolation.run(os.getpid) != os.getpid()


def test_a_decoder_is_used_again_and_ends_when_idle(monkeypatch):
    process = isolation.run(os.getpid)
    monkeypatch.setattr(isolation, "IDLE_SECONDS", 0.01)
    assert isolation.run(os.getpid) == process
    deadline = time.monotonic() + 20
    with pytest.raises(ProcessLookupError):  # noqa: PT012
        while time.monotonic() < deadline:
            os.kill(process, 0)
            time.sleep(0.02)
