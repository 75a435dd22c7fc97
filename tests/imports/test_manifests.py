import io
from datetime import datetime

import openpyxl
import pytest

from tests.support.files import picture
from tests.support.media import xmp, zipped


@pytest.fixture
def run_with(folder, tmp_path):
    def run_with(table, *options):
        (tmp_path / "table").write_bytes(table.encode() if isinstance(table, str) else table)
        return folder.run("--manifest", tmp_path / "table", *options)

    return run_with


def test_a_manifest_leads_and_the_files_own_details_follow(folder, run_with):
    own = xmp(dc_title=["Own"], dc_subject=["own", "b"], dc_creator=["Ann"])
    folder.write({"a.jpg": picture(xmp=own), "unlisted.jpg": picture()})
    result = run_with('file,tags,title,description\na.jpg,z; b;a,Title,"two\nlines"', "--private")
    photo = folder.photos()["a.jpg"]
    assert (photo["tags"], photo["title"]) == (["z", "b", "a", "own"], "Title")
    assert (photo["description"], photo["creator"]) == ("two\nlines", "Ann")
    assert not result.failed
    assert folder.field("visibility") == {"a.jpg": "private", "unlisted.jpg": "private"}


def test_a_workbook_with_its_own_headings_is_read(folder, run_with):
    book = openpyxl.Workbook()
    for row in (["Trip"], [], ["File Name", "Keywords", "Date taken", "Rating", "Privacy"]):
        book.active.append(row)
    book.active.append(["a.jpg", 2024, datetime(2024, 2, 1, 9, 30), 4.0, "Private"])
    book.save(data := io.BytesIO())
    folder.write({"a.jpg": picture()})
    run_with(data.getvalue())
    photo = folder.photos()["a.jpg"]
    assert (photo["tags"], photo["taken"]) == (["2024"], "2024-02-01T09:30:00")
    assert (photo["rating"], photo["visibility"]) == (4, "private")


@pytest.mark.parametrize(
    "name",
    ["Trip/é.jpg", "é.jpg", "e\u0301.jpg", "É.JPG", "./Trip/é.jpg", r"C:\Me\Trip\é.jpg", "é"],
)
@pytest.mark.parametrize("in_zip", [False, True])
def test_a_file_is_found_however_its_path_is_written(folder, run_with, name, in_zip):
    files = {"Trip/é.jpg": picture(), "other.jpg": picture()}
    folder.write({"a.zip": zipped(files)} if in_zip else files)
    assert not run_with(f"file,tags\n{name},found").failed
    assert folder.field("tags") == {"é.jpg": ["found"], "other.jpg": []}


def test_each_folders_manifest_speaks_of_its_own_files(folder):
    for name in "xy":
        files = {"a.jpg": picture(), "sub/a.jpg": picture()}
        table = f"file,tags\na.jpg,{name}\nsub/a.jpg,sub {name}"
        folder.write({f"{name}.zip": zipped(files | {"manifest.csv": table})})
    assert not folder.write({"manifest.csv": "part,price\nbolt,2"}).run().failed
    tags = [photo["tags"] for photo in folder.owner.get("photos/").json()["results"]]
    assert sorted(tags) == [["sub x"], ["sub y"], ["x"], ["y"]]


@pytest.mark.parametrize(
    "dates",
    [
        ("2024-02-01", "2024-03-14"),
        ("01/02/2024", "14/03/2024"),
        ("2/1/24", "3/14/24"),
        ("01.02.2024", ""),
        ("2024/2/1 12:00 AM", "n/a"),
        ("1 Feb 2024", "March 14, 2024"),
        ("2024:02:01 00:00:00", "0000:00:00 00:00:00"),
        ("45323", "45365"),
    ],
)
def test_dates_are_read_in_any_clear_spelling(folder, run_with, dates):
    folder.write({"a.jpg": picture(), "b.jpg": picture()})
    assert not run_with('file,tags,date\na.jpg,,"{}"\nb.jpg,,"{}"'.format(*dates)).failed
    assert folder.field("taken")["a.jpg"] == "2024-02-01T00:00:00"


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("x/a.jpg,,01/02/2024,,", "day could come first or second"),
        ("x/a.jpg,,soon,,", "“soon” is not a date"),
        ("x/a.jpg,,,friends,", "not private, shared or public"),
        ("x/a.jpg,,,,9", "from 0 to 5"),
        ("a.jpg,,,,", "fits 2 files"),
    ],
    ids=range(5),
)
def test_an_unclear_row_holds_back_its_file_and_names_the_cause(folder, run_with, row, cause):
    folder.write({"x/a.jpg": picture(), "y/a.jpg": picture() * 2, "b.jpg": picture()})
    result = run_with(f"file,tags,taken,visibility,rating\nb.jpg,fine,,,\n{row}")
    assert result.failed
    assert "Failed: photos/x/a.jpg: table, row 3: " in result.text
    assert cause in result.text
    assert folder.field("tags")["b.jpg"] == ["fine"]


