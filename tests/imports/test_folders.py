import io
import itertools
import json
import os
import unicodedata
import warnings
import zipfile

import pytest
from django.core.management import call_command

from apps.files import archives
from apps.imports import reading
from tests.support.files import picture, shared
from tests.support.media import with_xmp, xmp, zipped


def test_bad_files_are_named_and_the_rest_go_on(folder):
    same = picture()
    files = {"a.jpg": same, "b/copy.jpg": same, "b/no extension": picture(), "notes.txt": "hello"}
    result = folder.write(files | {"bad.jpg": "junk", "empty.png": "", "cut.zip": "PK"}).run()
    assert result.failed
    assert "2 added, 0 updated, 1 already there, 1 skipped, 3 failed" in result.text
    assert "Failed: photos/bad.jpg: This is not a readable" in result.text
    assert "Failed: photos/empty.png: The file is empty" in result.text
    assert "Failed: photos/cut.zip: This is not a whole zip" in result.text
    assert folder.field("visibility") == {"a.jpg": "shared", "no extension": "shared"}


@pytest.mark.parametrize("in_zip", [False, True])
def test_system_files_are_skipped_quietly(folder, in_zip):
    names = ["a.jpg", "__MACOSX/b.jpg", "._a.jpg", ".DS_Store", "Thumbs.db", "@eaDir/a.jpg/s.jpg"]
    files = {name: picture() for name in names}
    result = folder.write({"all.zip": zipped(files)} if in_zip else files).run()
    assert not result.failed
    assert "1 added, 0 updated, 0 already there, 0 skipped" in result.text


@pytest.mark.parametrize("in_zip", [False, True])
def test_sidecars_pair_in_any_case_and_the_longer_name_is_preferred(folder, in_zip):
    sidecars = ["a.jpg.xmp", "a.xmp", "b.XMP", "C.JPG.xmp", "e\u0301.xmp"]
    files = {name: picture() for name in ["a.jpg", "B.JPG", "c.jpg", "é.jpg", "a/x.jpg"]}
    files["x.xmp"] = xmp(xmp_Rating=2)
    files |= {name: xmp(xmp_Rating=stars) for stars, name in enumerate(sidecars, 1)}
    folder.write({"all.zip": zipped(files)} if in_zip else files).run()
    assert folder.field("rating") == {"a.jpg": 1, "B.JPG": 3, "c.jpg": 4, "é.jpg": 5, "x.jpg": 0}


def test_different_pictures_of_one_name_are_all_added(folder):
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        for _time in range(2):
            archive.writestr("a.jpg", picture())
    folder.write({"é.jpg": picture(), "e\u0301.jpg": picture(), "a.zip": data.getvalue()})
    folder.run(expect="4 added")
    folder.run(expect="0 added, 0 updated, 4 already there")


def test_folders_that_link_to_each_other_are_each_walked_once(folder):
    folder.write({f"{number}/a.jpg": picture() for number in range(9)})
    for here, there in itertools.permutations("012345678", 2):
        (folder.path / here / f"to {there}").symlink_to(folder.path / there)
    folder.run(expect="9 added, 0 updated, 0 already there, 0 skipped, 0 failed")


def test_a_file_removed_during_the_import_stops_only_itself(folder, monkeypatch):
    folder.write({"a.jpg": picture(), "b.jpg": picture()})
    fetch = reading.fetch

    def remove_and_fetch(*arguments, **options):
        (folder.path / "a.jpg").unlink(missing_ok=True)
        fetch(*arguments, **options)

    monkeypatch.setattr(reading, "fetch", remove_and_fetch)
    folder.run(expect="Failed: photos/a.jpg")
    assert list(folder.photos()) == ["b.jpg"]


def test_names_are_read_as_their_systems_wrote_them(folder):
    unmarked = zipped({"mac-XX.jpg": picture(), "win-Y.jpg": picture()})
    unmarked = unmarked.replace(b"mac-XX", "mac-ü".encode()).replace(b"win-Y", b"win-\x81")
    names = ["he\u0301.jpg", os.fsdecode(b"old-\xe9.jpg")]
    folder.write({"a.zip": unmarked} | {name: picture() for name in names}).run()
    assert set(folder.photos()) == {"hé.jpg", "old-é.jpg", "mac-ü.jpg", "win-ü.jpg"}


def test_a_link_back_up_and_a_pipe_do_not_hold_up_the_walk(folder):
    folder.write({"a/b.jpg": picture()})
    (folder.path / "a/up").symlink_to(folder.path)
    os.mkfifo(folder.path / "pipe.jpg")
    folder.run(expect="1 added, 0 updated, 0 already there, 0 skipped, 0 failed")


def test_a_zip_cannot_write_or_read_outside_its_place(folder, tmp_path):
    (tmp_path / "secret.jpg").write_bytes(picture())
    link = zipfile.ZipInfo("link.jpg")
    link.external_attr = 0o120777 << 16
    names = ["../../out.jpg", f"{tmp_path}/absolute.jpg", "..\\..\\windows.jpg"]
    files = {name: picture() for name in names} | {link: str(tmp_path / "secret.jpg")}
    folder.write({"a.zip": zipped(files)}).run()
    assert set(folder.photos()) == {"out.jpg", "absolute.jpg", "windows.jpg"}
    assert {path.name for path in tmp_path.iterdir()} == {"photos", "secret.jpg", "site-files"}


