"""Whatever may say "private" keeps its photos from other members, even where it cannot be read."""

import json

import pytest

from tests.support.files import picture
from tests.support.media import video, xmp, zipped


def google(**said):
    return json.dumps({"photoTakenTime": {"timestamp": "1600000000"}, **said})


def shared_after_offer(folder):
    folder.command("--share", folder.last_import())
    return {name for name, shown in folder.field("visibility").items() if shown != "private"}


@pytest.mark.parametrize("top", ["Takeout/Zdjęcia Google", "Kopia/Zdjęcia", "Фото"])
@pytest.mark.parametrize(
    "document",
    ["{stem}.jpg.json", "{stem}.json", "{stem}.jpg.supplemental-metadata.json"],
)
def test_a_takeout_is_known_by_content_under_any_names(folder, top, document):
    said = {"plain": {}, "locked": {"inLockedFolder": True}, "binned": {"trashed": True}}
    long = "PXL_20240512_101500123_"
    files = {"missing.jpg": picture(), "метаданные.json": json.dumps({"title": "Озеро"})}
    for kind, more in said.items():
        files[f"{long}{kind}.jpg"] = picture()
        files[document.format(stem=long + kind)] = google(**more)
    folder.write({"a.zip": zipped({f"{top}/Озеро/{n}": data for n, data in files.items()})}).run()

    names = [f"{long}plain.jpg", f"{long}locked.jpg", "missing.jpg"]
    assert folder.field("tags") == {name: ["Озеро"] for name in names}
    assert set(folder.field("visibility").values()) == {"private"}
    assert shared_after_offer(folder) == {names[0]}


def test_the_clip_of_a_binned_or_locked_motion_photo_does_not_get_out(folder):
    files = {}
    for stem, more in {"a": {"trashed": True}, "b": {"inLockedFolder": True}}.items():
        files |= {f"{stem}.MP.jpg": picture(), f"{stem}.MP": video(title=stem)}
        files[f"{stem}.MP.jpg.json"] = google(**more)
    folder.write(files).run(expect="2 skipped")
    assert (list(folder.photos()), shared_after_offer(folder)) == (["b.MP.jpg"], set())


def test_iclouds_hidden_photos_stay_private_and_its_deleted_ones_stay_out(folder):
    date = '"Friday October 6,2023 12:11 PM GMT"'
    table = f"""imgName,fileChecksum,favorite,hidden,deleted,originalCreationDate
        plain.jpg,x,no,no,no,{date}
        hidden.jpg,x,no,yes,no,{date}
        deleted.jpg,x,no,no,yes,{date}"""
    files = {f"Photos/{name}.jpg": picture() for name in ("plain", "hidden", "deleted", "unlisted")}
    files |= {"Photos/Photo Details.csv": table, "Albums/Lake.csv": "Images\nplain.jpg"}
    assert not folder.write({"part.zip": zipped(files)}).run().failed

    assert folder.field("tags") == {"plain.jpg": ["Lake"], "hidden.jpg": [], "unlisted.jpg": []}
    assert folder.field("taken")["plain.jpg"] == "2023-10-06T12:11:00"
    assert shared_after_offer(folder) == {"plain.jpg"}


@pytest.mark.parametrize("name", ["manifest.csv", "tags.csv", "tags.txt"])
@pytest.mark.parametrize(
    "table",
    [
        "file,tags,visibility\na.jpg,scan;photo;subject;passport;id,private\nb.jpg,rome,",
        "file,tags,private\na.jpg,id,yes\nb.jpg,rome,no",
        "file,tags,Is hidden?\na.jpg,id,maybe\nb.jpg,rome,",
        "file,tags,public\na.jpg,id,no\nb.jpg,rome,yes",
        "file,tags,status\na.jpg,id,Private\nb.jpg,rome,done",
        "file,tags,is_shared\na.jpg,id,no\nb.jpg,rome,yes",
        "file,tags,public\na.jpg,id,\nb.jpg,rome,x",
        "file,private,kind,by\na.jpg,yes,scan,me\nb.jpg,no,photo,owner",
        "file,tags,visibility,a,b,c\na.jpg,id,private,,,\nb.jpg,title,shared,photo,owner,date",
        "file,privacy\na.jpg,private\nb.jpg,shared",
        "file,tags,visibility\nmisspelt.jpg,id,private\nb.jpg,rome,",
    ],
)
def test_a_table_keeps_a_photo_private_however_it_says_so(folder, name, table):
    folder.write({"a.jpg": picture(), "b.jpg": picture(), name: table}).run()
    assert folder.field("visibility") == {"a.jpg": "private", "b.jpg": "shared"}
    assert shared_after_offer(folder) == {"b.jpg"}


