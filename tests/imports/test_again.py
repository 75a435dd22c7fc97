"""Importing the same place again, resuming, and undoing."""

import io
import shutil

import pytest
from django.core.files.storage import default_storage
from PIL import Image

from apps.files.local import hash_file
from apps.imports import reading, running
from apps.photos import renditions
from apps.photos.services import adding
from tests.support.files import encoded, picture
from tests.support.media import with_xmp, xmp, zipped


def test_unchanged_files_are_not_opened_again(folder, monkeypatch):
    folder.write({"a.jpg": picture(), "a.xmp": xmp(dc_subject=["x"])}).run()
    opened, fetch = [], reading.fetch
    monkeypatch.setattr(
        reading,
        "fetch",
        lambda r, **more: opened.append(r.candidate.entry.name) or fetch(r, **more),
    )
    folder.write({"b.jpg": picture()}).run(expect="1 added, 0 updated, 1 already there")
    assert opened == ["photos/b.jpg"]


@pytest.mark.parametrize("saved", ["sidecar", "file", "file compressed again"])
def test_new_keywords_reach_the_same_photo_and_site_edits_are_kept(folder, owner, saved):
    base = picture((200, 150), quality=95)

    def save(jpeg, **said):
        if saved == "sidecar":
            return folder.write({"a.jpg": base, "a.xmp": xmp(**said)})
        return folder.write({"a.jpg": with_xmp(jpeg, **said)})

    save(base, dc_subject=["kept", "removed", "dropped"], dc_title=["One"], xmp_Rating=1).run()
    before = folder.photos()["a.jpg"]
    folder.edit("a.jpg", tags=["mine", "kept", "dropped"], title="Mine", visibility="private")
    again = encoded(Image.open(io.BytesIO(base)), quality=80) if "again" in saved else base
    save(again, dc_subject=["kept", "removed", "new"], dc_title=["Two"], xmp_Rating=5)
    folder.run(expect="0 added, 1 updated")
    photo = folder.photos()["a.jpg"]
    assert (photo["id"], photo["tags"]) == (before["id"], ["mine", "kept", "new"])
    assert (photo["title"], photo["rating"], photo["visibility"]) == ("Mine", 5, "private")
    assert owner.api.get(photo["original"]).getvalue() == (folder.path / "a.jpg").read_bytes()
    assert owner.finds("tag:new") == [photo["id"]]


def test_another_picture_under_the_same_name_is_another_photo(folder, owner):
    first = picture()
    folder.write({"a.jpg": first}).run()
    url = folder.field("original")["a.jpg"]
    folder.write({"a.jpg": with_xmp(picture(), dc_subject=["x"])}).run(expect="1 added, 0 updated")
    assert owner.api.get(url).getvalue() == first


@pytest.mark.parametrize("is_purged", [False, True])
@pytest.mark.parametrize("change", ["none", "moved", "re-saved"])
def test_a_deleted_photo_comes_back_only_when_asked(folder, owner, change, is_purged):
    data = picture()
    folder.write({"a.jpg": data}).run()
    folder.delete("a.jpg")
    if is_purged:
        owner.post("trash/empty/")
    if change == "moved":
        folder.path = folder.path.rename(folder.path.with_name("moved"))
    if change == "re-saved":
        folder.write({"a.jpg": with_xmp(data, dc_subject=["new"])})
    for _time in range(2):
        assert not folder.run(expect="You deleted this photo").failed
    assert folder.photos() == {}
    stored = renditions.original_path(hash_file(folder.path / "a.jpg"))
    assert default_storage.exists(stored) == (not is_purged and change != "re-saved")
    folder.run("--include-deleted", expect="1 added")
    assert folder.field("tags") == {"a.jpg": ["new"] * (change == "re-saved")}


def test_removed_tags_stay_removed_when_the_folder_moves(folder):
    files = {"a.jpg": picture(xmp=xmp(dc_subject=["a"])), "manifest.csv": "file,tags\na.jpg,b;c"}
    folder.write(files).run()
    folder.edit("a.jpg", tags=["c"])
    folder.path = shutil.move(folder.path, folder.path.with_name("moved"))
    folder.run(expect="1 already there")
    assert folder.field("tags") == {"a.jpg": ["c"]}


def test_a_manifest_or_sidecar_left_out_withdraws_nothing(folder):
    files = {"a.xmp": xmp(dc_subject=["a"]), "manifest.csv": "file,tags,title\na.jpg,b,T"}
    folder.write(files | {"a.jpg": picture()}).run()
    for name in files:
        (folder.path / name).unlink()
    folder.run(expect="1 already there")
    assert (folder.field("tags"), folder.field("title")) == ({"a.jpg": ["b", "a"]}, {"a.jpg": "T"})


def test_a_corrected_manifest_corrects_tags_and_their_order(folder):
    folder.write({"a.jpg": picture(), "manifest.csv": "file,tags\na.jpg,a;typo;c"}).run()
    folder.write({"manifest.csv": "file,tags\na.jpg,c;b;a"}).run()
    assert folder.field("tags") == {"a.jpg": ["c", "b", "a"]}


