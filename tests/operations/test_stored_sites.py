"""What a release stored opens whole in every later one. `scripts.stored_site` makes these sites.

When this fails, add a migration or mend the code: a released version's folder never changes.
"""

import io
import json
import sqlite3
import subprocess
import sys
import zipfile
from contextlib import closing
from pathlib import Path

import pytest
from django.conf import global_settings
from django.core.management import call_command

from apps.accounts.selectors import member_named
from apps.imports.models import KnownFile
from apps.jobs import scheduler
from apps.ontologies.builtin import ADDED_PARENTS
from apps.ontologies.models import BUILT_IN
from apps.photos import changes
from apps.photos.models import Photo, Verdict
from tests.operations import stored
from tests.support.people import Person
from tests.support.site import Site

VERSIONS = sorted((Path(__file__).parent / "stored_sites").iterdir())

pytestmark = pytest.mark.django_db(transaction=True)


def test_the_migrations_describe_the_models():
    call_command("makemigrations", "--check", "--dry-run", stdout=io.StringIO())


@pytest.mark.parametrize("form", ["home", "backup"])
@pytest.mark.parametrize("version", VERSIONS, ids=lambda version: version.name)
def test_a_stored_site_opens_whole(version, form, settings, tmp_path):
    settings.PASSWORD_HASHERS = global_settings.PASSWORD_HASHERS
    backup = version / "backup.zip" if form == "backup" else upgraded_home(version, tmp_path)
    call_command("restore", backup, "--overwrite", stdout=io.StringIO())
    call_command("verify", stdout=io.StringIO())
    record = json.loads((version / "answers.json").read_text())
    people = {name: with_stored_token(name) for name in record["answers"]}

    assert member_named("owner").check_password(stored.PASSWORD)
    counts = stored.row_counts() | rows_that_moved()
    assert not [label for label, count in record["rows"].items() if counts[label] < count]
    for name, answers in record["answers"].items():
        for address, then in answers.items():
            now = stored.answer_of(people[name].get(address))
            if address == f"ontologies/{BUILT_IN}/changes/":
                now = without_upgrades(now)
            assert only_fields_of(then, now) == then, address
    check_that_it_still_works(people["owner"], people["editor"], record["ids"])


DYING = """
import os, sys
from django.db.migrations.recorder import MigrationRecorder
from tagsite.cli import main
record = MigrationRecorder.record_applied
MigrationRecorder.record_applied = lambda self, app, name: (
    os._exit(9) if app == "{app}" else record(self, app, name)
)
sys.argv = ["tagsite", "verify"]
main()
"""


@pytest.mark.parametrize("app", ["photos", "curation", "vision"])
def test_an_upgrade_that_is_killed_can_be_run_again(app, tmp_path):
    site = stored_home(VERSIONS[0], tmp_path)
    database = site.home / "tagsite.sqlite3"
    with closing(sqlite3.connect(database)) as db, db:
        db.execute("UPDATE sqlite_sequence SET seq = 777 WHERE name = 'photos_photo'")
    dying = [sys.executable, "-c", DYING.format(app=app)]
    assert subprocess.run(dying, env=site.environment).returncode == 9

    assert "0 missing or damaged" in site.command("verify").stdout
    with closing(sqlite3.connect(database)) as db:
        assert db.execute("SELECT count(*) FROM photos_photofile").fetchone() == (17,)
        # A purged photo's id is never given out again.
        assert ("photos_photo", 777) in db.execute("SELECT * FROM sqlite_sequence").fetchall()


def stored_home(version, scratch):
    with zipfile.ZipFile(version / "home.zip") as archive:
        archive.extractall(scratch / "home")
    return Site(scratch / "home", TAGSITE_DATABASE_URL="", TAGSITE_BROKER_URL="")


def upgraded_home(version, scratch):
    """Open a data folder with the real command, and return a backup of what that finds."""
    stored_home(version, scratch).command("backup", scratch / "upgraded.zip")
    return scratch / "upgraded.zip"


def rows_that_moved():
    """Count what an earlier release kept in tables of their own."""
    return {
        "curation.KeptCopy": Photo.objects.filter(is_kept_copy=True).count(),
        "vision.Rejection": Verdict.objects.filter(is_right=False).count(),
        "concepts.KeptTag": Verdict.objects.filter(is_right=True).count(),
        "imports.Source": KnownFile.objects.count(),
        "photos.Change": changes.current_revision(),
    }


def with_stored_token(name):
    person = Person(None)
    person.api.credentials(HTTP_AUTHORIZATION=f"Token {stored.token_of(name)}")
    return person


def without_upgrades(changes):
    """A later release of the built-in ontology joins its history."""
    kept = [each for each in changes["results"] if each["subject"] not in ADDED_PARENTS]
    return changes | {"count": len(kept), "results": kept}


def only_fields_of(then, now):
    """Later releases may add fields."""
    if isinstance(then, dict) and isinstance(now, dict):
        return {name: only_fields_of(then[name], now[name]) for name in then if name in now}
    if isinstance(then, list) and isinstance(now, list) and len(then) == len(now):
        return list(map(only_fields_of, then, now))
    return now


def check_that_it_still_works(owner, editor, ids):
    """Use what the answers do not show: rules, journals, waiting files and learnt models."""
    scheduler.run_until_idle()
    assert owner.finds("tag:hushword") == [ids["private"]]
    assert editor.finds("tag:hushword") == []
    assert owner.finds("tag:feline") == owner.finds("tag:cat")
    tags = owner.post(f"photos/{ids['described']}/tags/", name="sea").json()["tags"]
    assert tags[-2:] == ["sea", "water"]

    assert owner.post(f"bulk-edits/{ids['edit']}/undo/").json()["restored"] == 1
    assert len(owner.finds("tag:imported")) == 1
    assert owner.post(f"imports/{ids['first_import']}/undo/").status_code == 200
    assert owner.finds("tag:imported") == []
    assert owner.post(f"trash/{ids['trashed']}/restore/").status_code == 204

    assert owner.post(f"ontology-uploads/{ids['release']}/accept/").status_code < 300
    scheduler.run_until_idle()
    assert "pooch" in owner.get("ontologies/animals/terms/A:3/").content.decode()
    assert owner.get("ontologies/animals/terms/", q="owl").json()["count"] == 1
    similar = owner.post("casebases/study/similar/", terms=["pleomorphic"]).json()
    assert similar["results"][0]["reference"] == "hushword1"
    assert (
        owner.post("casebases/study/similar/", terms=["calcification"]).json()["results"][0][
            "score"
        ]
        > 0
    )
