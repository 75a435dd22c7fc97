import hashlib
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import huggingface_hub
import pytest

from apps.vision.model import loading, source

pytestmark = pytest.mark.usefixtures("seeing")

COMMIT = "a" * 40


@pytest.fixture
def asked(tiny_model, monkeypatch):
    """The paths asked of a hub on loopback, which has the tiny model as `tests/tiny`."""
    paths = []

    class Hub(SimpleHTTPRequestHandler):
        def translate_path(self, path):
            paths.append(path)
            return str(tiny_model / path.removeprefix(f"/tests/tiny/resolve/{COMMIT}/").lstrip("/"))

        def end_headers(self):
            self.send_header("X-Repo-Commit", COMMIT)
            self.send_header("ETag", hashlib.sha1(self.path.encode()).hexdigest())
            super().end_headers()

    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        endpoint = f"http://127.0.0.1:{server.server_port}"
        download = partial(huggingface_hub.hf_hub_download, endpoint=endpoint)
        monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
        yield paths
        server.shutdown()


def test_a_model_is_downloaded_once_at_its_revision_with_progress(asked):
    reports = []
    encoder = loading.install(f"tests/tiny@{COMMIT}", lambda *report: reports.append(report))
    assert encoder.words(["red"]).shape == (1, encoder.dimensions)
    assert set(asked) == {f"/tests/tiny/resolve/{COMMIT}/{name}" for name in source.FILES}
    assert reports
    asked.clear()
    assert loading.install(f"tests/tiny@{COMMIT}").folder == encoder.folder
    assert not asked


def test_a_failed_download_says_what_to_set(asked):
    with pytest.raises(source.DownloadError, match="TAGSITE_VISION_MODEL"):
        loading.install("tests/unknown")
    assert loading.installed(source.model_key("tests/unknown")) is None