@pytest.mark.parametrize(
    ("name", "whole"),
    [
        ("a.xmp", xmp(tagsite_Private="True")),
        ("a.jpg.json", google(inLockedFolder=True).encode()),
        ("tags.csv", b'file,tags,private\na.jpg,"id",yes'),
    ],
    ids=["sidecar", "takeout", "table"],
)
def test_a_photo_waits_until_its_companion_can_be_read(folder, name, whole):
    assert folder.write({"a.jpg": picture(), name: whole[:-5]}).run(expect=name).failed
    assert folder.photos() == {}

    folder.write({name: whole}).run(expect="1 added")
    assert folder.field("visibility") == {"a.jpg": "private"}


def test_a_private_import_takes_a_photo_whose_sidecar_cannot_be_read(folder):
    folder.write({"a.jpg": picture(), "a.xmp": "<"}).run("--private", expect="a.xmp")
    assert folder.field("visibility") == {"a.jpg": "private"}


@pytest.mark.parametrize("sidecar", [xmp(tagsite_Private="True"), b"<"], ids=["private", "broken"])
def test_a_sidecar_without_its_picture_may_mean_a_renamed_one(folder, sidecar):
    folder.write({"renamed.jpg": picture(), "a.xmp": sidecar}).run()
    assert folder.field("visibility") == {"renamed.jpg": "private"}


def test_a_private_sidecar_outweighs_a_manifest_that_shares(folder):
    table = "file,tags,visibility\na.jpg,id,shared"
    folder.write({"a.jpg": picture(), "a.xmp": xmp(tagsite_Private="True"), "t.csv": table}).run()
    assert folder.field("visibility") == {"a.jpg": "private"}


@pytest.mark.parametrize(
    ("name", "table"),
    [
        ("manifest.csv", "name,tags,visibility\nother.jpg,id,private"),
        ("liste.csv", "Datei;Sichtbarkeit\na.jpg;privat"),
        ("meta/tags.csv", 'file,tags,private\na.jpg,"id,yes'),
    ],
)
def test_a_table_that_may_hide_a_photo_and_cannot_be_used_holds_it_back(folder, name, table):
    assert folder.write({"a.jpg": picture(), name: table}).run().failed
    assert folder.photos() == {}


def test_a_row_can_hide_a_photo_outside_its_tables_folder(folder):
    table = "file,tags,private\n../a.jpg,id,yes\nb.jpg,rome,no"
    folder.write({"a.jpg": picture(), "meta/b.jpg": picture(), "meta/tags.csv": table}).run()
    assert folder.field("visibility") == {"a.jpg": "private", "b.jpg": "shared"}


@pytest.mark.parametrize(
    "table",
    [
        "SourceFile,Keywords,SensitivityType,DNGPrivateData\na.jpg,rome,Standard,(Binary data)",
        "file,tags,public\na.jpg,rome,",
        "item,cost,private\nflight,200,yes",
    ],
)
def test_a_table_that_says_nothing_of_a_photos_privacy_does_not_hide_it(folder, table):
    assert not folder.write({"a.jpg": picture(), "table.csv": table}).run().failed
    assert folder.field("visibility") == {"a.jpg": "shared"}


def test_a_locked_photo_does_not_borrow_the_data_of_one_with_a_similar_name(folder):
    start = "x" * 46
    files = {name: picture() for name in (f"{start}a.jpg", f"{start}b.jpg", f"{start}a.png")}
    files[f"{start}.json"] = google(title=f"{start}a.jpg")
    files[f"{start}(1).json"] = google(title=f"{start}b.jpg", inLockedFolder=True)
    files[f"{start}(2).json"] = google(title=f"{start}a.png", inLockedFolder=True)
    files |= {"trip.jpg": picture(), "trip.jpg.json": google(), "trip.png": picture()}
    folder.write(files).run()
    assert shared_after_offer(folder) == {f"{start}a.jpg", "trip.jpg"}
