import csv
import io
import json
import shutil
import subprocess
import zipfile
from contextlib import suppress

import pytest
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError
from PIL import Image

from apps.curation.export.naming import Namer
from apps.files.tables import read_table
from apps.photos import renditions
from apps.photos.models import Photo
from tests.support.files import picture, shared
from tests.support.media import video
from tests.support.tidying import bulk, command, select

AWKWARD = ["=1+1", "f/2.8", "a;b", "a|b", 'say "hi", <b> & #1', "🐩", "東京", "007", "back\\"]
KEPT = [
    "rendition_key", "filename", "title", "description", "taken", "creator", "copyright", "rating",
    "visibility", "tag_names", "current_keyword_paths", "turn", "width", "height",
]  # fmt: skip


def collection_of(member):
    photos = Photo.objects.live().filter(owner=member).order_by("id")
    return [{name: getattr(photo, name) for name in KEPT} for photo in photos]


def download(person, path="download/", **query):
    response = person.get(path, **query)
    assert response.status_code == 200
    return zipfile.ZipFile(io.BytesIO(b"".join(response.streaming_content)))


def manifest_of(archive):
    return read_table(archive.read("manifest.csv"), ["file"]).rows


def exiftool(*paths):
    if not shutil.which("exiftool"):
        pytest.skip("ExifTool is not on PATH")
    return json.loads(subprocess.check_output(["exiftool", "-j", "-struct", "-XMP:all", *paths]))


@pytest.fixture
def collection(admin):
    first = admin.upload(*AWKWARD, name="z.jpg", title="-title", description="one\n\ntwo; three")
    details = {"creator": "Ann; Bo", "copyright": "© Ann", "rating": 4}
    admin.patch(f"photos/{first}/", taken="2019-05-04T03:02:01", **details)
    nested = admin.upload("poodle", "dog", "park", "Animals", name="a.jpg", visibility="private")
    Photo.objects.filter(pk=nested).update(keyword_paths=[["Animals", "dog", "poodle"]])
    for name in ["A.JPG", "a.png", "._hidden.jpg", "manifest.csv", "a.xmp", "é" * 250 + ".jpg"]:
        admin.upload(name=name, visibility="public")
    return collection_of(admin.member)


@pytest.mark.parametrize("form", ["folder", "zip"])
def test_importing_an_export_gives_back_the_same_photos(admin, owner, collection, tmp_path, form):
    place = tmp_path / f"export.{form}"
    if form == "zip":
        place.write_bytes(b"".join(admin.get("download/").streaming_content))
    else:
        command("export", place)
    command("import", place, "--owner", "owner")
    assert collection_of(owner.member) == collection


def test_real_files_come_back_as_edited_and_not_as_their_own_keywords_say(admin, owner, tmp_path):
    folder = tmp_path / "in"
    folder.mkdir()
    for path in shared("samples").rglob("*"):
        if path.suffix.lower() in {".jpg", ".heic", ".xmp"} and 0 < path.stat().st_size < 100_000:
            shutil.copy(path, folder)
    with suppress(CommandError):  # Some of the samples are broken on purpose.
        command("import", folder)
    commonest = admin.get("tags/").json()["results"][0]["name"]
    bulk(admin, admin.finds(), remove_tags=[commonest], visibility="private")

    command("export", tmp_path / "out")
    command("import", tmp_path / "out", "--owner", "owner")
    assert collection_of(owner.member) == collection_of(admin.member)


def test_the_whole_site_comes_back_to_its_owners(admin, owner, tmp_path):
    data = picture()
    admin.upload("mine", data=data), owner.upload("theirs", data=data, visibility="private")
    owner.delete(f"photos/{owner.upload('deleted')}/")
    before = [collection_of(each.member) for each in (admin, owner)]
    command("export", tmp_path / "out")
    Photo.objects.all().delete()
    command("import", tmp_path / "out")
    assert [collection_of(each.member) for each in (admin, owner)] == before
    assert Photo.objects.count() == 2


def test_a_private_photo_stays_private_without_the_manifest(admin, owner, editor, tmp_path):
    admin.upload("open"), admin.upload("secret", visibility="private")
    command("export", tmp_path / "out")
    command("import", tmp_path / "out" / "photos", "--owner", "owner")
    for sidecar in (tmp_path / "out").rglob("*.xmp"):
        paths = {"file": sidecar.with_suffix(""), "sidecar": sidecar}
        files = {key: SimpleUploadedFile(p.name, p.read_bytes()) for key, p in paths.items()}
        editor.api.post("/api/v1/photos/", files)

    for person in (owner, editor):
        photos = Photo.objects.filter(owner=person.member).values_list(
            "taggings__tag__name", "visibility"
        )
        assert dict(photos) == {"open": "shared", "secret": "private"}


