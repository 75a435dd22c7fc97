import io
from datetime import datetime

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from apps.core.errors import RefusedError
from apps.files.tables import read_table, write_table

REQUIRED = ["file", "tags"]
CLEAN = 'file,tags\na.jpg,"café; dog"\nb.jpg,cat\n'


def photos_in(data, **options):
    table = read_table(data, REQUIRED, **options)
    return [(row["file"], row.items_in("tags")) for row in table.rows]


@pytest.mark.parametrize(
    "data",
    [
        CLEAN.encode(),
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("cp1252"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.replace(",", ";").encode(),
        CLEAN.replace(",", ", ").encode(),
        CLEAN.replace("\n", "\r").encode(),
        CLEAN.replace("\n", ",,\r\n,,\r\n").encode(),
        CLEAN.replace("é", "e\u0301").encode(),
        CLEAN.replace("file,tags", " FILE ,Tags:").encode(),
        CLEAN.replace("b.jpg", "file,tags\nb.jpg").encode(),
        ("sep=,\nMy photos, 2024\n\n" + CLEAN).encode(),
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(data):
    assert photos_in(data) == [("a.jpg", ["café", "dog"]), ("b.jpg", ["cat"])]


def test_a_workbook_gives_the_sheet_with_the_columns_and_cells_as_they_look():
    book = openpyxl.Workbook()
    book.active.append(["Read me"])
    sheet = book.create_sheet()
    for row in (["Holiday"], [], [None, "File", "Tags", "Taken"]):
        sheet.append(row)
    sheet.append([None, "a.jpg", 2024, datetime(2024, 2, 1, 9, 30)])
    book.save(file := io.BytesIO())
    [row] = read_table(file.getvalue(), REQUIRED).rows
    assert row.line == 4
    assert row.cells == {"file": "a.jpg", "tags": "2024", "taken": "2024-02-01T09:30:00"}


def test_an_alias_stands_in_only_for_a_column_that_is_absent():
    aliases = {"file": ["file name"], "tags": ["keywords"]}
    assert photos_in(b"File_Name,Keywords,tags\na,x,y", aliases=aliases) == [("a", ["y"])]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"file,labels\na,b", "It lacks: tags"),
        (b"file;tags\na.jpg;dog;cat", "Row 2 has more cells"),
        (b'file,tags\na.jpg,"dog\nb.jpg,cat\n', "row 2 is never closed"),
        (b"file,tags,tags\na.jpg,dog,cat", "Two columns are named"),
        (b"PK\x03\x04 cut off", "workbook cannot be read"),
    ],
)
def test_an_unclear_table_is_refused_with_the_cause(data, cause):
    with pytest.raises(RefusedError, match=cause):
        photos_in(data)


texts = st.text("ab=+-@'\";,\\|é\n\t ", min_size=1).map(str.strip).filter(bool)


@settings(derandomize=True, deadline=None)
@given(texts, st.lists(texts, max_size=4))
def test_a_written_table_reads_back_unchanged(name, tags):
    assert photos_in(b"".join(write_table(REQUIRED, [[name, tags]]))) == [(name, tags)]


def test_a_written_cell_is_never_a_formula():
    written = b"".join(write_table(["a", "b", "c"], [["=1+1", ["@x", "y"], -2]]))
    assert written.endswith(b'"\'=1+1","\'@x; y","-2"\r\n')


@pytest.mark.parametrize("above", ["", "File,Tags of the holiday,\n"])
def test_a_row_that_holds_the_headings_as_values_is_not_the_header(above):
    data = f"{above}file,tags\na.jpg,wall;file;tags;paint\nb.jpg,cat;pet\nc.jpg,dog;park"
    assert [name for name, _tags in photos_in(data.encode())] == ["a.jpg", "b.jpg", "c.jpg"]


@pytest.mark.parametrize(
    "data",
    [
        "reference,terms,notes\na,mass,teaching;case\nb,oval,",
        "reference,terms,notes\na,mass,case\nb,oval,",
        "Case,Teaching set 2024,\nreference,terms,notes\na,mass,\nb,oval,",
    ],
)
def test_the_header_is_the_row_with_the_most_known_headings(data):
    aliases = {"reference": ["case"], "terms": [], "notes": []}
    assert [row["reference"] for row in read_table(data.encode(), ["reference"], aliases).rows] == [
        "a",
        "b",
    ]
