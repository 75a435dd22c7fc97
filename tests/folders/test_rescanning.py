import os
import random
import shutil
import subprocess
from datetime import timedelta

import pytest
from django.core.management import CommandError

from apps.files import headers
from apps.folders import reading, tasks
from apps.folders.scanning import FolderScan
from apps.folders.services import link_folder, request_scan
from apps.jobs.models import Job
from apps.jobs.running import run_job
from apps.jobs.scheduler import run_until_idle
from apps.photos import renditions
from apps.photos.changes import current_revision
from apps.photos.models import LinkedFolder
from tests.support.files import picture
from tests.support.folders import Library, folder_command, keyworded
from tests.support.media import exif, xmp


@pytest.fixture
def decoded(monkeypatch):
    """The files that are decoded from now on."""
    paths, make = [], renditions.make_linked_renditions
    monkeypatch.setattr(renditions, "make_linked_renditions", lambda p: paths.append(p) or make(p))
    return paths


def test_a_scan_that_finds_no_change_reads_no_file_and_writes_nothing(library, monkeypatch):
    library.put("a.jpg"), library.put("a.jpg.xmp", xmp()), library.put("read me.txt", b"Hello")
    library.put("settings.json", b"{}")
    library.link()
    revision = current_revision()
    monkeypatch.setattr(headers.isolation, "run", pytest.fail)
    assert "0 added, 0 updated, 0 moved" in library.scan()
    assert current_revision() == revision


@pytest.mark.parametrize("seed", range(4))
def test_however_files_are_shuffled_each_keeps_its_photo(library, decoded, seed, monkeypatch):
    monkeypatch.setattr("apps.folders.moves.AT_ONCE", 3)
    chance, names = random.Random(seed), [f"{d}/{n}.jpg" for d in "abc" for n in range(4)]
    contents = {name: keyworded() for name in chance.sample(names, 8)}
    for name, data in contents.items():
        library.put(name, data)
    library.link()
    run_until_idle()
    photo_of = {contents[name]: photo for name, photo in library.ids().items()}
    decoded.clear()
    shutil.rmtree(library.root)
    contents = dict(zip(chance.sample(names, 9), [*contents.values(), keyworded()], strict=True))
    for name, data in contents.items():
        library.put(name, data)
    library.scan()
    run_until_idle()
    ids = library.ids()
    assert ids.keys() == contents.keys()
    assert {contents[name]: photo for name, photo in ids.items()}.items() > photo_of.items()
    assert (len(decoded), library.photos("is:missing")) == (1, {})


def test_a_renamed_folder_or_root_keeps_tags_and_previews(library, owner, decoded):
    library.put("trip/a.jpg"), library.put("trip/b.jpg")
    library.link("--private")
    run_until_idle()
    decoded.clear()
    ids = library.ids()
    owner.patch(f"photos/{ids['trip/a.jpg']}/", tags=["kept"])
    library.move("trip", "2021/Rome")
    assert "0 added, 0 updated, 2 moved" in library.scan()
    library.root = library.root.rename(library.root.with_name("Pictures"))
    library.put("new.jpg")
    library.link()
    run_until_idle()
    photos = library.photos("folder:Pictures is:private")
    assert photos.keys() == {"2021/Rome/a.jpg", "2021/Rome/b.jpg", "new.jpg"}
    assert (photos["2021/Rome/a.jpg"]["id"], library.tags("2021/Rome/a.jpg")) == (
        ids["trip/a.jpg"], ["kept"],
    )  # fmt: skip
    assert (len(decoded), len(folder_command("list").splitlines())) == (1, 1)


def test_a_file_keeps_its_photo_in_another_linked_folder(library, owner, other):
    hidden = Library(library.root.with_name("Hidden"), owner)
    library.put("a.jpg"), library.put("b.jpg"), hidden.put("c.jpg")
    library.link(), hidden.link("--private")
    ids = library.ids()
    (library.root / "a.jpg").rename(hidden.root / "a.jpg")
    library.scan()
    assert (library.ids(), other.finds()) == (ids, [ids["b.jpg"]])
    assert library.photos("is:missing") == {}


def test_a_file_that_was_both_moved_and_retagged_keeps_its_photo(library, decoded):
    jpeg = picture((96, 64), exif=exif(DateTimeOriginal="2020:01:02 03:04:05"))
    old = library.put("inbox/a.jpg", keyworded("old", jpeg=jpeg))
    library.link()
    [photo] = library.ids().values()
    old.unlink()
    library.put("birds/heron.jpg", keyworded("heron", jpeg=jpeg))
    library.put("birds/a.jpg")
    library.scan()
    assert (library.ids()["birds/heron.jpg"], library.tags("birds/heron.jpg")) == (photo, ["heron"])
    assert len(library.photos()) == 2