def test_importing_again_can_narrow_but_never_widens(folder):
    folder.write({"a.jpg": picture()}).run()
    folder.run("--private", expect="1 updated")
    folder.write({"manifest.csv": "file,tags,visibility\na.jpg,,public"}).run()
    assert folder.field("visibility") == {"a.jpg": "private"}


def test_an_interrupted_import_resumes_with_one_report(folder, monkeypatch):
    monkeypatch.setattr(running, "COMMIT_FILES", 2)
    folder.write({f"{number}.jpg": picture() for number in range(5)})
    create = adding.create_photo

    def fill_the_disk(owner, original, file, *rest):
        if file.filename == "3.jpg":
            raise OSError(28, "No space left on device")
        return create(owner, original, file, *rest)

    with monkeypatch.context() as patch:
        patch.setattr(adding, "create_photo", fill_the_disk)
        assert folder.run(expect="No space left on device. The same command resumes").failed
    assert folder.owner.get("imports/").json()["results"][0]["state"] == "stopped"
    assert 0 < len(folder.photos()) < 5
    folder.run(expect="5 added, 0 updated, 0 already there")
    assert folder.owner.get("imports/").json()["count"] == 1


def test_an_undo_takes_back_what_the_import_did_and_no_more(folder, owner):
    known = picture()
    owner.upload("mine", name="known.jpg", data=known)
    table = "file,tags,title,description\nknown.jpg,wrong,Wrong,Wrong\nnew.jpg,wrong,,"
    folder.write({"known.jpg": known, "new.jpg": picture(), "manifest.csv": table}).run()
    folder.edit("known.jpg", tags=["mine", "wrong", "later"], description="Later")
    assert not folder.command("--undo", folder.last_import()).failed
    [photo] = folder.photos().values()
    assert (photo["tags"], photo["title"], photo["description"]) == (["mine", "later"], "", "Later")
    assert owner.get("trash/").json()["count"] == 1
    assert owner.finds("tag:wrong") == []


def test_an_undone_update_can_be_done_again(folder):
    data = picture()
    folder.write({"a.jpg": data}).run()
    folder.write({"a.jpg": with_xmp(data, dc_subject=["new"])}).run()
    folder.command("--undo", folder.last_import())
    assert folder.field("tags") == {"a.jpg": []}
    folder.run(expect="1 updated")
    assert folder.field("tags") == {"a.jpg": ["new"]}


@pytest.mark.parametrize("is_purged", [False, True])
def test_an_undone_import_can_be_done_again_and_better(folder, owner, is_purged):
    folder.write({"a.jpg": picture()}).run("--tag", "wrong", "--private")
    folder.command("--undo", folder.last_import())
    if is_purged:
        owner.post("trash/empty/")
    folder.run("--tag", "right", expect="1 added")
    photo = folder.photos()["a.jpg"]
    assert (photo["tags"], photo["visibility"]) == (["right"], "shared")


def import_zip(folder, name, data, row, *options):
    table = f"file,tags,title,taken,rating\na.jpg,{row}"
    folder.write({name: zipped({"a.jpg": data, "manifest.csv": table})})
    result = folder.command(folder.path / name, "--owner", "owner", *options)
    assert not result.failed, result.text
    return result.text


def described(folder):
    return [folder.field(name)["a.jpg"] for name in ("tags", "title", "taken", "rating")]


def test_what_an_undo_took_back_does_not_return_with_a_corrected_zip(folder):
    data = picture()
    import_zip(folder, "first.zip", data, "wrong,Wrong,2001-01-01,1")
    folder.command("--undo", folder.last_import())
    import_zip(folder, "corrected.zip", data, "right,Right,2002-02-02,2")
    assert described(folder) == [["right"], "Right", "2002-02-02T00:00:00", 2]


def test_batch_tags_add_up(folder):
    folder.write({"a.jpg": picture()}).run("--tag", "wedding")
    folder.run("--tag", "summer")
    assert folder.field("tags") == {"a.jpg": ["wedding", "summer"]}


@pytest.mark.parametrize(("edit", "title"), [({}, "New"), ({"title": "Mine"}, "Mine")])
def test_a_later_export_changes_what_nobody_edited_here_and_says_so(folder, edit, title):
    data = picture()
    import_zip(folder, "2024.zip", data, "sea,Old,,1")
    folder.edit("a.jpg", **edit)
    assert "1 updated" in import_zip(folder, "2025.zip", data, "sea,New,,3")

    assert described(folder) == [["sea"], title, None, 3]
    [line] = folder.owner.get(f"imports/{folder.last_import()}/files/").json()["results"]
    assert line["changed"] == ("" if edit else "title: Old → New; ") + "rating: 1 → 3"


def test_an_undo_keeps_a_photo_that_a_later_import_brought_too(folder):
    data = picture()
    import_zip(folder, "first.zip", data, "one;both,,,")
    first = folder.last_import()
    import_zip(folder, "second.zip", data, "both;two,,,")

    folder.command("--undo", first)
    assert folder.field("tags") == {"a.jpg": ["both", "two"]}
    folder.command("--undo", folder.last_import())
    assert folder.photos() == {}
