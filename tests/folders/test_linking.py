import json
import os

import pytest
from django.core.files.storage import default_storage
from django.core.management import CommandError, call_command

from apps.files.storage import site_storage
from apps.jobs.scheduler import run_until_idle
from tests.support.files import picture
from tests.support.folders import checksums, folder_command, keyworded
from tests.support.media import dng, exif, video, xmp
from tests.support.vision import coloured


def stored():
    kinds = (file.name.partition("/")[0] for file in site_storage().walk())
    return [kind for kind in kinds if kind != "models"]


def test_keywords_are_found_before_anything_is_decoded_and_nothing_is_copied(library, owner):
    data = keyworded("heron", jpeg=picture((96, 64), exif=exif(Orientation=6)), dc_title="Dawn")
    library.put("2021/Lake/IMG_20210304_101112.jpg", data)
    assert "1 added" in library.link()
    [photo] = owner.search("heron")["results"]
    assert (photo["folder"], photo["title"]) == ("Photos/2021/Lake", "Dawn")
    assert (photo["taken"], photo["width"], photo["height"]) == ("2021-03-04T10:11:12", 64, 96)
    assert str(library.root.parent) not in json.dumps(photo)
    assert stored() == []
    run_until_idle()
    assert stored() == ["renditions"] * 2
    assert owner.api.get(photo["original"]).getvalue() == data
    assert owner.get(f"photos/{photo['id']}/history/").json()["count"] == 1


def test_a_photo_on_the_screen_gets_its_preview_at_once(library, other):
    library.put("a.jpg"), library.put("b.jpg")
    library.link()
    assert other.api.get(library.photos()["a.jpg"]["thumbnail"]).getvalue()[:2] == b"\xff\xd8"
    assert stored() == ["renditions"] * 2


@pytest.mark.usefixtures("seeing")
def test_vectors_follow_the_previews_and_a_changed_picture(library, owner):
    library.put("a.jpg", coloured("red")), library.put("b.jpg", coloured("green"))
    library.link()
    run_until_idle()
    ids = library.ids()
    assert owner.finds("red") == [ids["a.jpg"]]
    library.put("a.jpg", coloured("blue"))
    library.scan()
    run_until_idle()
    assert (owner.finds("red"), owner.finds("blue")) == ([], [ids["a.jpg"]])


def test_a_linked_video_is_copied_only_when_it_is_played(library, other):
    library.put("clip.mp4", video())
    library.link()
    run_until_idle()
    assert stored() == ["renditions"] * 2
    assert other.api.get(library.photos()["clip.mp4"]["playback"]).status_code == 200


def test_what_is_left_out_is_reported_and_a_failure_is_tried_again(library):
    library.put("good.jpg"), library.put("bad.jpg", b"nonsense"), library.put("notes.pdf", b"%PDF")
    library.put("@eaDir/good.jpg")
    with pytest.raises(CommandError):
        library.link()
    assert "1 photo, 1 waiting for previews, 1 skipped, 1 failed" in folder_command("list")
    library.put("bad.jpg")
    assert "Skipped: notes.pdf" in library.scan()
    assert library.photos().keys() == {"good.jpg", "bad.jpg"}


def test_names_in_no_encoding_and_in_both_unicode_forms_are_all_photos(library, owner):
    for name in (os.fsdecode(b"caf\xe9.jpg"), "caf\u00e9.jpg", "cafe\u0301.jpg"):
        library.put(name)
    library.link()
    found = owner.search("café")["results"]
    assert [owner.api.get(photo["original"]).status_code for photo in found] == [200] * 3


def test_symbolic_links_are_not_followed_even_if_they_come_later(library, owner, tmp_path):
    outside = tmp_path / "outside"
    outside.mkdir()
    (outside / "a.jpg").write_bytes(picture())
    library.put("trip/a.jpg")
    (library.root / "out").symlink_to(outside)
    (library.root / "b.jpg").symlink_to(outside / "a.jpg")
    assert "Symbolic links that were not followed: 2" in library.link()
    [photo] = library.photos().values()
    (library.root / "trip").rename(tmp_path / "elsewhere")
    (library.root / "trip").symlink_to(outside)
    assert owner.api.get(photo["original"]).status_code >= 400
    assert owner.api.get(photo["thumbnail"]).status_code == 404


def test_what_may_be_private_is_not_shared(library, other):
    when = {"photoTakenTime": {"timestamp": "1600000000"}}
    library.put("Takeout/Google Photos/Rome/locked.jpg")
    library.put("Takeout/Google Photos/Rome/locked.jpg.json", json.dumps(when).encode())
    library.put("own/marked.jpg"), library.put("own/open.jpg"), library.put("own/unread.jpg")
    library.put("own/marked.jpg.xmp", xmp(tagsite_Private="True"))
    library.put("own/unread.jpg.xmp", b"<x:xmp")
    library.put("own/listed.jpg")
    with pytest.raises(CommandError):
        library.link()
    assert len(library.photos()) == 4
    assert {p["filename"] for p in other.search()["results"]} == {"open.jpg", "listed.jpg"}
    library.put("manifest.csv", b"file,tags,visibility\nown/listed.jpg,late,private\n")
    with pytest.raises(CommandError):
        library.scan()
    assert [photo["filename"] for photo in other.search()["results"]] == ["open.jpg"]


def test_linking_again_as_private_hides_what_is_there(library, other):
    library.put("a.jpg")
    library.link()
    library.link("--private")
    library.put("b.jpg")
    library.link()
    assert (len(library.photos()), other.finds()) == (2, [])


