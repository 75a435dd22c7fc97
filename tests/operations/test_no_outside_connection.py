"""The promise that nothing leaves a site, checked on the system calls of all its processes."""

import os
import re
import shutil

import pytest

from tests.support.dicom import dicom_bytes
from tests.support.media import video
from tests.support.site import Site
from tests.support.vision import coloured

pytestmark = pytest.mark.own_servers

ADDRESS = re.compile(r'inet_addr\("(.*?)"\)|inet_pton\(AF_INET6, "(.*?)"')


def test_a_site_at_work_connects_to_nothing_but_itself(tmp_path, tiny_model, monkeypatch):
    if not shutil.which("strace"):
        pytest.skip("strace is not on PATH")
    # The site has to switch these off by itself.
    for name in filter(re.compile("ORT_|HF_|DO_NOT_TRACK").match, list(os.environ)):
        monkeypatch.delenv(name)
    log, user = tmp_path / "calls", tmp_path / "user"
    site = Site(
        tmp_path / "site",
        TAGSITE_VISION_MODEL=str(tiny_model),
        TAGSITE_CACHE=str(tmp_path / "cache"),
        TAGSITE_DATABASE_URL="",
        TAGSITE_BROKER_URL="",
        HOME=str(user),
    )
    calls = "trace=bind,connect,sendto,sendmsg,sendmmsg"
    site.launcher = ["strace", "-D", "-f", "--seccomp-bpf", "-o", str(log), "-e", calls]
    with site:
        for data in (coloured("red"), coloured("blue"), video()):
            site.api.post("photos/", files={"file": data}, data={"tags": "a"}).raise_for_status()
        site.api.post("casebases/", json={"slug": "b"}).raise_for_status()
        case = site.api.post("casebases/b/cases/", json={"reference": "c", "terms": ["oval"]})
        images = f"casebases/b/cases/{case.json()['id']}/images/"
        site.api.post(images, files={"file": dicom_bytes()}).raise_for_status()
        site.wait_until_idle()
        assert site.api.get("search/", params={"q": "crimson"}).json()["count"] >= 1

    # Listening shows that the calls were traced. A look-up of a name would show as port 53.
    addresses = {"".join(found) for found in ADDRESS.findall(log.read_text())}
    assert addresses - {"::1"} == {"127.0.0.1"}
    assert "htons(53)" not in log.read_text()
    assert [path for path in user.rglob("*") if "onnx" in str(path).lower()] == []
