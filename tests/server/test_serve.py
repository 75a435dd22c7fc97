from pathlib import Path

import httpx
import pytest

from tests.support.site import Site


def processes_using(home):
    def uses_home(process):
        try:
            return f"TAGSITE_HOME={home}\0".encode() in (process / "environ").read_bytes()
        except OSError:
            return False

    return [process for process in Path("/proc").glob("[0-9]*") if uses_home(process)]


@pytest.mark.skipif(not Path("/proc/self").exists(), reason="needs /proc to list processes")
def test_a_site_filled_offline_starts_learns_and_stops_whole(tmp_path):
    def search(q):
        return site.api.get("search/", params={"q": q}).json()

    site = Site(tmp_path)
    assert "Added 100 photos" in site.command("demo").stdout
    with site:
        assert site.url.startswith("http://127.0.0.1:")
        assert "shown only this once" in site.greeting
        site.wait_until_idle()
        assert (
            site.api.get("relatedness/", params={"a": "nasa", "b": "space"}).json()["score"] > 0.5
        )
        whys = {each["title"]: each["why"] for each in search("space")["results"]}
        assert "~ space" in whys["Falcon 9 on the pad"]
        assert search('"tagsite demo"')["count"] == 100
        assert len(site.api.get("concepts/net/").json()["nodes"]) > 25
        assert "URLconf" not in httpx.get(f"{site.url}/nowhere/", trust_env=False).text
        assert "already running" in site.command("serve", check=False).stderr
        assert len(processes_using(tmp_path)) >= 5
    assert site.process.returncode == 0
    assert processes_using(tmp_path) == []
