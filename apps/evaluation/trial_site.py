"""A throwaway site, for experiments that measure what a running site serves."""

import os
import re
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Self

import httpx

from apps.core.errors import RefusedError

# All other settings could point at the real site's database, broker or files.
INHERITED = ("TAGSITE_CACHE", "TAGSITE_VISION_MODEL", "TAGSITE_VISION_THREADS")
TAGSITE = [sys.executable, "-P", "-m", "tagsite"]


class TrialSite(ExitStack):
    def __init__(self, home: Path) -> None:
        super().__init__()
        self._environment = {
            name: value
            for name, value in os.environ.items()
            if name in INHERITED or not name.startswith("TAGSITE_")
        } | {"TAGSITE_HOME": str(home)}

    def __enter__(self) -> Self:
        server = subprocess.Popen(
            [*TAGSITE, "serve", "--port", "0"],
            env=self._environment, stdout=subprocess.PIPE, text=True,
        )  # fmt: skip
        self.enter_context(server)
        self.callback(server.terminate)
        addresses = (re.search(r"http://[^\s/]+", line) for line in server.stdout or ())
        if (address := next(filter(None, addresses), None)) is None:
            raise RefusedError("The trial site did not start.")
        headers = {"Authorization": f"Token {self.command('user', 'token', 'admin').strip()}"}
        self._api = self.enter_context(
            httpx.Client(
                base_url=f"{address[0]}/api/v1/", headers=headers, timeout=300, trust_env=False
            )
        )
        return self

    def command(self, *arguments: str) -> str:
        done = subprocess.run(
            [*TAGSITE, *arguments], env=self._environment, capture_output=True, text=True
        )
        if done.returncode:
            raise RefusedError(done.stderr)
        return done.stdout

    def get(self, path: str, **query: Any) -> httpx.Response:
        return self._api.get(path, params=query)

    def wait_until_idle(self) -> None:
        while (status := self.get("status/").json())["jobs_pending"]:
            time.sleep(1)
        if status["jobs_failed"]:
            raise RefusedError(
                f"A job of the trial site failed: {self.get('jobs/').json()['results'][0]['error']}"
            )
