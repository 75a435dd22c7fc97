"""A site in either set-up, whose processes can be killed and come back as under a supervisor."""

import os
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path

import django
import httpx
import psutil
import yaml

from tests.support.servers import free_port, wait_for
from tests.support.site import Site

COMPOSE_FILE = Path(__file__).resolve().parents[2] / "docker-compose.yml"


def compose_commands():
    """Return the command of each container that runs tagsite."""
    services = yaml.safe_load(COMPOSE_FILE.read_text())["services"]
    return {name: service["command"] for name, service in services.items() if "build" in service}


class Deployment(Site):
    """`tagsite serve`, or with a database's address the commands of docker-compose.yml."""

    def __init__(self, home, *, shares_disk=True, **settings):
        # Whatever the shell has set, these sites never call an outside service.
        closed = {f"TAGSITE_{name}_URL": "off" for name in ("WIKIPEDIA", "COMMONS", "FLICKR")}
        super().__init__(home, **closed | settings)
        self.shares_disk, self.port = shares_disk, free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.commands = {"serve": ["serve", "--port", "8000"]}
        if "TAGSITE_DATABASE_URL" in settings:
            self.commands = compose_commands()
        self.log = home.with_name(f"{home.name}.log")
        self.processes = {}
        self._stopping = threading.Event()
        self._keeper = threading.Thread(target=self._keep_running)

    def __enter__(self):
        if not hasattr(self, "api"):
            self.command("user", "add", "admin", "--admin")
            self.api = self.client_for("admin")
        self._start_missing()
        self._keeper.start()
        try:
            self.wait_until_ready()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *error):
        self.api.close()
        self._stopping.set()
        self._keeper.join()
        self.kill(self.tree())
        for process in self.processes.values():
            process.wait()

    def join(self):
        """Set Django up in this process as one more process of the site."""
        for name in [name for name in os.environ if name.startswith("TAGSITE_")]:
            del os.environ[name]
        os.environ.update(self.environment, DJANGO_SETTINGS_MODULE="tagsite.settings")
        django.setup()

    def wait_until_ready(self):
        wait_for(
            lambda: all(httpx.get(f"{self.url}/readyz", trust_env=False).json().values()),
            f"the site; see {self.log}",
            seconds=300,
        )

    def tree(self, word=""):
        """Return this site's own processes, or those with a word on their command line."""
        found = []
        for started in list(self.processes.values()):
            if started.poll() is None:
                with suppress(psutil.Error):
                    root = psutil.Process(started.pid)
                    found += [root, *root.children(recursive=True)]
        return [each for each in found if not word or word in _command_line(each)]

    def kill(self, processes):
        for process in processes:
            with suppress(psutil.NoSuchProcess):
                process.kill()

    def _keep_running(self):
        while not self._stopping.wait(0.3):
            self._start_missing()

    def _start_missing(self):
        for name, command in self.commands.items():
            if name in self.processes and self.processes[name].poll() is None:
                continue
            local = {"0.0.0.0": "127.0.0.1", "8000": str(self.port)}
            home = self.home if self.shares_disk else self.home / name
            with self.log.open("a") as log:
                self.processes[name] = subprocess.Popen(
                    [sys.executable, "-m", "tagsite", *(local.get(part, part) for part in command)],
                    env=self.environment | {"TAGSITE_HOME": os.fspath(home)},
                    stdin=subprocess.DEVNULL, stdout=log, stderr=log,
                )  # fmt: skip


def _command_line(process):
    try:
        return process.cmdline()
    except psutil.Error:
        return []
