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
        own = {name for name in os.environ if name.startswith("TAGSITE_")}.difference(INHERITED)
        self._environment = {name: value for name, value in os.environ.items() if name not in own}
        self._environment["TAGSITE_HOME"] = str(home)

    def __enter__(self) -> Self:
        command = [*TAGSITE, "serve", "--port", "0"]
        server = subprocess.Popen(command, env=self._environment, stdout=subprocess.PIPE, text=True)
        self.enter_context(server)
        self.callback(server.terminate)
        addresses = (re.search(r"http://[^\s/]+", line) for line in server.stdout or ())
        if (address := next(filter(None, addresses), None)) is None:
            raise RefusedError("The trial site did not start.")
        headers = {"Authorization": f"Token {self.command('user', 'token', 'admin').strip()}"}
        client = httpx.Client(base_url=f"{address[0]}/api/v1/", timeout=300, trust_env=False)
        client.headers.update(headers)
        self._api = self.enter_context(client)
        return self

    def command(self, *arguments: str) -> str:
        command = [*TAGSITE, *arguments]
        done = subprocess.run(command, env=self._environment, capture_output=True, text=True)
        if done.returncode:
            raise RefusedError(done.stderr)
        return done.stdout

    def get(self, path: str, **query: Any) -> httpx.Response:
        return self._api.get(path, params=query)

    def wait_until_idle(self) -> None:
        while (status := self.get("status/").json())["jobs_pending"]:
            time.sleep(1)
        if status["jobs_failed"]:
            cause = self.get("jobs/").json()["results"][0]["error"]
            raise RefusedError(f"A job of the trial site failed: {cause}")
