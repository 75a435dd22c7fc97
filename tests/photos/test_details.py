"""People, places, cameras, folders and vague dates: read, edited and exported."""

import csv
import io
import json
import shutil
import struct
import subprocess

import pytest
from django.core.management import call_command
from PIL import ExifTags, Image

from apps.files.places import pair_in
from apps.files.xmp import read_sidecar
from apps.photos import fields
from apps.photos.gazetteer import place_near
from tests.support import media
from tests.support.files import picture

REGIONS = b"""<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"
  xmlns:m="http://www.metadataworkinggroup.com/schemas/regions/"
  xmlns:MP="http://ns.microsoft.com/photo/1.2/" xmlns:lr="http://ns.adobe.com/lightroom/1.0/"
  xmlns:RI="http://ns.microsoft.com/photo/1.2/t/RegionInfo#"
  xmlns:R="http://ns.microsoft.com/photo/1.2/t/Region#" xmlns:exif="http://ns.adobe.com/exif/1.0/"
  xmlns:e="http://iptc.org/std/Iptc4xmpExt/2008-02-29/">
<rdf:Description exif:GPSLatitude="33,51.408S" exif:GPSLongitude="151,12,55.08E">
  <e:PersonInImage><rdf:Bag><rdf:li>Ann</rdf:li></rdf:Bag></e:PersonInImage>
  <m:Regions rdf:parseType="Resource"><m:RegionList><rdf:Bag>
    <rdf:li><rdf:Description m:Name="Bo" m:Type="Face"/></rdf:li>
    <rdf:li rdf:parseType="Resource"><m:Name>ann</m:Name></rdf:li>
    <rdf:li m:Name="Rex" m:Type="Pet"/><rdf:li m:Name="ffffffffffffffff" m:Type="Face"/>
  </rdf:Bag></m:RegionList></m:Regions>
  <MP:RegionInfo rdf:parseType="Resource"><RI:Regions><rdf:Bag>
    <rdf:li R:PersonDisplayName="Cy"/>
  </rdf:Bag></RI:Regions></MP:RegionInfo>
  <lr:hierarchicalSubject><rdf:Bag><rdf:li>People|Family</rdf:li><rdf:li>People|Family|Di</rdf:li>
    <rdf:li>People|children</rdf:li></rdf:Bag></lr:hierarchicalSubject>
  <e:LocationShown><rdf:Bag><rdf:li e:City="Sydney" e:CountryName="Australia"/></rdf:Bag>
  </e:LocationShown>
</rdf:Description></rdf:RDF>"""
DETAILS = {
    "headline": "At the quay", "people": ["Lee, Ann", "Bo Ray"], "camera": "NIKON Z 6",
    "lens": "50mm f/1.8", "exposure": "1/250 s, f/2.8, ISO 400, 50 mm", "label": "Red",
    "folder": "Trips/Oz", "coordinates": {"latitude": -33.8568, "longitude": 151.2153},
    "taken": "1920-01-01T00:00:00", "taken_precision": "decade",
}  # fmt: skip


def shot(north=(60, 23, 51), east=(5, 19, 28.56), hemispheres="NE"):
    block = Image.Exif()
    block.update({ExifTags.Base.Make: "NIKON CORPORATION", ExifTags.Base.Model: "NIKON Z 6"})
    settings = {0x829A: 0.004, 0x829D: 2.8, 0x8827: 400, 0x920A: 50.0, 0xA434: "50mm f/1.8"}
    block.get_ifd(ExifTags.IFD.Exif).update(settings)
    position = {1: hemispheres[0], 2: north, 3: hemispheres[1], 4: east}
    block.get_ifd(ExifTags.IFD.GPSInfo).update(position)
    return media.with_segment(picture(), 0xE1, block.tobytes())


def tagged_in_windows(*tags):
    def sized(data):
        return struct.pack(">I", len(data) + 4) + data

    def entry(name, values):
        counted = struct.pack(">I", len(name)) + name + struct.pack(">I", len(values))
        return sized(counted + b"".join(map(sized, values)))

    texts = [b"\0\x08" + f"{tag}\0".encode("utf-16-le") for tag in tags]
    rating = entry(b"WM/SharedUserRating", [b"\0\x13" + struct.pack("<Q", 75)])
    box, data = sized(b"Xtra" + entry(b"WM/Category", texts) + rating), bytearray(media.video())
    for name in (b"moov", b"udta"):  # Both reach to the end of the file.
        at = data.rindex(name) - 4
        data[at : at + 4] = struct.pack(">I", len(data) - at + len(box))
    return bytes(data + box)