def test_a_missing_file_is_marked_and_keeps_its_preview_until_it_is_back(library, owner, tmp_path):
    path = library.put("a.jpg", keyworded("heron"))
    library.put("b.jpg")
    library.link()
    run_until_idle()
    path.rename(tmp_path / "a.jpg")
    assert "1 missing" in library.scan()
    [photo] = library.photos("is:missing heron").values()
    assert photo["is_missing"]
    assert owner.api.get(photo["preview"]).status_code == 200
    assert "missing" in owner.pages.get(f"/photos/{photo['id']}/").text
    (tmp_path / "a.jpg").rename(path)
    library.scan()
    assert (library.photos("is:missing"), library.ids()["a.jpg"]) == ({}, photo["id"])


@pytest.mark.parametrize("is_left_empty", [True, False])
def test_an_absent_or_empty_mount_changes_nothing(library, is_left_empty):
    library.put("a.jpg")
    library.link()
    revision, disk = current_revision(), library.root.rename(library.root.with_name("disk"))
    if is_left_empty:
        library.put(".DS_Store", b"")
    with pytest.raises(CommandError):
        library.scan()
    run_until_idle()
    assert current_revision() == revision
    shutil.rmtree(library.root, ignore_errors=True)
    disk.rename(library.root)
    library.scan()
    run_until_idle()
    assert "1 photo\t" in folder_command("list")


def test_a_disk_mounted_below_the_folder_may_be_absent_too(library, monkeypatch):
    library.put("a.jpg")
    path = library.put("disk/b.jpg")
    monkeypatch.setattr(os.path, "ismount", lambda name: name.endswith("disk") and path.exists())
    library.link()
    path.unlink()
    with pytest.raises(CommandError):
        library.scan()
    assert library.photos("is:missing") == {}


def test_an_unmount_during_a_scan_marks_nothing_as_missing_or_failed(library, monkeypatch):
    monkeypatch.setattr(reading, "AT_ONCE", 1)
    library.put("old.jpg")
    library.link()
    for number in range(8):
        library.put(f"{number}/new.jpg")
    steps = FolderScan(LinkedFolder.objects.get()).steps()
    next(steps)
    disk = library.root.rename(library.root.with_name("disk"))
    list(steps)
    assert "2 photos, 2 waiting for previews\tThe folder is absent" in folder_command("list")
    disk.rename(library.root)
    assert "7 added" in library.scan()


def test_keywords_changed_in_the_picture_or_a_sidecar_arrive(library, owner):
    jpeg = picture((96, 64))
    path = library.put("a.jpg", keyworded("bird", "lake", "wrong", jpeg=jpeg))
    library.put("a.xmp", xmp(dc_subject=["bird", "lake", "wrong"], dc_title="Old"))
    library.link()
    owner.patch(f"photos/{library.ids()['a.jpg']}/", tags=["bird", "lake", "mine"], rating=3)
    library.put("a.xmp", xmp(dc_subject=["bird", "wrong", "heron"], dc_title="Old"))
    library.scan()
    assert library.tags("a.jpg") == ["bird", "mine", "heron"]
    # A program may keep the file's size and time.
    facts = path.stat()
    library.put("a.jpg", keyworded("dawn", "lake", "wrong", jpeg=jpeg))
    os.utime(path, ns=(facts.st_atime_ns, facts.st_mtime_ns))
    library.scan()
    assert library.tags("a.jpg") == ["mine", "heron", "dawn"]
    library.put("a.jpg", keyworded("dawn", "lake", "wrong", jpeg=jpeg, dc_title="New"))
    (library.root / "a.xmp").unlink()
    library.scan()
    photo = library.photos()["a.jpg"]
    assert (photo["tags"], photo["title"], photo["rating"]) == (["mine", "heron", "dawn"], "New", 3)


def test_a_picture_keeps_its_photo_when_a_copy_of_its_old_bytes_lies_beside_it(library):
    path = library.put("a.jpg", keyworded("heron"))
    library.link()
    photo = library.ids()["a.jpg"]
    library.put("copy.jpg", path.read_bytes())
    subprocess.run(["exiftool", "-q", "-Subject+=lake", path], check=True)
    library.scan()
    assert (library.ids()["a.jpg"], library.tags("a.jpg")) == (photo, ["heron", "lake"])
    assert library.photos().keys() == {"a.jpg", "copy.jpg"}


