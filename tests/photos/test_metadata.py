"""What files say about themselves, as an upload reads it."""

import io
import shutil
import subprocess

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from PIL import Image, PngImagePlugin

from tests.support.files import picture
from tests.support.media import exif, with_iptc, with_segment, with_xmp, xmp


@pytest.fixture
def read(owner):
    def read(data, name="photo.jpg", **fields):
        response = owner.send_file(data, name, **fields)
        assert response.status_code == 201, response.content
        return response.json()

    return read


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_iptc_is_right_without_a_charset_marker(read, encoding):
    fields = [(5, "Zoë’s café"), (25, "Öl"), (25, "€5"), (120, "À table"), (80, "Åsa"), (116, "©")]
    photo = read(with_iptc(picture(), [*fields, (55, "20190304"), (60, "101112+0200")], encoding))
    assert (photo["title"], photo["description"]) == ("Zoë’s café", "À table")
    assert (photo["tags"], photo["creator"], photo["copyright"]) == (["Öl", "€5"], "Åsa", "©")
    assert photo["taken"] == "2019-03-04T10:11:12"


def test_keywords_of_all_fields_are_merged_without_repeats(read):
    data = picture(exif=exif(XPKeywords="windows;SEA"))
    data = with_iptc(data, [(25, "iptc"), (25, "sea"), (25, "x" * 64)])
    flat = ["sea", "x" * 70]
    data = with_xmp(data, lr_hierarchicalSubject=["a|b"], digiKam_TagsList=["c/d"], dc_subject=flat)
    assert read(data)["tags"] == ["b", "a", "d", "c", *flat, "iptc", "windows"]


@pytest.mark.parametrize("container", ["Bag", "Seq"])
@pytest.mark.parametrize(
    "field",
    [{"lr_hierarchicalSubject": ["Places|Peru|Lima"]}, {"digiKam_TagsList": ["Places/Peru/Lima"]}],
)
def test_a_path_gives_each_level_the_most_specific_first(read, container, field):
    photo = read(picture(xmp=xmp(container, dc_subject=["Peru", "dusk", "Lima"], **field)))
    assert photo["tags"] == ["Lima", "Peru", "Places", "dusk"]
    assert photo["keyword_paths"] == [["Places", "Peru", "Lima"]]


def test_a_slash_in_a_name_is_not_taken_for_a_level(read):
    packet = xmp(
        lr_hierarchicalSubject=["Bands|AC/DC"],
        digiKam_TagsList=["Bands/AC/DC", "f/2.8"],
        dc_subject=["f/2.8"],
    )
    assert read(picture(xmp=packet))["tags"] == ["AC/DC", "Bands", "f/2.8"]


def test_windows_fields_are_read(read):
    block = exif(XPTitle="Ā 花", XPKeywords="a, b; Ω;", XPComment="Hi", XPAuthor="Jo", Rating=4)
    photo = read(picture(exif=block))
    assert (photo["title"], photo["tags"], photo["description"]) == ("Ā 花", ["a, b", "Ω"], "Hi")
    assert (photo["creator"], photo["rating"]) == ("Jo", 4)


def test_exif_text_may_be_utf8_and_a_cameras_name_is_no_caption(read):
    block = exif(Artist="Łukasz".encode(), ImageDescription="OLYMPUS DIGITAL CAMERA   ")
    photo = read(picture(exif=block))
    assert (photo["creator"], photo["description"]) == ("Łukasz", "")


@pytest.mark.parametrize("suffix", ["jpg", "png", "webp", "tiff", "avif", "heif", "gif"])
def test_what_exiftool_writes_is_read_from_every_format(read, tmp_path, suffix):
    if not shutil.which("exiftool"):
        pytest.skip("ExifTool is not on PATH")
    path = tmp_path / f"photo.{suffix}"
    path.write_bytes(picture((64, 64), Image.registered_extensions()[path.suffix]))
    tags = {
        "XMP:Title": "Título", "XMP:Description": "Caption", "XMP:Creator": "Ann", "XMP:Rating": 3,
        "XMP:Rights": "CC0", "XMP:HierarchicalSubject": "a|b", "IPTC:Keywords": "iptc",
        "DateTimeOriginal": "2020:02:03 04:05:06",
    }  # fmt: skip
    subprocess.run(["exiftool", "-q", *(f"-{k}={v}" for k, v in tags.items()), path], check=True)
    photo = read(path.read_bytes())
    fields = ["title", "description", "creator", "rating", "copyright", "taken", "note"]
    expected = ["Título", "Caption", "Ann", 3, "CC0", "2020-02-03T04:05:06", ""]
    assert [photo[field] for field in fields] == expected
    assert photo["tags"] == ["b", "a", *["iptc"] * (suffix in ("jpg", "png", "tiff"))]


def test_xmp_is_found_where_imagemagick_puts_it_in_a_png(read):
    packet, text = xmp(dc_subject=["fern"]), PngImagePlugin.PngInfo()
    text.add_text("Raw profile type xmp", f"\nxmp\n{len(packet):8}\n{packet.hex()}\n", zip=True)
    assert read(picture(format="PNG", pnginfo=text))["tags"] == ["fern"]


def test_a_sidecars_title_and_date_win_and_its_keywords_join(read):
    data = picture(
        exif=exif(DateTimeOriginal="2001:01:01 01:01:01"),
        xmp=xmp(dc_title=["Old"], dc_subject=["inside"], dc_creator=["Ann", "Bo"]),
    )
    packet = xmp(dc_title=["New"], dc_subject=["beside"], exif_DateTimeOriginal="2002-02-02T02:02Z")
    photo = read(data, sidecar=SimpleUploadedFile("photo.xmp", packet), tags=["typed"])
    assert (photo["title"], photo["taken"]) == ("New", "2002-02-02T02:02:00")
    assert (photo["tags"], photo["creator"]) == (["typed", "beside", "inside"], "Ann; Bo")