def test_exiftool_reads_the_sidecars(collection, tmp_path):
    command("export", tmp_path / "out")
    photos = tmp_path / "out" / "photos"
    awkward, nested = exiftool(photos / "2019/z.jpg.xmp", photos / "undated/a.jpg.xmp")

    assert awkward["Subject"] == AWKWARD
    assert (awkward["Title"], awkward["Description"]) == ("-title", "one\n\ntwo; three")
    assert (awkward["Creator"], awkward["Rights"], awkward["Rating"]) == (["Ann", "Bo"], "© Ann", 4)
    assert awkward["DateTimeOriginal"] == "2019:05:04 03:02:01"
    assert nested["Subject"] == ["poodle", "dog", "park", "Animals"]
    assert nested["HierarchicalSubject"] == ["Animals|dog|poodle", "park"]
    assert nested["TagsList"] == ["Animals/dog/poodle", "park"]


def test_the_sidecars_alone_carry_the_tags(admin, owner, collection, tmp_path):
    command("export", tmp_path / "out")
    command("import", tmp_path / "out" / "photos" / "2019", "--owner", "owner")
    assert set(collection_of(owner.member)[0]["tag_names"]) == set(AWKWARD)


def test_no_cell_of_the_manifest_is_a_formula(admin, collection):
    text = download(admin).read("manifest.csv").decode("utf-8-sig")
    cells = [cell for row in csv.reader(io.StringIO(text)) for cell in row]
    assert "'-title" in cells
    assert not [cell for cell in cells if cell.startswith(("=", "+", "-", "@"))]


def test_others_get_renditions_and_nothing_private(owner, other, editor, visitor):
    exif = Image.Exif()
    exif[0x010F] = "Telltale camera"
    original = picture(format="PNG", exif=exif)
    owner.upload("dog", data=original, name="rex.png")
    owner.upload("dog", visibility="private"), owner.upload("cat")

    archive = download(other, q="tag:dog")
    assert [row["file"] for row in manifest_of(archive)] == ["photos/undated/rex.jpg"]
    assert b"Telltale" not in b"".join(map(archive.read, archive.namelist()))
    assert download(editor, q="tag:dog").read("photos/undated/rex.png") == original
    assert visitor.get("download/").status_code == 401
    assert other.get("download/", q="(").status_code == 400


def test_a_video_keeps_its_location_only_for_those_who_may_have_the_original(owner, other):
    original = video("mov")
    owner.upload(data=original, name="clip.mov")
    assert download(owner).read("photos/undated/clip.mov") == original
    assert b"48.858" in original
    assert b"48.858" not in download(other).read("photos/undated/clip.mp4")


def test_a_selection_leaves_out_what_has_become_private(owner, other):
    kept, hidden, _unselected = owner.upload("a"), owner.upload("b"), owner.upload("c")
    selection = select(other, photos=[kept, hidden])["id"]
    owner.patch(f"photos/{hidden}/", visibility="private")
    archive = download(other, f"selections/{selection}/download/")
    assert [row["tags"] for row in manifest_of(archive)] == ["a"]


def test_a_missing_file_is_named_and_stops_nothing(admin, tmp_path):
    lost, _kept = admin.upload(name="lost.jpg"), admin.upload(name="kept.jpg")
    default_storage.delete(renditions.original_path(Photo.objects.get(pk=lost).main_file.sha256))
    assert b"lost.jpg" in download(admin).read("problems.txt")
    with pytest.raises(CommandError, match=r"lost\.jpg"):
        command("export", tmp_path / "out")
    assert (tmp_path / "out/photos/undated/kept.jpg").exists()


def test_the_command_narrows_by_owner_search_or_album(admin, owner, tmp_path):
    admin.upload("dog"), owner.upload("dog"), owner.upload("dog", visibility="private")
    admin.post("albums/", name="Mine", q="is:mine")
    assert command("export", tmp_path / "a", "--owner", "owner").endswith(": 2.\n")
    assert command("export", tmp_path / "b", "--query", "dog").endswith(": 2.\n")
    assert command("export", tmp_path / "c", "--album", "mine").endswith(": 1.\n")


def test_a_folder_with_files_in_it_is_left_alone(db, tmp_path):
    assert command("export", tmp_path / "out").endswith(": 0.\n")
    with pytest.raises(CommandError, match="not empty"):
        command("export", tmp_path / "out")


def test_names_are_distinct_and_portable():
    namer = Namer()
    names = ["a.jpg", "A.nef", "a-2.jpg", "a.jpg.nef", "CON.jpg", "../x:y?.jpg", "..jpg"]
    assert [namer.path_for("f", name).name for name in names] == [
        "a.jpg", "A-2.nef", "a-2-2.jpg", "a.jpg-2.nef", "_CON.jpg", "_x_y_.jpg", "photo.jpg",
    ]  # fmt: skip