def test_a_deleted_copy_does_not_take_the_place_of_one_that_moves(library, owner):
    data = keyworded()
    spare = library.put("a/x.jpg", data)
    library.put("b/x.jpg", data)
    library.link()
    ids = library.ids()
    owner.delete(f"photos/{ids['a/x.jpg']}/")
    owner.post("trash/empty/")
    library.put("c/x.jpg", data)  # as a move from another disk does
    spare.unlink(), shutil.rmtree(library.root / "b")
    library.scan()
    assert library.ids() == {"c/x.jpg": ids["b/x.jpg"]}


def test_equal_copies_that_move_together_keep_their_own_photos(library):
    data = keyworded()
    library.put("a/x.jpg", data), library.put("b/x.jpg", data)
    library.link()
    ids = library.ids()
    library.move("a", "c")
    library.move("b", "b2")
    library.scan()
    assert library.ids() == {"c/x.jpg": ids["a/x.jpg"], "b2/x.jpg": ids["b/x.jpg"]}


def test_the_last_file_can_be_moved_out_of_a_linked_folder(library, owner, other):
    inbox = Library(library.root.with_name("Inbox"), owner)
    library.put("a.jpg"), inbox.put("b.jpg")
    library.link(), inbox.link("--private")
    ids = library.ids()
    (inbox.root / "b.jpg").rename(library.root / "b.jpg")
    library.scan(library.root)
    assert (library.ids(), other.finds()) == (ids, [ids["a.jpg"]])


def test_a_copy_does_not_take_the_photo_of_an_unmounted_file(library, owner):
    disk, data = Library(library.root.with_name("Disk"), owner), keyworded()
    library.put("a.jpg"), disk.put("b.jpg", data)
    library.link(), disk.link()
    ids = set(library.ids().values())
    disk.root.rename(library.root.with_name("away"))
    library.put("copy.jpg", data)
    with pytest.raises(CommandError):
        library.scan()
    assert library.ids()["copy.jpg"] not in ids


def test_a_linked_folder_that_turns_up_within_another_is_not_read_twice(library, owner, other):
    hidden = Library(library.root / "Hidden", owner)
    library.put("a.jpg"), hidden.put("b.jpg")
    hidden.link("--private")
    away = hidden.root.rename(library.root.with_name("away"))
    library.link()
    away.rename(hidden.root)
    library.scan()
    assert (len(owner.finds()), len(other.finds())) == (2, 1)


def test_a_folder_that_is_made_private_during_a_scan_shares_no_more(library, other, monkeypatch):
    monkeypatch.setattr(reading, "AT_ONCE", 1)
    library.put("a.jpg"), library.put("b.jpg")
    path, member = str(library.root), library.owner.member
    steps = FolderScan(link_folder(path=path, owner=member)).steps()
    next(steps)
    link_folder(path=path, owner=member, visibility="private")
    list(steps)
    assert (len(library.photos()), other.finds()) == (2, [])


def test_a_second_sidecar_takes_nothing_from_the_first(library):
    library.put("a.jpg"), library.put("a.xmp", xmp(dc_subject=["heron"], dc_title="Dawn"))
    library.link()
    library.put("a.jpg.xmp", xmp(dc_subject=["lake"]))
    library.scan()
    photo = library.photos()["a.jpg"]
    assert (photo["tags"], photo["title"]) == (["lake", "heron"], "Dawn")


def test_a_scan_ends_even_if_each_turn_starts_with_the_same_files(library, monkeypatch):
    monkeypatch.setattr(reading, "AT_ONCE", 1)
    monkeypatch.setattr(tasks, "SCAN_TURN_SECONDS", 0)
    monkeypatch.setattr(tasks, "others_wait", lambda: True)
    for name in "abc":
        library.put(f"{name}.jpg")
    library.put("manifest.csv", b"file,tags\na.jpg,x\nb.jpg,x\nc.jpg,x\n")
    member = library.owner.member
    job = request_scan(folder=link_folder(path=str(library.root), owner=member), actor=member)
    Job.objects.update(created=job.created - timedelta(hours=1))
    run_job(job.pk)
    assert len(library.photos()) == 3


def test_another_picture_under_a_public_photos_name_is_not_public(library, owner):
    library.put("a.jpg")
    library.link()
    owner.patch(f"photos/{library.ids()['a.jpg']}/", visibility="public")
    library.put("a.jpg", picture((64, 96)))
    library.scan()
    assert library.photos()["a.jpg"]["visibility"] == "shared"