def read(person, pk, *names):
    photo = person.get(f"photos/{pk}/").json()
    return [photo[name] for name in names] if names else photo


def test_the_camera_and_the_place_near_it_are_read_from_exif(owner):
    photo = read(owner, owner.upload(data=shot()))
    assert all(photo[name] == DETAILS[name] for name in ("camera", "lens", "exposure"))
    assert photo["coordinates"] == {"latitude": 60.3975, "longitude": 5.3246}
    assert photo["place"] == "Bergen, Norway"
    west = owner.upload(data=shot((34, 36, 0), (58, 22, 48), "SW"))
    assert read(owner, west)["place"].endswith("Buenos Aires, Argentina")
    no_fix = owner.upload(data=shot((0, 0, 0), (0, 0, 0)))
    assert read(owner, no_fix, "coordinates", "place") == [None, ""]


def test_people_and_places_are_read_in_each_spelling_of_xmp():
    said = read_sidecar(REGIONS)
    assert (said.people, said.place) == ("Ann; Bo; Cy; Di", "|Sydney||Australia")
    assert said.coordinates == "-33.8568, 151.2153"


def test_a_place_and_a_headline_are_read_from_iptc_with_a_month(owner):
    said = [(90, "Tromsø"), (101, "Norway"), (105, "First sun"), (55, "19540600")]
    pk = owner.upload(data=media.with_iptc(picture(), said))
    expected = ["Tromsø, Norway", "First sun", "1954-06-01T00:00:00", "month"]
    assert read(owner, pk, "place", "headline", "taken", "taken_precision") == expected


def test_a_video_gives_its_position_and_what_windows_wrote(owner):
    pk = owner.upload(name="a.mp4", data=tagged_in_windows("regatta", "Ålesund"))
    position = {"latitude": 48.8584, "longitude": 2.2945}
    assert read(owner, pk, "tags", "rating", "coordinates") == [["regatta", "Ålesund"], 4, position]


def test_a_name_gives_the_date_only_if_nothing_else_does(owner):
    name, dated = "IMG-20190312-WA0004.jpg", media.with_xmp(picture(), photoshop_DateCreated=1923)
    assert read(owner, owner.upload(name=name), "taken", "taken_precision") == [
        "2019-03-12T00:00:00",
        "day",
    ]
    assert read(owner, owner.upload(name=name, data=dated), "taken_precision") == ["year"]


@pytest.mark.parametrize(
    ("position", "end"),
    [
        ((48.8867, 2.3431), "Paris, France"),
        ((40.758, -73.9855), "New York City, New York, United States"),
        ((-16.8, 179.99), "Fiji"),
    ],
)
def test_a_position_is_named_by_its_city_and_country(position, end):
    assert place_near(*position).endswith(end)
    assert place_near(0, -30) == ""


@pytest.mark.parametrize(
    "text",
    ["-33.86, 151.2", "-33.86,151.2", "-33.86 151.2", "-33,86; 151,2", "33.86° S, 151.2° E",
     "33°51'36\"S 151°12'0\"E", "33 deg 51' 36.00\" S, 151 deg 12' 0.00\" E", "S33.86 E151.2"],
)  # fmt: skip
def test_coordinates_can_be_typed_as_maps_show_them(text):
    assert pair_in(text) == pytest.approx((-33.86, 151.2))


@pytest.mark.parametrize("text", ["Bergen", "91, 5", "60.4", "nan, 5", "5 E, 60 N"])
def test_what_is_no_position_is_refused(owner, text):
    response = owner.patch(f"photos/{owner.upload()}/", coordinates=text)
    assert response.status_code == 400
    assert "not coordinates" in response.text


@pytest.mark.parametrize("taken", ["1923", "June 1954", "c. 1890", "1920s", "1954-06-12"])
def test_a_photo_that_is_sent_back_does_not_change(owner, taken):
    pk = owner.upload(data=shot(), taken=taken, people=["Lee, Ann"])
    photo = read(owner, pk)
    assert owner.patch(f"photos/{pk}/", **photo).json() == photo
    assert owner.patch(f"photos/{pk}/", taken=photo["taken"]).json() == photo
    form = owner.pages.get(f"/photos/{pk}/edit/").context["values"]
    assert owner.pages.post(f"/photos/{pk}/edit/", form | {"opened": ""}).status_code == 302
    assert read(owner, pk) == photo
    moved = owner.patch(f"photos/{pk}/", **photo | {"taken": "2001-02-03T04:05:06"}).json()
    assert (moved["taken"], moved["taken_precision"]) == ("2001-02-03T04:05:06", "second")


