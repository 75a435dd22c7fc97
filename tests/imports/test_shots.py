"""Importing files that are one shot."""

import io
import json

import pytest
from django.core.management import call_command

from tests.support.files import picture, shared
from tests.support.media import dng, exif, video, with_xmp, xmp, zipped

CLIP, RAW = video(), dng(packet=xmp(dc_subject=["raw"]))
JPEG = with_xmp(picture(), dc_subject=["jpeg"])
SHOT = {"a.dng": RAW, "a.jpg": JPEG, "a.mp4": CLIP}


def names(folder):
    files = folder.field("files").items()
    return {name: [file["filename"] for file in own] for name, own in files}


def test_a_shot_is_one_photo_with_all_keywords_and_the_narrowest_visibility(folder):
    private = xmp(dc_subject=["side"], tagsite_Private="True")
    folder.write(SHOT | {"a.dng.xmp": private}).run("--dry-run", expect="3 added")
    assert folder.photos() == {}
    folder.run(expect="3 added")
    assert names(folder) == {"a.jpg": ["a.jpg", "a.dng", "a.mp4"]}
    photo = folder.photos()["a.jpg"]
    assert (sorted(photo["tags"]), photo["visibility"]) == (["jpeg", "raw", "side"], "private")
    folder.run(expect="0 added, 0 updated, 3 already there")
    assert folder.photos() == {"a.jpg": photo}


def test_undated_namesakes_in_other_folders_stay_apart(folder):
    folder.write({"1999/a.jpg": JPEG, "2010/a.dng": RAW}).run()
    assert names(folder) == {"a.jpg": ["a.jpg"], "a.dng": ["a.dng"]}


def test_a_clip_in_another_part_of_a_takeout_is_kept_with_its_photo(folder):
    album = "Takeout/Google Photos/Trip"
    data = json.dumps({"title": "a.MP.jpg", "photoTakenTime": {"timestamp": "1600000000"}})
    parts = {f"{album}/a.MP": CLIP}, {f"{album}/a.MP.jpg": JPEG, f"{album}/a.MP.jpg.json": data}
    folder.write({f"takeout-{at}.zip": zipped(part) for at, part in enumerate(parts)})
    folder.run("--dry-run", expect="who may see them: 1.")
    folder.run(expect="who may see them: 1.")
    assert names(folder) == {"a.MP.jpg": ["a.MP.jpg", "a.MP"]}


def test_a_clip_that_a_shared_photo_plays_already_does_not_make_it_private(folder):
    name = "Takeout/Google Photos/Trip/a.MP"
    data = {"title": "a.MP.jpg", "photoTakenTime": {"timestamp": "1600000000"}}
    still = picture(xmp=xmp(dc_title=["MotionPhoto"])) + CLIP
    folder.write({f"{name}.jpg": still, f"{name}.jpg.json": data}).run()
    folder.edit("a.MP.jpg", visibility="shared")
    folder.write({name: CLIP}).run(expect="1 updated")
    assert folder.field("visibility") == {"a.MP.jpg": "shared"}


def test_a_late_file_adds_only_the_people_that_are_news(folder):
    def naming(*people):
        return xmp(lr_hierarchicalSubject=[f"People|{name}" for name in people])

    folder.write({"a.jpg": picture(xmp=naming("Ann", "Bob"))}).run()
    folder.edit("a.jpg", people=["Ann"])
    folder.write({"a.dng": dng(packet=naming("Bob", "Cy"))}).run()
    assert folder.field("people") == {"a.jpg": ["Ann", "Cy"]}


def test_importing_again_neither_joins_what_was_split_nor_brings_back_what_was_deleted(folder):
    folder.write(SHOT).run()
    folder.owner.post(f"photos/{folder.field('id')['a.jpg']}/split/")
    folder.delete("a.dng")
    folder.owner.pages.post("/trash/empty/")
    folder.write(SHOT).run(expect="0 added, 0 updated, 2 already there, 1 skipped")
    assert names(folder) == {"a.jpg": ["a.jpg"], "a.mp4": ["a.mp4"]}


