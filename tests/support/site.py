"""A real site in processes of its own, as `tagsite serve` runs it."""

import os
import re
import signal
import subprocess
import sys
import time

import httpx

from tests.support.servers import servers_for


class Site:
    def __init__(self, home, **settings):
        its_own = re.compile("TAGSITE_(?!CACHE|WIKIPEDIA|COMMONS|FLICKR)")
        inherited = {k: v for k, v in os.environ.items() if not its_own.match(k)}
        self.home, self.launcher = home, []
        self.environment = inherited | {"TAGSITE_HOME": str(home), "TAGSITE_VISION_MODEL": "off"}
        self.environment |= servers_for(home) | settings

    def command(self, *arguments, check=True):
        done = subprocess.run(
            [sys.executable, "-m", "tagsite", *map(str, arguments)],
            env=self.environment, capture_output=True, text=True, stdin=subprocess.DEVNULL,
        )  # fmt: skip
        assert not check or done.returncode == 0, done.stderr
        return done

    def __enter__(self):
        self.process = subprocess.Popen(
            [*self.launcher, sys.executable, "-m", "tagsite", "serve", "--port", "0"],
            env=self.environment, stdout=subprocess.PIPE, text=True,
        )  # fmt: skip
        self.greeting = ""
        while "Ctrl-C" not in self.greeting:
            line = self.process.stdout.readline()
            assert line, "serve ended before it was ready"
            self.greeting += line
        self.url = re.search(r"http://\S+(?=/)", self.greeting)[0]
        self.password = re.search(r"Password: +(\S+)", self.greeting)[1]
        self.api = self.client_for("admin")
        return self

    def __exit__(self, *error):
        self.api.close()
        self.process.send_signal(signal.SIGINT)
        self.process.communicate(timeout=30)

    def client_for(self, name):
        return self.client_with(self.command("user", "token", name).stdout.strip())

    def client_with(self, token):
        return httpx.Client(
            base_url=f"{self.url}/api/v1/",
            headers={"Authorization": f"Token {token}"},
            timeout=180,
            trust_env=False,
        )

    def wait_until_idle(self, seconds=240):
        deadline = time.monotonic() + seconds
        while (status := self.api.get("status/").json())["jobs_pending"]:
            assert time.monotonic() < deadline, self.api.get("jobs/").json()
            time.sleep(0.4)
        assert not status["jobs_failed"], self.api.get("jobs/").json()
