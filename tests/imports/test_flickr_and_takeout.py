"""The exports of Flickr and of Google Photos."""

import io
import json

from django.core.management import call_command

from tests.support.files import picture
from tests.support.media import exif, video, xmp, zipped


def flickr(documents, pictures):
    texts = {name: json.dumps(document) for name, document in documents.items()}
    return {"72157_ab12_part1.zip": zipped(texts), "data-download-1.zip": zipped(pictures)}


def test_a_flickr_export_keeps_tags_albums_and_privacy(folder):
    documents = {
        "photo_11111111.json": {
            "name": "Fish &amp; chips",
            "description": '<b>From</b> <a href="https://example.org/" rel="x">here</a>, 1 < 2',
            "date_taken": "2010-05-06 07:08:09",
            "tags": [{"tag": "zebra"}, {"tag": "big ben"}, "plain", {"tag": 2010}, None],
            "privacy": "public",
            "license": "Attribution License",
        },
        "photo_22222222222.json": {"privacy": "friend & family", "tags": None, "geo": []},
        "photo_33333333.json": {"privacy": "public"},
        "photo_44444444.json": {"privacy": "public"},
        "albums.json": {"albums": [{"title": "London", "photos": ["11111111", 22222222222, "0"]}]},
        "account_profile.json": {"email": "secret"},
    }
    first, second = "like-22222222222_11111111_o.jpg", "22222222222_a1b2c3d4e5.jpg"
    pictures = {first: picture(), second: picture(), "lost_99999999_o.jpg": picture()}
    result = folder.write(flickr(documents, pictures | {"clip_44444444.mp4": video()})).run()
    assert not result.failed
    assert "photo_33333333.json: Its picture is not among" in result.text
    assert "account_profile" not in result.text
    photo = folder.photos()[first]
    assert photo["tags"] == ["zebra", "big ben", "plain", "2010", "London"]
    assert (photo["title"], photo["taken"]) == ("Fish & chips", "2010-05-06T07:08:09")
    assert photo["description"] == "From here (https://example.org/), 1 < 2"
    assert folder.field("tags")[second] == ["London"]
    assert folder.field("visibility") == {
        first: "public",
        second: "private",
        "lost_99999999_o.jpg": "private",
        "clip_44444444.mp4": "public",
    }
    folder.command("--share", folder.last_import())
    assert folder.field("visibility")[second] == "private"


def test_flickrs_rotation_turns_only_a_file_without_a_turn_of_its_own(folder):
    documents = {f"photo_{id_}.json": {"rotation": 90} for id_ in (11111111, 22222222)}
    pictures = {
        "a_11111111_o.jpg": picture((60, 40)),
        "b_22222222_o.jpg": picture((60, 40), exif=exif(Orientation=6)),
    }
    folder.write(flickr(documents, pictures)).run()
    assert list(folder.field("width").values()) == [40, 40]


def test_private_holds_for_what_was_public_on_flickr(folder):
    files = flickr({"photo_11111111.json": {"privacy": "public"}}, {"11111111_o.jpg": picture()})
    folder.write(files).run("--private")
    assert folder.field("visibility") == {"11111111_o.jpg": "private"}


def google(description, **more):
    taken = {"timestamp": "1600000000"}
    return json.dumps({"description": description, "photoTakenTime": taken, **more})


def in_takeout(files):
    return zipped({f"Takeout/Google Photos/{name}": data for name, data in files.items()})


def test_takeout_sidecars_pair_under_all_their_names_and_across_zips(folder):
    long = "a very long name that a phone gave to a screenshot.jpg"
    pairs = {
        "old.jpg": "old.jpg.json",
        "IMG.jpg": "IMG.jpg.supplemental-metadata.json",
        "IMG(1).jpg": "IMG.jpg.supplemental-metadata(1).json",
        "IMG-edited.jpg": "IMG.jpg.supplemental-metadata.json",
        "IMG-modifié.jpg": "IMG.jpg.supplemental-metadata.json",
        "own(2).jpg": "own(2).jpg.supplemental-metadata.json",
        "PXL_20210101_101010101.MP.jpg": "PXL_20210101_101010101.MP.jpg.supplemental-met.json",
        long: f"{long[:46]}.json",
    }
    year = "Photos from 2020/"
    pictures = in_takeout({year + name: picture() for name in pairs})
    documents = in_takeout({year + name: google(name) for name in pairs.values()})
    folder.write({"takeout-001.zip": pictures, "takeout-002.zip": documents}).run(
        expect="0 skipped"
    )
    assert folder.field("description") == pairs


def test_a_takeout_is_private_until_its_owner_takes_the_offer(folder, other, settings):
    settings.TIME_ZONE = "Asia/Tokyo"
    twice = picture(exif=exif(DateTimeOriginal="2020:09:13 05:26:40"))
    files = {
        "Photos from 2020/a.jpg": twice,
        "Photos from 2020/a.jpg.json": google(""),
        "Photos from 2020/b.HEIC": picture(),
        "Photos from 2020/b.HEIC.json": google(""),
        "Photos from 2020/alone.jpg": picture(),
        "Rome/a.jpg": twice,
        "Rome/metadata.json": json.dumps({"title": "Rome: 2020", "description": "Album"}),
        "Bin/c.jpg": picture(),
        "Bin/c.jpg.json": google("", trashed=True),
    }
    result = folder.write({"takeout.zip": in_takeout(files)}).run(expect="does not learn from")
    assert folder.field("tags") == {"a.jpg": ["Rome: 2020"], "b.HEIC": [], "alone.jpg": []}
    times = {"a.jpg": "2020-09-13T05:26:40", "b.HEIC": "2020-09-13T21:26:40", "alone.jpg": None}
    assert folder.field("taken") == times
    assert other.finds() == []
    assert f"--share {folder.last_import()}" in result.text
    folder.command("--share", folder.last_import())
    assert len(other.finds()) == 2
    assert folder.field("visibility")["alone.jpg"] == "private"


def test_a_date_that_was_corrected_in_google_photos_beats_the_files(folder):
    scan = picture(exif=exif(DateTimeOriginal="2023:01:05 10:00:00"))
    folder.write({"takeout.zip": in_takeout({"a/a.jpg": scan, "a/a.jpg.json": google("")})}).run()
    assert folder.field("taken") == {"a.jpg": "2020-09-13T12:26:40"}


def test_what_came_from_flickr_survives_an_export_and_an_import(folder, other, tmp_path):
    documents = {"photo_11111111.json": {"rotation": 90, "tags": ["=b;c", "a"], "name": "T"}}
    own = xmp(lr_hierarchicalSubject=["Peru|Lima"], dc_subject=["removed"], xmp_Rating=3)
    pictures = {"a_11111111_o.jpg": picture((60, 40), xmp=own), "b_22222222.mp4": video()}
    folder.write(flickr(documents, pictures)).run()
    folder.edit("a_11111111_o.jpg", tags=["a", "Lima", "=b;c", "Peru"], creator="Ann")
    call_command("export", str(tmp_path / "out"), stdout=io.StringIO())
    before = folder.photos()
    for name in before:
        folder.delete(name)
    folder.owner.post("trash/empty/")
    assert not folder.command(tmp_path / "out", "--owner", "other").failed
    after = {photo["filename"]: photo for photo in other.get("photos/").json()["results"]}
    same = [
        "tags",
        "keyword_paths",
        "title",
        "creator",
        "rating",
        "visibility",
        "width",
        "duration",
    ]
    for name, photo in before.items():
        assert [after[name][field] for field in same] == [photo[field] for field in same]
