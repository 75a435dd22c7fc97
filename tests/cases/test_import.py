import io
from collections import Counter

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command
from openpyxl import Workbook

from apps.cases.models import Case, CaseBase, CaseImage
from tests.support.dicom import dicom_bytes
from tests.support.files import shared


def counts(report):
    return report["added"], report["updated"], report["unchanged"]


def test_importing_again_updates_only_the_columns_that_are_there(study):
    report = study.load("reference,outcome\na1,Benign\nb,benign\n")
    assert counts(report) == (0, 1, 1)
    case = study.cases()["a1"]
    assert (case["outcome"], case["patient"], len(case["terms"])) == ("benign", "A", 3)


def test_an_export_imports_again_unchanged(study):
    study.post("cases/", reference="=1+1", terms=["oval"], notes='Two\n"lines"; here')
    exported = study.get("export/").content
    assert b"'=1+1" in exported
    report = study.load(exported)
    assert (counts(report), report["problems"]) == ((0, 0, 7), [])


def test_unknown_values_are_listed_with_their_rows_and_can_be_given_a_meaning(empty):
    table = "reference,terms\nx,oval; ovoid\ny,ovoid\nz,N/A\nx,round\n,oval\n"
    problems = empty.load(table, preview=True)["problems"]
    assert [(each["value"], each["rows"]) for each in problems] == [
        ("ovoid", [2, 3]),
        ("", [5]),
        ("", [6]),
    ]
    assert not empty.cases()
    empty.load(table, values={"terms": {"ovoid": "oval"}})
    assert empty.cases()["y"]["labels"] == ["oval mass"]


def test_a_mistyped_preview_imports_nothing(empty):
    assert empty.send("import/", b"reference\nx", preveiw=True).status_code == 400
    assert not empty.cases()


def test_a_workbook_with_a_title_and_columns_of_its_own(empty):
    book, file = Workbook(), io.BytesIO()
    for row in [["Our cases"], [], ["Case ID", "Form", "Assessment"], [7, "oval, obscured", 3]]:
        book.active.append(row)
    book.save(file)
    empty.load(file.getvalue(), columns={"Form": "terms"})
    assert empty.cases()["7"]["labels"] == ["oval mass", "obscured margin", "BI-RADS 3"]


def test_marks_for_unknown_are_blanks_but_a_minus_beside_a_plus_is_an_outcome(empty):
    empty.load("reference,patient,terms,outcome\nx,N/A,oval,+\ny,?,oval,-\nz,,oval,n/a")
    assert [(case["patient"], case["outcome"]) for case in empty.cases().values()] == [
        ("", "+"),
        ("", "-"),
        ("", None),
    ]


def test_a_table_without_references_or_terms_says_so(empty):
    assert "reference" in empty.load("name,terms\nx,oval")["problems"][0]["message"]
    assert "as terms" in empty.load("reference,words\nx,oval")["problems"][0]["message"]


def test_images_that_no_column_names_are_not_dropped_in_silence(empty):
    def load(table):
        return empty.load(table, images=SimpleUploadedFile("a.dcm", dicom_bytes()))

    (problem,) = load("reference,terms,file\nx,oval,a.dcm")["problems"]
    assert "column that names them" in problem["message"]
    report = load("reference,terms,image\nx,oval,a.dcm")
    assert (report["images"], report["problems"]) == (1, [])


def test_unmapped_columns_and_file_names_are_never_stored(empty, stored):
    table = b"reference,patient name,patient id,terms,image\nx,Surname,MRN77,oval,scans/Surname.dcm"
    for step in ("preview", "import"):
        files = {
            "file": SimpleUploadedFile("Surname.csv", table),
            "images": SimpleUploadedFile("Surname.dcm", dicom_bytes()),
        }
        empty.person.pages.post("/cases/study/import/", {step: "", **files})
    files, rows = stored()
    assert not CaseImage.objects.get().confirmed
    for secret in ("surname", "mrn77"):
        assert secret not in (rows + repr(files)).lower()


@pytest.mark.parametrize(
    ("name", "patients", "outcomes"),
    [
        ("calc", 602, {"malignant": 544, "benign": 1002}),
        ("mass", 691, {"malignant": 637, "benign": 681}),
    ],
)
def test_cbis_ddsm_imports_as_published(empty, name, patients, outcomes):
    table = shared(f"cases/cbis-ddsm/{name}_case_description_train_set.csv").read_bytes()
    assert empty.load(table)["problems"] == []
    assert Counter(Case.objects.values_list("outcome", flat=True)) == outcomes
    assert len(set(Case.objects.values_list("patient", flat=True))) == patients


def test_the_command_creates_the_base_and_adds_images_once(owner, tmp_path, capsys):
    (tmp_path / "one").write_bytes(dicom_bytes())
    table = tmp_path / "cases.csv"
    table.write_text("reference,terms,image\nx,oval,one\ny,round,\n")
    for _ in range(2):
        call_command("cases", "import", table, "--base", "new", "--owner", "owner")
    assert (Case.objects.count(), CaseImage.objects.count()) == (2, 1)
    assert owner.post("casebases/new/similar/", terms=["oval"]).json()["learning"] is False
    capsys.readouterr()
    call_command("cases", "similar", "--base", "new", "round")
    assert capsys.readouterr().out.startswith("1.000\ty")
    call_command("cases", "export", table, "--base", "new")
    assert "round mass" in table.read_text()


def test_the_command_fails_on_unknown_values_and_a_preview_leaves_no_base(db, tmp_path, capsys):
    table = tmp_path / "cases.csv"
    table.write_text("reference,terms\nx,oval;ovoid\n")
    with pytest.raises(CommandError):
        call_command("cases", "import", table, "--base", "new", "--preview")
    assert "“ovoid” is not a term of this ontology. Rows: 2." in capsys.readouterr().err
    assert not CaseBase.objects.exists()
