"""The container files, and their commands run as plain processes."""

import json
import os
import shutil
import subprocess

import httpx
import pytest

from apps.jobs.registry import Queue
from tests.support.deployment import COMPOSE_FILE, Deployment, compose_commands
from tests.support.files import picture
from tests.support.site import Site

pytestmark = pytest.mark.own_servers


def test_compose_accepts_the_file_only_with_the_operators_secrets(tmp_path):
    program = shutil.which("docker-compose")
    if program is None:
        pytest.skip("docker-compose is not on PATH")
    shutil.copy(COMPOSE_FILE, tmp_path)

    def check(secrets):
        (tmp_path / ".env").write_text(secrets)
        return subprocess.run(
            [program, "config"], cwd=tmp_path, env={"PATH": os.environ["PATH"]},
            capture_output=True, text=True,
        )  # fmt: skip

    assert "TAGSITE_SECRET_KEY" in check("POSTGRES_PASSWORD=one\n").stderr
    assert "POSTGRES_PASSWORD" in check("TAGSITE_SECRET_KEY=two\n").stderr
    checked = check("POSTGRES_PASSWORD=one\nTAGSITE_SECRET_KEY=two\n")
    assert (checked.returncode, checked.stderr) == (0, "")


def test_every_queue_has_a_container():
    workers = [command for command in compose_commands().values() if command[0] == "worker"]
    assert sorted(queue for command in workers for queue in command[2:]) == sorted(Queue)


@pytest.mark.parametrize(
    ("chosen", "is_clean"),
    [
        ({}, True),
        ({"TAGSITE_HOSTS": "photos.example.org", "TAGSITE_HTTPS": "true"}, True),
        ({"TAGSITE_HOSTS": "photos.example.org"}, False),
    ],
)
def test_the_deployment_check_warns_only_of_a_network_without_https(tmp_path, chosen, is_clean):
    done = Site(tmp_path, **chosen).command(
        "check", "--deploy", "--fail-level=WARNING", check=False
    )
    assert (done.returncode == 0) == is_clean, done.stderr


def test_a_site_grows_from_sqlite_into_machines_that_share_no_disk(
    tmp_path, postgres, broker, buckets
):
    first, second, backup = picture(), picture(), tmp_path / "site.zip"
    with Deployment(tmp_path / "small") as small:
        photo = small.api.post("photos/", files={"file": first}, data={"tags": ["café", "cat"]})
        small.wait_until_idle()
        small.command("backup", backup)
    settings = {"TAGSITE_DATABASE_URL": postgres.new_database(), "TAGSITE_BROKER_URL": broker.url}
    settings |= buckets.new_bucket() | {"TAGSITE_LOG_FORMAT": "json", "TAGSITE_LOG_LEVEL": "info"}
    large = Deployment(tmp_path / "large", shares_disk=False, **settings)
    large.command("restore", backup)

    large.api = large.client_with(small.api.headers["Authorization"].split()[1])
    with large:
        assert large.api.get(f"photos/{photo.json()['id']}/original/").content == first
        added = large.api.post("photos/", files={"file": second}, data={"tags": ["cat"]}).json()
        large.wait_until_idle()
        assert large.api.get(added["thumbnail"]).headers["Content-Type"] == "image/jpeg"
        assert large.api.get("search/", params={"q": "cat"}).json()["count"] == 2
        assert "0 missing or damaged" in large.command("verify").stdout
        assert "is running" in large.command("restore", backup, "--overwrite", check=False).stderr
        assert large.command("ready").stdout == "Ready.\n"
        large.command("backup", backup)
    assert not list(large.home.glob("**/files"))
    lines = large.log.read_text().splitlines()
    records = [json.loads(line) for line in lines if line.startswith("{")]
    assert {"api:photo-list", "search.rebuild_index"} <= {
        each.get("route", each.get("task")) for each in records
    }

    back = Site(tmp_path / "back")
    back.command("restore", backup)
    assert "0 missing or damaged" in back.command("verify").stdout


def test_behind_a_proxy_everything_but_the_probes_needs_https(tmp_path):
    name = "photos.example.org"
    with Deployment(tmp_path / "site", TAGSITE_HOSTS=name, TAGSITE_HTTPS="true") as site:
        password = site.command("user", "password", "admin").stdout.split()[-1]
        with httpx.Client(base_url=site.url, headers={"Host": name}, trust_env=False) as proxy:
            assert proxy.get("/sign-in/").headers["Location"] == f"https://{name}/sign-in/"
            proxy.headers.update({"X-Forwarded-Proto": "https", "Origin": f"https://{name}"})
            page = proxy.get("/sign-in/")
            token = page.cookies["csrftoken"]
            signed_in = proxy.post(
                "/sign-in/",
                data={"username": "admin", "password": password, "csrfmiddlewaretoken": token},
                headers={"Cookie": f"csrftoken={token}"},
            )
    assert "max-age" in page.headers["Strict-Transport-Security"]
    assert signed_in.status_code == 302
    assert all("Secure" in cookie for cookie in signed_in.headers.get_list("Set-Cookie"))