def test_a_row_for_a_missing_file_is_a_failure_and_tags_no_namesake(folder, run_with):
    folder.write({"2020/a.jpg": picture()})
    assert (
        "Failed: 2019/a.jpg: table, row 2: there is no" in run_with("file,tags\n2019/a.jpg,x").text
    )
    assert folder.field("tags") == {"a.jpg": []}


def test_a_manifest_without_its_columns_stops_the_import(folder, run_with):
    folder.write({"a.jpg": picture()})
    assert "It lacks: tags" in run_with("file,words\na.jpg,x").text
    assert folder.photos() == {}


def test_an_exports_manifest_is_the_whole_truth_and_names_the_owners(folder, other):
    table = (
        "file,filename,tags,title,visibility,keyword_paths,owner\n"
        "1.jpg,a.jpg,Peru; x\\;y; Lima,,public,Peru|Lima,owner\n2.jpg,a.jpg,,,private,,other"
    )
    own = xmp(dc_title=["Cleared"], dc_subject=["removed"])
    folder.write(
        {"1.jpg": picture(xmp=own), "1.xmp": own, "2.jpg": picture(), "manifest.csv": table}
    )
    assert not folder.command(folder.path).failed
    [photo] = folder.owner.get("photos/").json()["results"]
    assert (photo["filename"], photo["title"], photo["visibility"]) == ("a.jpg", "", "public")
    assert (photo["tags"], photo["keyword_paths"]) == (["Peru", "x;y", "Lima"], [["Peru", "Lima"]])
    assert len(other.finds("is:mine is:private")) == 1


def test_a_found_manifest_that_lacks_a_column_says_so(folder):
    folder.write({"a.jpg": picture(), "manifest.csv": "file,checksum\na.jpg,0"})
    assert not folder.run(expect="It lacks: tags").failed
    assert list(folder.photos()) == ["a.jpg"]


@pytest.mark.parametrize(
    ("table", "tags"),
    [
        ('SourceFile,Keywords\n./a.jpg,"rome, italy"', ["rome", "italy"]),
        ('file,tags\na.jpg,"rome, italy,summer"', ["rome", "italy", "summer"]),
        ('file,tags\na.jpg,"Washington, D.C.; summer"', ["Washington, D.C.", "summer"]),
        ("file,tag,tag 2\na.jpg,rome,italy", ["rome", "italy"]),
        ("file,tags,keywords\na.jpg,rome,italy;Rome", ["rome", "italy"]),
        ("file,tags\na.jpg,wall;street;photo;tag", ["wall", "street", "photo", "tag"]),
    ],
)
def test_tags_are_read_from_every_column_and_by_the_tables_separator(folder, run_with, table, tags):
    folder.write({"a.jpg": picture()})
    assert not run_with(table).failed
    assert folder.field("tags") == {"a.jpg": tags}


def test_what_is_cut_or_not_read_is_named_and_the_photo_is_kept(folder, run_with):
    folder.write({"a.jpg": picture(), "b.jpg": picture()})
    many = ";".join(map(str, range(501)))
    text = run_with(f"file,tags,Shelf\na.jpg,{'x' * 230};sea,50 mm\nb.jpg,{many},").text

    assert "These columns were not read: Shelf." in text
    assert ("a.jpg: " in text, "b.jpg: " in text) == (True, True)
    tags = folder.field("tags")
    assert (tags["a.jpg"], len(tags["b.jpg"])) == (["x" * 200, "sea"], 500)
