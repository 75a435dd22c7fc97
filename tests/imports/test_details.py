"""What imports add to the details, and what photos of an earlier release gain."""

import io
import json

import pytest
from django.core.files.storage import default_storage
from django.core.management import call_command

from apps.files.metadata import LATER_FIELDS
from apps.imports import backfill
from apps.imports.models import Import, KnownFile
from apps.jobs import scheduler
from apps.photos.models import Event, Photo
from tests.photos.test_details import read, shot, tagged_in_windows
from tests.support.files import picture


@pytest.fixture
def bring(owner, tmp_path):
    def bring(files, start="Trips"):
        for name, data in files.items():
            (path := tmp_path / "Trips" / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data if isinstance(data, bytes) else data.encode())
        call_command("import", tmp_path / start, owner="owner", stdout=io.StringIO())
        return dict(Photo.objects.values_list("filename", "pk"))

    return bring


def as_stored_earlier(**more):
    Photo.objects.update(lacks_details=True, folder="", **dict.fromkeys(LATER_FIELDS, ""), **more)
    Event.objects.all().delete()
    for source in KnownFile.objects.all():
        layers = {
            "file": {},
            **{n: v for n, v in source.metadata["layers"].items() if n == "manifest"},
        }
        source.metadata, source.fingerprint = {"layers": layers, "asked": "", "given": "shared"}, ""
        source.save()


def test_the_folder_starts_at_the_one_given_and_stays_the_first(owner, bring):
    data = picture()
    pk = bring({"2019/Oslo/a.jpg": data, "Best/a.jpg": data})["a.jpg"]
    bring({}, start="Trips/2019")
    bring({}, start="Trips/2019/Oslo/a.jpg")
    assert read(owner, pk, "folder", "version") == ["Trips/2019/Oslo", 1]


def test_takeout_and_flickr_give_people_and_positions(owner, bring):
    google = {
        "creationTime": {},
        "people": [{"name": "Ann"}],
        "geoData": {"latitude": 0.0, "longitude": 0.0},
    }
    google["geoDataExif"] = {"latitude": 60.3975, "longitude": 5.3246}
    flickr = {"geo": [{"latitude": "60397500", "longitude": "5324600"}]}
    ids = bring({
        "g/a.jpg": picture(), "g/a.jpg.json": json.dumps(google),
        "f/b_12345_o.jpg": picture(), "f/photo_12345.json": json.dumps(flickr),
    })  # fmt: skip
    assert set(owner.finds("place:bergen")) == set(ids.values())
    assert owner.finds("person:ann") == [ids["a.jpg"]]


def test_a_manifest_gives_vague_dates_people_and_places(owner, bring):
    manifest = (
        "file,tags,date,people,city,country,lat,lon\na.jpg,x,c. 1890,Ann; Bo,Bergen,Norway,60.4,5.3"
    )
    pk = bring({"a.jpg": picture(), "manifest.csv": manifest})["a.jpg"]
    expected = ["circa", ["Ann", "Bo"], "Bergen, Norway", {"latitude": 60.4, "longitude": 5.3}]
    assert read(owner, pk, "taken_precision", "people", "place", "coordinates") == expected


def test_stored_photos_gain_what_nobody_has_edited(owner, bring, monkeypatch):
    ids = bring({name: shot() for name in ("x/2019-03-12.jpg", "edited.jpg", "lost.jpg")})
    plain, edited, lost = (ids[name] for name in ("2019-03-12.jpg", "edited.jpg", "lost.jpg"))
    as_stored_earlier(taken="")
    owner.patch(f"photos/{edited}/", camera="Leica", lens="mistake")
    owner.patch(f"photos/{edited}/", lens="")
    default_storage.delete(Photo.objects.get(pk=lost).main_file.stored_name)
    new = owner.upload(data=shot())
    assert new not in [photo.pk for photo in backfill.waiting()]
    monkeypatch.setattr(backfill, "PHOTOS_AT_ONCE", 2)
    scheduler.run_until_idle()
    expected = ["Trips/x", "NIKON Z 6", "Bergen, Norway", "2019-03-12T00:00:00"]
    assert read(owner, plain, "folder", "camera", "place", "taken") == expected
    assert read(owner, edited, "camera", "lens", "place") == ["Leica", "", "Bergen, Norway"]
    assert read(owner, lost, "folder", "camera") == ["Trips", ""]
    assert not backfill.waiting()

    owner.patch(f"photos/{plain}/", coordinates=None, folder="")
    bring({})
    assert read(owner, plain, "coordinates", "folder") == [None, ""]
    owner.post(f"imports/{Import.objects.last().pk}/undo/")
    scheduler.run_until_idle()
    assert owner.finds() == [new]


def test_only_videos_that_visitors_cannot_see_gain_windows_tags(owner):
    shared = owner.upload(name="a.mp4", data=tagged_in_windows("regatta"))
    public = owner.upload(name="b.mp4", data=tagged_in_windows("harbour"), visibility="public")
    for pk in (shared, public):
        owner.patch(f"photos/{pk}/", tags=["own"])
    as_stored_earlier(rating=0)
    backfill.fill_some()
    assert read(owner, shared, "tags", "rating") == [["own", "regatta"], 4]
    assert read(owner, public, "tags", "rating") == [["own"], 0]


def test_importing_the_same_files_again_brings_the_new_details(owner, bring):
    pk = bring({"a.jpg": shot()})["a.jpg"]
    as_stored_earlier()
    bring({})
    assert read(owner, pk, "folder", "camera") == ["Trips", "NIKON Z 6"]


@pytest.mark.parametrize("column", ["label", "state", "folder"])
def test_a_detail_that_says_private_in_a_manifest_hides_the_photo(owner, bring, column):
    ids = bring({"a.jpg": picture(), "list.csv": f"file,tags,{column}\na.jpg,x,Private"})
    assert read(owner, ids["a.jpg"], "visibility") == ["private"]
