"""The time that occasional work takes, by command and through a server, small and large."""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import astuple, dataclass
from pathlib import Path

import httpx
from rich.console import Console
from rich.table import Table

from benchmarks import chores_inputs as inputs
from tests.support.site import Site

COMMAND, REST, PAGE = "command", "REST", "page"
POLL_SECONDS = 0.05


@dataclass(frozen=True)
class Size:
    files: int  # pictures to import, export and back up
    photos: int  # rows without files, to edit
    terms: int
    cases: int


SMALL, LARGE = Size(20, 1_000, 200, 50), Size(2_000, 100_000, 20_000, 10_000)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.chores", description=__doc__)
    parser.add_argument("--scale", type=float, default=1, help="of the large size")
    scale = parser.parse_args().scale
    large = Size(*(round(number * scale) for number in astuple(LARGE)))
    seconds: dict[tuple[str, str], list[float]] = defaultdict(list)
    with tempfile.TemporaryDirectory(prefix="tagsite-bench-") as scratch:
        # Not counted: kernels are compiled once on a machine.
        Chores(SMALL, Path(scratch, "warming"), defaultdict(list)).by_command()
        for name, size in (("small", SMALL), ("large", large)):
            chores = Chores(size, Path(scratch, name), seconds)
            chores.by_server(chores.by_command())
            chores.on_many_rows()
    table = Table("seconds", "by", "small", "large", box=None)
    for chore, times in seconds.items():
        table.add_row(*chore, *(f"{each:.2f}" for each in times))
    Console().print(table)
    for name, size in (("small", SMALL), ("large", large)):
        print(f"{name}: " + ", ".join(f"{count:,} {what}" for what, count in vars(size).items()))


