"""The manual covers every setting and command, and its examples work."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from django.core.management import get_commands

from apps.counts.providers import PROVIDERS
from tagsite.cli import USAGE
from tests.support.files import picture

ROOT = Path(__file__).resolve().parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def test_the_documented_settings_are_the_ones_that_are_read():
    source = "".join(file.read_text() for file in (ROOT / "tagsite").rglob("*.py"))
    documented = set(re.findall(r"`(TAGSITE_\w+)`", (ROOT / "docs/settings.md").read_text()))
    read = set(re.findall(r'"(TAGSITE_\w+)"', source))
    for name, provider in PROVIDERS.items():
        read.add(f"TAGSITE_{name.upper()}_URL")
        if provider.has_pictures:
            read.add(f"TAGSITE_{name.upper()}_PICTURES")
    assert read == documented


def test_every_command_is_in_the_usage_and_the_manual():
    manual = "".join(page.read_text() for page in PAGES)
    for name in (name for name, app in get_commands().items() if app.startswith("apps.")):
        assert f"\n  {name} " in USAGE
        assert f"tagsite {name}" in manual


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text()):
        assert (page.parent / target).exists(), target


@pytest.mark.skipif(not (shutil.which("jq") and shutil.which("curl")), reason="needs curl and jq")
def test_the_rest_examples_print_what_they_say(site, tmp_path):
    script = "".join(re.findall(r"```sh\n(.*?)```", (ROOT / "docs/rest.md").read_text(), re.DOTALL))
    (tmp_path / "photo.jpg").write_bytes(picture())
    token = site.api.headers["Authorization"].split()[1]
    done = subprocess.run(
        ["bash", "-eo", "pipefail", "-c", script],
        env=os.environ | {"SITE": site.url, "TOKEN": token, "no_proxy": "*"},
        cwd=tmp_path, capture_output=True, text=True, timeout=240,
    )  # fmt: skip
    assert done.stdout.splitlines() == re.findall(r"^# (.*)", script, re.MULTILINE), done.stderr
