"""What a release stored opens whole in every later one. `scripts.stored_site` makes these sites.

When this fails, add a migration or mend the code: a released version's folder never changes.
"""

import io
import json
import zipfile
from pathlib import Path

import pytest
from django.conf import global_settings
from django.core.management import call_command

from apps.accounts.selectors import member_named
from apps.jobs import scheduler
from apps.ontologies.builtin import ADDED_PARENTS
from apps.ontologies.models import BUILT_IN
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
    counts = stored.row_counts()
    assert not [label for label, count in record["rows"].items() if counts[label] < count]
    for name, answers in record["answers"].items():
        for address, then in answers.items():
            now = stored.answer_of(people[name].get(address))
            if address == f"ontologies/{BUILT_IN}/changes/":
                now = without_upgrades(now)
            assert only_fields_of(then, now) == then, address
    check_that_it_still_works(people["owner"], people["editor"], record["ids"])


def upgraded_home(version, scratch):
    """Open a data folder with the real command, and return a backup of what that finds."""
    with zipfile.ZipFile(version / "home.zip") as archive:
        archive.extractall(scratch / "home")
    site = Site(scratch / "home", TAGSITE_DATABASE_URL="", TAGSITE_BROKER_URL="")
    site.command("backup", scratch / "upgraded.zip")
    return scratch / "upgraded.zip"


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