def test_a_late_clip_does_not_bring_back_a_deleted_photo(folder):
    folder.write({"a.jpg": JPEG}).run()
    folder.delete("a.jpg")
    folder.write({"a.mp4": CLIP}).run(expect="2 skipped")
    assert folder.photos() == {}


def test_a_raw_that_is_saved_again_replaces_only_itself(folder):
    folder.write(SHOT).run()
    resaved = dng(packet=xmp(dc_subject=["new"]))
    folder.write({"a.dng": resaved}).run(expect="1 updated")
    photo = folder.photos()["a.jpg"]
    stored = [folder.owner.api.get(file["url"]).getvalue() for file in photo["files"]]
    assert (stored, sorted(photo["tags"])) == ([JPEG, resaved, CLIP], ["jpeg", "new"])


def test_an_undone_shot_comes_back_whole(folder):
    folder.write(SHOT).run()
    folder.command("--undo", folder.last_import())
    assert folder.photos() == {}
    folder.run()
    assert names(folder) == {"a.jpg": ["a.jpg", "a.dng", "a.mp4"]}
    assert sorted(folder.field("tags")["a.jpg"]) == ["jpeg", "raw"]


@pytest.mark.parametrize(("first", "second"), [("a.jpg", "a.dng"), ("a.dng", "a.jpg")])
def test_an_undo_takes_only_its_own_file_out_of_a_shot(folder, first, second):
    folder.write({first: SHOT[first]}).run()
    before = folder.photos()[first]
    folder.write({second: SHOT[second]}).run("--dry-run", expect=f"files: +{second}")
    folder.run(expect="0 added, 1 updated")
    folder.command("--undo", folder.last_import())
    assert names(folder) == {first: [first]}
    assert folder.photos()[first] | {"version": 0} == before | {"version": 0}
    assert [each["filename"] for each in folder.owner.get("trash/").json()["results"]] == [second]


def test_an_export_imports_as_the_same_photos(folder, other, tmp_path):
    taken = exif(DateTimeOriginal="2001:02:03 04:05:06")
    more = {"b.jpg": picture(exif=taken), "b.dng": dng(), "c.png": picture(format="PNG")}
    folder.write(SHOT | more | {"d.jpg": picture(), "e.jpg": picture()}).run()
    folder.owner.post(f"photos/{folder.field('id')['b.jpg']}/split/")
    ids = folder.field("id")
    folder.owner.post("photos/join/", photos=[ids["c.png"], ids["d.jpg"], ids["e.jpg"]])
    call_command("export", tmp_path / "out", stdout=io.StringIO())
    assert {"a.jpg", "a.dng", "a.mp4"} < {path.name for path in tmp_path.glob("out/*/*/*")}
    assert not folder.command(tmp_path / "out", "--owner", "other").failed
    seen = {"owner": [], "other": []}
    for photo in other.get("photos/").json()["results"]:
        files = [(file["role"], file["filename"]) for file in photo["files"]]
        seen[photo["owner"]].append((files, photo["tags"], photo["taken"]))
    assert sorted(seen["owner"]) == sorted(seen["other"])
    assert len(seen["other"]) == 4


@pytest.mark.parametrize(
    "trouble",
    [
        "live-photo-pair", "live-photo-pair-2", "raw-jpeg-pair", "raw-jpeg-pair-2",
        "takeout-motion-clips", "more-picture-formats", "more-picture-formats-2",
        "old-video-formats", "takeout-tgz", "zip-name-encoding",
    ],
)  # fmt: skip
def test_real_files_give_what_is_expected(folder, trouble):
    path = shared(f"troubles/{trouble}")
    expected = json.loads((path / "expected.json").read_text())
    assert not folder.command(path, "--owner", "owner").failed
    photos = folder.photos()
    assert len(photos) == expected.get("photos", len(photos))
    assert sorted(photos) == sorted(expected.get("filenames", photos))
    for name in (name for name in expected if "." in name):
        assert {field: photos[name][field] for field in expected[name]} == expected[name]
