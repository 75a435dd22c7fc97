"""Zips through REST and the pages."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from playwright.sync_api import expect

from apps.imports import running, tasks
from apps.jobs import scheduler
from tests.support.browser import assert_accessible
from tests.support.files import picture
from tests.support.media import video, xmp, zipped


def send(person, files, **fields):
    upload = SimpleUploadedFile("trip.zip", zipped(files))
    response = person.api.post("/api/v1/imports/", {"file": upload, **fields})
    assert response.status_code == 202, response.content
    return f"imports/{response.json()['id']}/"


def test_an_uploaded_zip_is_imported_in_turns_reported_and_undone(owner, tmp_path, monkeypatch):
    monkeypatch.setattr(tasks, "TURN_SECONDS", 0)
    monkeypatch.setattr(tasks, "others_wait", lambda: True)
    scans, scan = [], tasks.scan
    monkeypatch.setattr(tasks, "scan", lambda *given: scans.append(given) or scan(*given))
    monkeypatch.setattr(running, "COMMIT_FILES", 1)
    manifest = SimpleUploadedFile("list.csv", b"file,tags\na.jpg,sea")
    files = {"a.jpg": picture(), "b.jpg": picture(), "bad.jpg": "junk"}
    record = send(owner, files, tags=["trip"], visibility="public", manifest=manifest)
    assert owner.post(f"{record}undo/").status_code == 409
    scheduler.run_until_idle()
    report = owner.get(record).json()
    assert (report["state"], report["files_done"], report["files_total"]) == ("done", 3, 3)
    assert report["counts"] == {"added": 2, "updated": 0, "known": 0, "skipped": 0, "failed": 1}
    [failure] = owner.get(f"{record}files/", outcome="failed").json()["results"]
    assert (failure["name"], len(scans)) == ("trip.zip/bad.jpg", 1)
    photos = owner.get("photos/").json()["results"]
    assert [(photo["tags"], photo["visibility"]) for photo in photos] == [
        (["trip"], "public"),
        (["sea", "trip"], "public"),
    ]
    assert list((tmp_path / "site-files/imports").iterdir()) == []
    assert owner.post(f"{record}undo/").json()["state"] == "undone"
    assert owner.finds() == []


def test_only_its_owner_learns_of_an_import(owner, admin):
    record = send(owner, {"secret.jpg": picture()})
    scheduler.run_until_idle()
    assert admin.get("imports/").json()["count"] == 0
    answers = [admin.get(record), admin.get(f"{record}files/"), admin.pages.get(f"/{record}")]
    answers += [admin.post(f"{record}undo/"), admin.post(f"{record}share/")]
    assert {answer.status_code for answer in answers} == {404}


def test_an_uploaded_export_cannot_add_photos_to_another_member(owner, other):
    table = "file,tags,visibility,keyword_paths,owner\na.jpg,,shared,,other"
    send(owner, {"a.jpg": picture(), "manifest.csv": table})
    scheduler.run_until_idle()
    assert other.get("photos/").json()["results"][0]["owner"] == "owner"


def test_an_unreadable_manifest_stops_the_import_with_its_cause(owner):
    record = send(owner, {"a.jpg": picture(), "manifest.csv": 'file,tags\na.jpg,"open'})
    scheduler.run_until_idle()
    assert "never closed" in owner.pages.get(f"/{record}").text
    assert owner.get(record).json()["state"] == "stopped"
    owner.post(f"{record}undo/")
    assert owner.get("status/").json()["jobs_failed"] == 0


@pytest.mark.parametrize("path", ["/imports/", "/api/v1/imports/"])
def test_an_upload_over_the_limit_is_refused_unread(owner, settings, path):
    settings.MAX_ARCHIVE_BYTES = 2**20
    response = owner.pages.post(path, {"file": SimpleUploadedFile("a.zip", bytes(3 * 2**20))})
    assert (response.status_code, "limit of 1 MB" in response.text) == (413, True)


def chosen(files):
    return [{"name": name, "mimeType": "", "buffer": data} for name, data in files.items()]


def test_a_takeout_is_imported_and_shared_in_the_browser(page):
    name, said = "Takeout/Google Photos/Rome/a.jpg", '{"photoTakenTime": {"timestamp": "1"}}'
    takeout = zipped({name: picture(), f"{name}.json": said})
    page.goto("/imports/")
    assert_accessible(page)
    page.locator("[name=file]").set_input_files(chosen({"takeout.zip": takeout}))
    page.get_by_role("button", name="Import", exact=True).click()
    page.on("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Share with all members").click()
    expect(page.get_by_text("Shared with all members: 1.")).to_be_visible()
    assert_accessible(page)


def test_a_video_is_uploaded_with_its_sidecar_and_seeks_in_the_browser(page):
    files = {
        "clip.webm": video("webm", "libvpx-vp9", "libopus"),
        "clip.xmp": xmp(dc_title=["Waves"]),
    }
    page.goto("/upload/")
    page.locator("#upload [name=file]").set_input_files(chosen(files))
    page.get_by_role("button", name="Upload", exact=True).click()
    page.get_by_role("link", name="clip.webm").click()
    expect(page.get_by_role("heading", name="Waves")).to_be_visible()
    seek = """video => new Promise((resolve) => {
        video.onseeked = () => resolve([video.currentTime, video.videoWidth]);
        video.currentTime = 2;
    })"""
    assert page.locator("video").evaluate(seek) == [2, 96]
    expect(page.locator("#cannot-play")).to_be_hidden()


def test_a_dry_run_of_an_upload_reports_and_changes_nothing(owner):
    old, new = picture(), picture()
    photo = owner.upload("cat", data=old)
    owner.delete(f"photos/{photo}/")
    archive = SimpleUploadedFile("a.zip", zipped({"old.jpg": old, "new.jpg": new, "bad.jpg": "x"}))
    body = {"file": archive, "dry_run": True, "include_deleted": True, "visibility": "private"}
    address = f"imports/{owner.api.post('/api/v1/imports/', body).json()['id']}/"
    scheduler.run_until_idle()

    report = owner.get(address).json()
    assert (report["dry_run"], report["state"]) == (True, "done")
    assert (report["counts"]["added"], report["counts"]["failed"]) == (2, 1)
    assert owner.get(f"{address}files/", outcome="failed").json()["count"] == 1
    assert owner.finds() == []
    page = owner.pages.get(f"/{address}").text
    assert "Nothing was changed" in page
    assert "Undo the import" not in page

    owner.post(f"trash/{photo}/restore/")
    owner.post(f"{address}undo/")
    assert owner.finds() == [photo]


def test_a_dry_run_is_confirmed_once_and_its_photos_can_be_listed(owner):
    owner.upload("earlier")
    record = send(owner, {"a.jpg": picture()}, dry_run=True, tags=["trip"])
    scheduler.run_until_idle()
    assert [owner.post(f"{record}confirm/").status_code for _time in range(2)] == [200, 400]
    scheduler.run_until_idle()

    report = owner.get(record).json()
    assert (report["dry_run"], report["counts"]["added"]) == (False, 1)
    assert owner.finds(f"import:{report['id']}") == owner.finds("tag:trip") != []


def test_an_import_that_changed_nothing_offers_nothing(owner):
    owner.upload(data=(known := picture()), folder="trip.zip")
    record = send(owner, {"a.jpg": known})
    scheduler.run_until_idle()
    page = owner.pages.get(f"/{record}").text
    assert [offer for offer in ("Undo the import", "Try again") if offer in page] == []