def test_zips_nest_to_a_stated_depth(folder):
    inner = zipped({"4.jpg": picture()})
    for depth in (3, 2, 1):
        inner = zipped({f"{depth}.jpg": picture(), "inner.zip": inner})
    folder.write({"a.zip": inner}).run(expect="nested more than 3 deep")
    assert set(folder.photos()) == {"1.jpg", "2.jpg", "3.jpg"}


def test_a_bomb_is_refused_without_being_unpacked(folder, monkeypatch):
    monkeypatch.setattr(archives, "ALWAYS_UNPACKED_BYTES", 2**20)
    bomb = zipped({"a.jpg": picture() + bytes(2**22)})
    folder.write({"bomb.zip": bomb, "wrapped.zip": zipped({"bomb.zip": bomb})})
    assert folder.run().text.count("more than 100 times its size") == 2


def test_a_member_cannot_outgrow_its_stated_size(folder):
    data = picture() + bytes(2**20)
    liar = zipped({"a.jpg": data}).replace(len(data).to_bytes(4, "little"), b"\xe8\x03\0\0")
    folder.write({"a.zip": liar}).run(expect="Failed: photos/a.zip/a.jpg: It cannot be read")


def test_limits_on_bytes_and_pixels_refuse_only_what_is_over_them(folder, settings):
    settings.MAX_FILE_BYTES = settings.MAX_ARCHIVE_BYTES = 2**20
    settings.MAX_PIXELS = 10**6
    heavy = picture() + bytes(2**20)
    files = {"heavy.jpg": heavy, "wide.jpg": picture((2000, 1000)), "fine.jpg": picture()}
    text = (
        folder.write(files | {"big.zip": zipped({"a.jpg": heavy}, zipfile.ZIP_STORED)}).run().text
    )
    assert "heavy.jpg: The file is over the limit of 1 MB" in text
    assert "big.zip: The file is over the limit of 1 MB" in text
    assert "wide.jpg: The picture has 2 megapixels; the limit is 1" in text
    assert list(folder.photos()) == ["fine.jpg"]


def test_a_dry_run_tells_the_outcome_and_the_disk_and_changes_nothing(folder, tmp_path):
    twice = picture()
    folder.write({"old.jpg": picture()}).run()
    folder.write({"old.xmp": xmp(dc_subject=["new"]), "a.jpg": twice, "b.jpg": twice, "c.jpg": "x"})

    def stored():
        return sum(path.stat().st_size for path in (tmp_path / "site-files").glob("*/*/*"))

    before, size = folder.photos(), stored()
    summary = "1 added, 1 updated, 1 already there, 0 skipped, 1 failed"
    text = folder.run("--dry-run", expect=summary).text
    assert (folder.photos(), stored()) == (before, size)
    assert folder.owner.get("imports/").json()["count"] == 1
    folder.run(expect=summary)
    assert f"about {(stored() - size) / 1024:.1f} KB" in text


def test_a_missing_path_or_owner_stops_before_anything_is_added(folder):
    folder.write({"a.jpg": picture()})
    assert "no such file" in folder.command(folder.path, folder.path / "gone").text
    assert "no member named" in folder.command(folder.path, "--owner", "nobody").text
    assert folder.photos() == {}


def test_every_real_sample_is_read_right_by_import(folder):
    assert not folder.command(shared("samples"), "--owner", "owner").failed
    photos = folder.photos()
    for sample in json.loads(shared("samples/expected.json").read_text()):
        photo = photos.pop(unicodedata.normalize("NFC", sample["file"]))
        paths = [[tag] if tag == "f/2.8" else tag.split("/") for tag in sample["tags"]]
        assert photo["tags"] == list(dict.fromkeys(tag for path in paths for tag in path[::-1]))
        assert photo["title"] == (sample["title"] or "")
        assert all(photo[field] == sample[field] for field in ("width", "height", "taken"))
    assert photos == {}


def test_an_export_without_its_manifest_keeps_removed_keywords_removed(admin, folder, tmp_path):
    data = with_xmp(picture(), dc_subject=["kept", "removed"], dc_title=["Old"])
    admin.patch(f"photos/{admin.upload(data=data)}/", tags=["kept"], title="")
    call_command("export", tmp_path / "out", stdout=io.StringIO())
    (sidecar,) = (tmp_path / "out").rglob("*.xmp")

    imported = folder.write({"a.jpg": data, "a.jpg.xmp": sidecar.read_bytes()})
    imported.run()
    files = {"file": io.BytesIO(data + b"copy"), "sidecar": io.BytesIO(sidecar.read_bytes())}
    uploaded = admin.api.post("/api/v1/photos/", files).json()
    for photo in (folder.photos()["a.jpg"], uploaded):
        assert (photo["tags"], photo["title"]) == (["kept"], "")