@pytest.mark.parametrize(
    ("stored", "typed", "precision"),
    [("1890", "c. 1890", "circa"), ("1920s", "1920", "year"), ("c. 1890", "1891", "year")],
)
def test_a_vague_date_holds_over_the_precision_that_was_read(owner, stored, typed, precision):
    pk = owner.upload(taken=stored)
    changed = owner.patch(f"photos/{pk}/", **read(owner, pk) | {"taken": typed}).json()
    assert changed["taken_precision"] == precision


def test_half_a_position_is_refused(owner):
    response = owner.patch(f"photos/{owner.upload()}/", coordinates={"latitude": 60.4})
    assert (response.status_code, "not coordinates" in response.text) == (400, True)


def test_a_place_typed_on_the_page_is_kept_even_if_it_is_the_one_near(owner, other):
    pk = owner.upload(data=shot())
    near, form = read(owner, pk)["place"], owner.pages.get(f"/photos/{pk}/edit/").context["values"]
    assert read(other, pk)["place"] == form["place"] == ""
    owner.pages.post(f"/photos/{pk}/edit/", form | {"place": near})
    assert read(other, pk)["place"] == near


def test_removing_the_coordinates_removes_their_place_and_can_be_undone(owner):
    pk = owner.upload(data=shot())
    cleared = owner.patch(f"photos/{pk}/", **read(owner, pk) | {"coordinates": None}).json()
    assert (cleared["place"], owner.finds("Bergen")) == ("", [])
    step = owner.get(f"photos/{pk}/history/").json()["results"][0]
    owner.post(f"photos/{pk}/history/{step['revision']}/undo/")
    assert owner.finds("Bergen") == [pk]


@pytest.mark.parametrize(
    ("typed", "levels"),
    {
        "Bergen": "|Bergen||", "Norway": "|||Norway", "Moab, Utah": "|Moab|Utah|",
        "Bryggen, Bergen, Norway": "Bryggen|Bergen||Norway",
        "Bergen, Vestland, Norway": "|Bergen|Vestland|Norway",
    }.items(),
)  # fmt: skip
def test_the_names_of_a_typed_place_are_put_at_their_levels(typed, levels):
    assert fields.DETAILS["place"].clean(typed) == levels


@pytest.fixture
def exported(owner, tmp_path):
    pk = owner.upload(data=media.with_iptc(shot(), [(92, "The Rocks"), (101, "Australia")]))
    owner.patch(f"photos/{pk}/", **DETAILS)
    cleared = owner.upload(name="cleared.jpg", data=shot())
    owner.patch(f"photos/{cleared}/", camera="", coordinates=None, exposure="bulb, tripod")
    call_command("export", tmp_path / "out", stdout=io.StringIO())
    return tmp_path / "out"


@pytest.mark.parametrize("lost", ["*.xmp", "manifest.csv"])
def test_an_export_imports_as_it_was_by_its_manifest_or_its_sidecars(exported, owner, other, lost):
    for path in exported.rglob(lost):
        path.unlink()
    call_command("import", exported, owner="other", stdout=io.StringIO())
    ours, theirs = (
        {
            p["filename"]: [p[n] for n in [*DETAILS, "place"]]
            for p in each.search("is:mine")["results"]
        }
        for each in (owner, other)
    )
    assert ours == theirs
    assert "The Rocks, Australia" in ours["photo.jpg"]


def test_an_export_of_an_earlier_release_leaves_the_new_details_to_its_files(exported, other):
    with (exported / "manifest.csv").open(encoding="utf-8-sig") as file:
        rows = [row[:13] for row in csv.reader(file)]
    with (exported / "manifest.csv").open("w") as file:
        csv.writer(file).writerows(rows)
    call_command("import", exported, owner="other", stdout=io.StringIO())
    assert len(other.finds("is:mine camera:nikon")) == 2


@pytest.mark.skipif(not shutil.which("exiftool"), reason="ExifTool is not installed")
def test_exiftool_reads_the_details_of_a_sidecar(exported):
    command = ["exiftool", "-json", "-n", exported / "photos/1920/photo.jpg.xmp"]
    (said,) = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    expected = {
        "PersonInImage": DETAILS["people"], "Location": "The Rocks", "Country": "Australia",
        "Model": "NIKON Z 6", "LensModel": "50mm f/1.8", "ExposureTime": 0.004, "FNumber": 2.8,
        "ISO": 400, "FocalLength": 50, "Label": "Red", "Headline": "At the quay",
        "GPSLatitude": -33.8568, "GPSLongitude": 151.2153, "DateCreated": 1920, "City": None,
    }  # fmt: skip
    assert {name: said.get(name) for name in expected} == expected