class Chores:
    """A command's time includes its start. A server's lasts until the work is reported done."""

    def __init__(self, size: Size, scratch: Path, seconds: dict) -> None:
        self.size, self.scratch, self.seconds = size, scratch, seconds
        self.pictures, self.ontology = scratch / "pictures", scratch / "terms.obo"
        self.cases = scratch / "cases.csv"
        inputs.write_pictures(self.pictures, size.files)
        self.ontology.write_bytes(inputs.ontology(size.terms))
        self.cases.write_bytes(inputs.case_table(size.cases, size.terms))

    def by_command(self) -> Site:
        """Return the site that the backup was restored into."""
        site, backup = Site(self.scratch / "site"), self.scratch / "backup.zip"
        site.command("user", "add", "admin", "--admin")
        for chore, *arguments in [
            ("--help", "--help"),
            ("import", "import", self.pictures),
            ("import the same again", "import", self.pictures),
            ("export", "export", self.scratch / "out"),
            ("ontology import", "ontology", "import", self.ontology, "--name", "x"),
            ("case import", "cases", "import", self.cases, "--base", "x", "--ontology", "x"),
            ("learn everything, with the net", "rebuild"),
            ("backup", "backup", backup),
            ("verify", "verify"),
        ]:
            with self._timed(chore, COMMAND):
                site.command(*arguments)
        restored = Site(self.scratch / "restored")
        with self._timed("restore", COMMAND):
            restored.command("restore", backup)
        return restored

    def by_server(self, site: Site) -> None:
        password = site.command("user", "password", "admin").stdout.split()[-1]
        with site:
            _wait_for_workers(site)
            site.wait_until_idle()
            self._read_from(site, password)
            self._send_to(site)

    def on_many_rows(self) -> None:
        # The photos have no files, and the concept learner would warn of each.
        site = Site(self.scratch / "rows", TAGSITE_LOG_LEVEL="error")
        fill = [sys.executable, "-m", "benchmarks.latency_site", "fill", str(self.size.photos)]
        most_used = json.loads(subprocess.check_output(fill, env=site.environment))["tags"][-1]
        with self._timed("bulk edit: tag all", COMMAND):
            site.command("bulk", "", "--add", "first", "--yes")
        with self._timed("undo that", COMMAND):
            site.command("undo", "1")
        with self._timed("merge the most used tag", COMMAND):
            site.command("tags", "merge", most_used, "merged")
        with site:
            api = site.api
            _wait_for_workers(site)
            with self._timed("bulk edit: tag all", REST):
                selection = _ask(api.post("selections/", json={"q": ""}))["id"]
                body = {"selection": selection, "add_tags": ["second"]}
                edit = _ask(api.post("bulk-edits/", json=body))["id"]
                _wait(api, f"bulk-edits/{edit}/", state="done")
            with self._timed("undo that", REST):
                _ask(api.post(f"bulk-edits/{edit}/undo/"))
                _wait(api, f"bulk-edits/{edit}/", state="undone")
            with self._timed("merge the most used tag", REST):
                edit = _ask(api.post("tags/merge/", json={"names": ["merged"], "into": "again"}))
                _wait(api, f"bulk-edits/{edit['id']}/", state="done")

    def _read_from(self, site: Site, password: str) -> None:
        with httpx.Client(base_url=site.url, timeout=180, trust_env=False) as browser:
            csrf = browser.get("/sign-in/").cookies["csrftoken"]
            form = {"username": "admin", "password": password, "csrfmiddlewaretoken": csrf}
            browser.post("/sign-in/", data=form)
            for chore, by, client, address in [
                ("the concept net", REST, site.api, "concepts/net/"),
                ("the concept net", PAGE, browser, "/concepts/"),
                ("the concept net as GraphML", REST, site.api, "concepts/net/graphml/"),
                ("export", REST, site.api, "download/"),
            ]:
                with self._timed(chore, by):
                    client.get(address).raise_for_status()

    def _send_to(self, site: Site) -> None:
        api = site.api
        with self.ontology.open("rb") as file, self._timed("ontology import", REST):
            upload = _ask(api.post("ontologies/", data={"slug": "y"}, files={"file": file}))
            _wait(api, f"ontology-uploads/{upload['id']}/", stage="loaded")
        _ask(api.post("casebases/", json={"slug": "y", "title": "Y", "ontology": "y"}))
        with self.cases.open("rb") as file, self._timed("case import", REST):
            _ask(api.post("casebases/y/import/", files={"file": file}))
        site.wait_until_idle()
        # Another member's, since the admin has these pictures already.
        site.command("user", "add", "member")
        archive = Path(shutil.make_archive(str(self.pictures), "zip", self.pictures))
        with (
            site.client_for("member") as api,
            archive.open("rb") as file,
            self._timed("import", REST),
        ):
            started = _ask(api.post("imports/", files={"file": file}))
            _wait(api, f"imports/{started['id']}/", state="done")

    @contextmanager
    def _timed(self, chore: str, by: str) -> Iterator[None]:
        start = time.perf_counter()
        yield
        self.seconds[chore, by].append(time.perf_counter() - start)
        print(f"{chore}, by {by}: {self.seconds[chore, by][-1]:.2f} s", file=sys.stderr)


def _ask(response: httpx.Response) -> dict:
    assert response.is_success, response.text
    return response.json()


def _wait_for_workers(site: Site) -> None:
    """They start after the web server. Upkeep is the first job of the one that does the chores."""
    while not any(
        (job["task"], job["status"]) == ("jobs.tidy", "done")
        for job in _ask(site.api.get("jobs/", params={"limit": 500}))["results"]
    ):
        time.sleep(0.5)


def _wait(api: httpx.Client, address: str, **wanted: str) -> None:
    start = time.monotonic()
    while not wanted.items() <= (answer := _ask(api.get(address))).items():
        waited = time.monotonic() - start
        assert waited < 600, answer
        # Less often as time passes, since asking takes from the cores that do the work.
        time.sleep(max(POLL_SECONDS, waited / 50))


if __name__ == "__main__":
    main()
