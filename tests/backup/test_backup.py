import io
import json
import zipfile

import pytest
from django.apps import apps
from django.core.files.storage import default_storage
from django.core.management import CommandError, call_command
from django.db import connection
from filelock import FileLock

from apps.backup import backup, rows
from apps.files.storage import site_storage
from apps.jobs import scheduler
from apps.photos.models import Photo
from apps.photos.renditions import original_path
from tests.support.counts import store_counts

pytestmark = pytest.mark.django_db(transaction=True)


def run(*arguments):
    call_command(*map(str, arguments), stdout=io.StringIO())


def everything():
    tables = {
        model._meta.label: sorted(map(repr, model._base_manager.values_list()))
        for model in rows.models_of(apps)
        if model._meta.app_label not in backup.LEFT_OUT_APPS
    }
    files = {}
    for found in site_storage().walk():
        with default_storage.open(found.name) as file:
            files[found.name] = file.read()
    return tables, files


def lose_all_files():
    for found in list(site_storage().walk()):
        default_storage.delete(found.name)


def purge(person, photo):
    person.delete(f"photos/{photo}/")
    assert person.delete(f"trash/{photo}/").status_code == 204


@pytest.fixture
def file(tmp_path):
    return tmp_path / "site.zip"


def test_every_row_and_file_comes_back_as_it_was(owner, other, seeing, file):
    owner.upload("café", "塔", title='A "title"\\', visibility="private")
    other.delete(f"photos/{other.upload('dog')}/")
    store_counts("wikipedia", total=10**12, counts={"dog": 5})
    scheduler.run_until_idle()
    # A restore adds what every site has, which the tests before this one have flushed away.
    call_command("migrate", verbosity=0)
    before = everything()
    run("backup", file)

    owner.upload("later")
    lose_all_files()
    run("restore", file, "--overwrite")
    assert everything() == before
    assert file.stat().st_mode & 0o077 == 0
    run("verify")


def test_the_id_of_a_deleted_photo_is_not_given_out_again(owner, file):
    purge(owner, gone := owner.upload("cat"))
    run("backup", file)
    run("restore", file, "--overwrite")
    assert owner.upload("dog") > gone


def test_writes_during_a_backup_leave_it_consistent(owner, file, monkeypatch):
    early, copy_files, late = owner.upload("early"), backup._copy_files, []

    def while_copying(*arguments):
        if len(late) == 1:
            # In the rows that were just read, and gone before its file is copied.
            purge(owner, late[0])
        copy_files(*arguments)
        if not late:
            purge(owner, early)
        if len(late) < 2:
            late.append(owner.upload("late"))

    monkeypatch.setattr(backup, "_copy_files", while_copying)
    run("backup", file)
    lose_all_files()
    run("restore", file, "--overwrite")
    assert list(Photo.objects.values_list("pk", flat=True)) == late[1:]
    report = io.StringIO()
    call_command("verify", stdout=report)
    assert "0 missing or damaged, 0 orphaned" in report.getvalue()


def test_a_site_is_never_overwritten_unasked_or_while_it_runs(owner, file, settings):
    run("backup", file)
    owner.upload("cat")
    with pytest.raises(CommandError, match="--overwrite"):
        run("restore", file)
    with FileLock(settings.HOME / "serve.lock"), pytest.raises(CommandError, match="is running"):
        run("restore", file, "--overwrite")
    assert Photo.objects.count() == 1


def with_manifest(data, change):
    changed = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(changed, "w") as new:
        for name in old.namelist():
            content = old.read(name)
            if name == backup.MANIFEST:
                content = json.dumps(json.loads(content) | change)
            new.writestr(name, content)
    return changed.getvalue()


@pytest.mark.parametrize(
    ("harm", "message"),
    [
        (lambda data: data[: len(data) // 2], "damaged"),
        (lambda data: data[:300] + bytes([data[300] ^ 1]) + data[301:], "damaged"),
        (lambda data: with_manifest(data, {"migrations": [["photos", "0999_x"]]}), "newer release"),
    ],
)
def test_a_bad_backup_changes_nothing(owner, file, harm, message):
    owner.upload("cat")
    run("backup", file)
    file.write_bytes(harm(file.read_bytes()))
    owner.upload("dog")
    before = everything()
    with pytest.raises(CommandError, match=message):
        run("restore", file, "--overwrite")
    assert everything() == before


def test_a_restore_that_fails_half_way_leaves_the_site_as_it_was(owner, file, monkeypatch):
    run("backup", file)
    owner.upload("cat")
    before = everything()
    monkeypatch.setattr(rows, "_set_last_id", lambda *arguments: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        run("restore", file, "--overwrite")
    assert everything() == before


def test_a_backup_from_before_a_migration_is_brought_up_to_date(owner, file):
    photo = owner.upload("cat")
    run("backup", file)
    with zipfile.ZipFile(file) as archive:
        manifest = json.loads(archive.read(backup.MANIFEST))
    older = {
        "migrations": [each for each in manifest["migrations"] if each[0] != "admin"]
        + [["admin", "0001_initial"]]
    }
    file.write_bytes(with_manifest(file.read_bytes(), older))
    run("restore", file, "--overwrite")
    assert owner.get(f"photos/{photo}/").json()["tags"] == ["cat"]
    with connection.cursor() as cursor:
        cursor.execute("SELECT name FROM django_migrations WHERE app = 'admin'")
        assert len(cursor.fetchall()) > 1


def test_a_backup_replaces_only_a_backup_and_tells_of_lost_files(owner, file):
    file.write_text("my thesis")
    with pytest.raises(CommandError, match="not a backup"):
        run("backup", file)
    assert file.read_text() == "my thesis"

    file.unlink()
    default_storage.delete(original_path(Photo.objects.get(pk=owner.upload()).main_file.sha256))
    with pytest.raises(CommandError, match="lost 1 of its files"):
        run("backup", file)
    assert backup.is_backup(file)


def test_a_damaged_original_harms_neither_a_good_backup_nor_a_mended_site(owner, file):
    name = original_path(Photo.objects.get(pk=owner.upload()).main_file.sha256)
    run("backup", file)
    good = file.read_bytes()
    default_storage.save(name, io.BytesIO(b"rot"))
    with pytest.raises(CommandError, match="lost 1 of its files"):
        run("backup", file)
    assert file.read_bytes() == good

    run("restore", file, "--overwrite")
    run("restore", file.with_name("site-incomplete.zip"), "--overwrite")
    run("verify")


def test_an_empty_site_is_not_backed_up(file):
    with pytest.raises(CommandError, match="is empty, so no backup was written"):
        run("backup", file)
    assert not file.exists()


def test_an_older_backup_of_an_empty_site_does_not_empty_a_full_one(file, monkeypatch, request):
    with monkeypatch.context() as patch:
        patch.setattr(backup, "is_site_in_use", lambda: True)
        run("backup", file)
    request.getfixturevalue("owner").upload()
    with pytest.raises(CommandError, match="backup of an empty site"):
        run("restore", file, "--overwrite")
    assert Photo.objects.count() == 1
