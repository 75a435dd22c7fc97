import io
import zipfile

import pytest
from django.core.management import CommandError, call_command

from apps.folders.listing import stamp_of
from apps.jobs.scheduler import run_until_idle
from apps.photos.models import LinkedFile
from tests.support.folders import keyworded


@pytest.fixture(autouse=True)
def _roots(settings, library):
    settings.FOLDER_ROOTS = [str(library.root.parent)]


def command(*arguments):
    output = io.StringIO()
    call_command(*map(str, arguments), stdout=output)
    return output.getvalue()


def test_an_admin_links_scans_and_unlinks_through_rest(library, admin):
    library.put("a.jpg", keyworded("heron")), library.put("bad.jpg", b"nonsense")
    made = admin.post("linked-folders/", path=str(library.root), owner="owner")
    assert (made.status_code, made.json()["state"]) == (202, "scanning")
    here = f"linked-folders/{made.json()['id']}/"
    run_until_idle()
    library.put("b.jpg")
    admin.post(f"{here}scan/")
    run_until_idle()
    folder = admin.get(here).json()
    assert (folder["state"], folder["photos"], folder["failed"]) == ("ready", 2, 1)
    assert [file["name"] for file in admin.get(f"{here}problems/").json()["results"]] == ["bad.jpg"]
    admin.delete(here)
    run_until_idle()
    assert (admin.get("linked-folders/").json()["count"], library.photos()) == (0, {})


def test_only_folders_within_the_roots_can_be_linked_from_the_site(library, admin, tmp_path):
    library.put("a.jpg")
    (tmp_path / "nas2").mkdir()
    (tmp_path / "nas2" / "a.jpg").write_bytes(keyworded())
    (tmp_path / "nas" / "way out").symlink_to(tmp_path / "nas2")
    for path in ("nas2", "nas/../nas2", "nas/way out", "nowhere"):
        refused = admin.post("linked-folders/", path=f"{tmp_path}/{path}")
        assert (refused.status_code, "within" in refused.json()["detail"]) == (400, True)


def test_an_admin_learns_nothing_of_a_private_folders_photos(library, admin):
    library.put("secret.jpg"), library.put("secret bad.jpg", b"nonsense")
    (library.root / "secret link").symlink_to("secret.jpg")
    with pytest.raises(CommandError):
        library.link("--private")
    [folder] = admin.get("linked-folders/").json()["results"]
    assert (folder["photos"], folder["failed"], folder["notes"]) == (0, 0, [])
    assert "secret" not in admin.pages.get(f"/linked-folders/{folder['id']}/problems/").text


@pytest.mark.django_db(transaction=True)
def test_a_backup_says_that_it_lacks_the_files_and_an_export_has_them(library, tmp_path):
    data = library.put("a.jpg").read_bytes()
    library.link()
    run_until_idle()
    assert "does not hold the 1 linked files" in command("backup", tmp_path / "backup.zip")
    names = zipfile.ZipFile(tmp_path / "backup.zip").namelist()
    assert [name for name in names if "originals" in name] == []
    command("export", tmp_path / "export")
    assert [path.read_bytes() for path in (tmp_path / "export").rglob("*.jpg")] == [data]


def test_verify_tells_damage_from_an_edit_and_from_a_missing_file(library):
    edited, rotten, gone = (library.put(f"{name}.jpg") for name in ("edited", "rotten", "gone"))
    library.link()
    run_until_idle()
    edited.write_bytes(keyworded("new"))
    gone.unlink()
    assert f"missing: {gone} (linked)" in command("verify")
    rotten.write_bytes(keyworded())
    LinkedFile.objects.filter(path=b"rotten.jpg").update(own_stamp=stamp_of(rotten.stat()))
    with pytest.raises(CommandError, match="not whole"):
        command("verify")