def test_the_upload_form_pairs_sidecars_without_scripts(owner):
    files = {"A.JPG": picture(), "a.xmp": xmp(dc_subject=["beside"])}
    uploads = [SimpleUploadedFile(name, data) for name, data in files.items()]
    owner.pages.post("/upload/", {"file": uploads, "visibility": "shared"})
    assert [photo["tags"] for photo in owner.get("photos/").json()["results"]] == [["beside"]]


@pytest.mark.parametrize(
    "tags",
    [
        {},
        {"DateTimeOriginal": "0000:00:00 00:00:00"},
        {"DateTimeOriginal": "2021:02:30 10:00:00"},
        {"DateTimeOriginal": "1970:01:01 00:00:00"},
        {"DateTimeOriginal": "    :  :     :  :  "},
        {"DateTime": "2021:02:03 10:00:00"},
    ],
)
def test_a_zero_impossible_or_missing_date_is_unknown(read, tags):
    assert read(picture(exif=exif(**tags), xmp=xmp(xmp_ModifyDate="2022-01-01")))["taken"] is None


def test_an_offset_does_not_move_the_cameras_clock(read, owner):
    late = exif(DateTimeOriginal="2023:12:31 23:30:00", OffsetTimeOriginal="-08:00")
    photos = [picture(exif=late), picture(xmp=xmp(xmp_CreateDate="2023-12-31T23:30:00.5-08:00"))]
    assert [read(data)["taken"] for data in photos] == ["2023-12-31T23:30:00"] * 2
    assert len(owner.finds("year:2023")) == 2


def test_odd_keywords_are_each_one_tag_that_can_be_found_and_removed(read, owner):
    odd = ["a/b", "x, y", ".jpg", "it's", '12" pot', "R&D", "C#", "🌸", "花", "2024", "a;b"]
    photo = read(picture(xmp=xmp(dc_subject=[*odd, "Sunset", "sunset", "é", "e\u0301", "e"])))
    assert photo["tags"] == [*odd, "Sunset", "é", "e"]
    for tag in odd:
        [completion] = [t for t in owner.get("tags/", q=tag).json()["results"] if t["name"] == tag]
        assert owner.finds(completion["query"]) == [photo["id"]]
        left = owner.api.delete(f"/api/v1/photos/{photo['id']}/tags/", {"name": tag}, "json")
        assert tag not in left.json()["tags"]


@pytest.mark.parametrize(
    "block",
    [
        b"Exif\0\0II*\0\xff\xff\xff\x7f",
        b"Exif\0\0garbage",
        b"http://ns.adobe.com/xap/1.0/\0<x:xmpmeta><unclosed>",
        b'http://ns.adobe.com/xap/1.0/\0<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>',
    ],
)
def test_damaged_metadata_costs_neither_the_photo_nor_the_rest(read, block):
    assert read(with_iptc(with_segment(picture(), 0xE1, block), [(25, "ok")]))["tags"] == ["ok"]


def test_two_hundred_keywords_are_kept_and_an_excess_is_cut_with_a_note(read):
    names = [f"tag {number}" for number in range(600)]
    assert read(picture(xmp=xmp(dc_subject=names[:200])))["tags"] == names[:200]
    photo = read(picture(xmp=xmp(dc_subject=names)))
    assert photo["tags"] == names[:500]
    assert "500 tags" in photo["note"]


def test_uploading_again_does_not_bring_back_a_removed_keyword(read, owner):
    data = picture(xmp=xmp(dc_subject=["a", "b"]))
    owner.patch(f"photos/{read(data)['id']}/", tags=["b"])
    assert owner.send_file(data, tags=["c"]).json()["tags"] == ["b", "c"]


def test_credits_can_be_edited_shown_and_searched(owner):
    photo, other = owner.upload(), owner.upload(title="Adams", rating=2)
    owner.patch(f"photos/{photo}/", creator="Ansél Adams", rating=5)
    form = {"version": 2, "visibility": "shared", "creator": "Ansél Adams", "rating": "4"}
    owner.pages.post(f"/photos/{photo}/edit/", form | {"copyright": "© Trust"})
    page = owner.pages.get(f"/photos/{photo}/").text
    assert all(text in page for text in ("Ansél Adams", "© Trust", "★★★★☆"))
    for query in (
        "trust",
        'creator:"ansel adams"',
        "creator:adams",
        "copyright:trust",
        "rating:4..",
    ):
        assert owner.finds(query) == [photo], query
    assert owner.finds("rating:1..3") == owner.finds("rating:2") == [other]
    assert owner.finds("creator:trust") == owner.finds("rating:0") == []
    assert owner.patch(f"photos/{photo}/", rating=6).status_code == 400
    assert owner.get("search/", q="rating:good").status_code == 400


def test_previews_hold_no_metadata(read, owner):
    photo = read(picture(exif=exif(Artist="Ann"), xmp=xmp(dc_title=["T"]), comment="here"))
    for name in ("thumbnail", "preview"):
        preview = Image.open(io.BytesIO(owner.api.get(photo[name]).getvalue()))
        assert [marker for marker, _data in preview.applist] == ["APP0"]


def test_darktables_notes_on_its_own_doings_are_not_tags(read):
    paths = ["darktable|format|jpg", "darktable|exported", "Wren"]
    flat = ["darktable", "format", "jpg", "exported", "Wren", "dusk"]
    packet = xmp(lr_hierarchicalSubject=paths, dc_subject=flat)
    assert read(picture(xmp=packet))["tags"] == ["Wren", "dusk"]
