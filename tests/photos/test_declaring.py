"""The manual's example of a new field, tried on a copy of the code."""

import re
import shutil
from pathlib import Path

import pytest

from tests.support.files import picture
from tests.support.site import Site

ROOT = Path(__file__).parents[2]
LAST_DETAIL_ENDS = "\n    # Lists of levels"
ASKING = """
import json
from django.test import Client
from apps.accounts.services import first_admin
client = Client(headers={"Host": "localhost"})
client.force_login(first_admin(), "django.contrib.auth.backends.ModelBackend")
found = client.get("/api/v1/search/?q=credit:archive").json()
(photo,) = found["results"]
pages = ["/", *(f"/photos/{photo['id']}/{page}" for page in ("", "edit/", "history/"))]
shown = ["City Archive" in client.get(page).text for page in pages]
print(photo["credit"], found["facets"]["credits"], shown)
"""


@pytest.mark.own_servers
def test_one_declaration_and_a_migration_add_a_field_everywhere(tmp_path):
    code, folder = tmp_path / "code", tmp_path / "photos"
    for name in ("apps", "tagsite", "templates", "static"):
        shutil.copytree(ROOT / name, code / name)
    example = re.search(r"(?m)^    credit = .*\n", (ROOT / "docs/architecture.md").read_text())[0]
    models = code / "apps/photos/models/photos.py"
    models.write_text(models.read_text().replace(LAST_DETAIL_ENDS, example + LAST_DETAIL_ENDS))
    folder.mkdir()
    for name in "ab":
        (folder / f"{name}.jpg").write_bytes(picture())
    (folder / "manifest.csv").write_text(
        "file,tags,credit\na.jpg,x,City Archive\nb.jpg,x,Press Office\n"
    )

    site = Site(tmp_path / "home", PYTHONPATH=str(code), PYTHONSAFEPATH="1")
    site.command("makemigrations", "photos")
    site.command("import", folder)
    facet = {"name": "City Archive", "count": 1, "query": 'credit:"City Archive"'}
    printed = site.command("shell", "-v", "0", "-c", ASKING).stdout
    assert printed.strip() == f"City Archive {[facet]} {[True] * 4}"
    site.command("export", tmp_path / "out")
    assert "Press Office" in (tmp_path / "out/manifest.csv").read_text()
    assert "Press Office" in "".join(map(Path.read_text, (tmp_path / "out").rglob("*.xmp")))