def test_overlapping_and_empty_folders_are_refused(library, tmp_path):
    library.put("trip/a.jpg")
    library.link()
    (tmp_path / "empty").mkdir()
    for path, cause in [
        (library.root / "trip", "linked already"),
        (library.root.parent, "linked already"),
        (tmp_path / "empty", "mount it first"),
        (tmp_path / "none", "No such file"),
    ]:
        with pytest.raises(CommandError, match=cause):
            folder_command("link", path)


@pytest.mark.parametrize("first", ["a.dng", "a.jpg", None])
def test_a_raw_and_its_jpeg_are_one_photo_whichever_comes_first(library, first):
    files = {"a.jpg": keyworded("heron"), "a.dng": dng(packet=xmp(dc_subject=["lake"]))}
    for names in ([first] if first else [], files):
        for name in names:
            library.put(name, files[name])
            library.put("other/a.jpg", keyworded(jpeg=files["a.jpg"]))
        if names:
            library.link()
            run_until_idle()
    photos = library.photos()
    assert photos.keys() == {"a.jpg", "other/a.jpg"}
    assert set(photos["a.jpg"]["tags"]) == {"heron", "lake"}
    assert (photos["a.jpg"]["media_type"], photos["a.jpg"]["width"]) == ("image/jpeg", 96)


def test_a_file_that_was_uploaded_before_is_not_there_twice(library, owner):
    data = keyworded("heron", "blurred")
    photo = owner.upload(data=data, name="a.jpg")
    owner.patch(f"photos/{photo}/", tags=["heron"])
    library.put("trip/a.jpg", data)
    library.link()
    assert (library.ids(), library.tags("trip/a.jpg")) == ({"trip/a.jpg": photo}, ["heron"])
    folder_command("unlink", library.root)
    assert owner.get(f"photos/{photo}/original/").getvalue() == data


@pytest.mark.parametrize("way", ["upload", "import"])
def test_bringing_in_a_linked_file_keeps_a_copy_of_it(library, owner, way):
    path = library.put("a.jpg")
    data = path.read_bytes()
    library.link()
    ids = library.ids()
    if way == "upload":
        assert owner.send_file(data).status_code == 200
    else:
        call_command("import", str(path), "--owner", "owner")
    folder_command("unlink", library.root)
    path.unlink()
    assert library.ids() == ids
    assert owner.get(f"photos/{ids['a.jpg']}/thumbnail/").status_code == 200
    assert owner.get(f"photos/{ids['a.jpg']}/original/").getvalue() == data


def test_nothing_that_deletes_touches_a_linked_file(library, owner):
    library.put("a.jpg"), library.put("b.jpg")
    before = checksums(library.root)
    library.link()
    run_until_idle()
    owner.delete(f"photos/{library.ids()['a.jpg']}/")
    owner.post("trash/empty/")
    library.move("a.jpg", "c.jpg")
    assert "1 deleted on the site" in library.scan()
    assert library.photos().keys() == {"b.jpg"}
    library.move("c.jpg", "a.jpg")
    library.scan("--include-deleted")
    assert library.photos().keys() == {"a.jpg", "b.jpg"}
    call_command("verify", "--remove-orphans")
    folder_command("unlink", library.root)
    owner.post("trash/empty/")
    assert checksums(library.root) == before
    assert stored() == []
    library.link()
    assert library.photos().keys() == {"a.jpg", "b.jpg"}


def test_linking_again_takes_back_an_unlinking_but_not_a_deletion(library, owner):
    library.put("a.jpg"), library.put("b.jpg")
    library.link()
    ids = library.ids()
    owner.patch(f"photos/{ids['a.jpg']}/", tags=["kept"])
    owner.delete(f"photos/{ids['b.jpg']}/")
    assert "trash: 1" in folder_command("unlink", library.root)
    assert (library.photos(), folder_command("list")) == ({}, "")
    library.link()
    assert (library.ids(), library.tags("a.jpg")) == ({"a.jpg": ids["a.jpg"]}, ["kept"])
    assert library.photos("is:missing") == {}


def test_a_lost_preview_is_made_again_from_the_linked_file(library, owner):
    library.put("a.jpg")
    library.link()
    run_until_idle()
    for file in [each for each in site_storage().walk() if "renditions" in each.name]:
        default_storage.delete(file.name)
    assert owner.api.get(library.photos()["a.jpg"]["preview"]).status_code == 200
    (library.root / "a.jpg").unlink()
    for file in [each for each in site_storage().walk() if "renditions" in each.name]:
        default_storage.delete(file.name)
    assert owner.api.get(library.photos()["a.jpg"]["preview"]).status_code == 404


def test_linking_again_brings_back_the_missing_photos_too(library):
    path = library.put("a.jpg")
    library.put("b.jpg")
    library.link()
    ids = library.ids()
    path.unlink()
    folder_command("unlink", library.root)
    library.link()
    assert (library.ids(), list(library.photos("is:missing"))) == (ids, ["a.jpg"])


def test_a_file_whose_upload_is_in_the_trash_is_a_photo_and_stays_private(library, owner, other):
    data = keyworded()
    photo = owner.upload(data=data, name="a.jpg")
    owner.patch(f"photos/{photo}/", visibility="private")
    owner.delete(f"photos/{photo}/")
    library.put("a.jpg", data)
    library.link()
    owner.post("trash/empty/")
    assert (list(library.photos()), other.finds()) == (["a.jpg"], [])
