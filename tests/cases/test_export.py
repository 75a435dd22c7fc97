import io
import zipfile

import numpy as np
import pytest
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command
from PIL import Image

from apps.cases import scans
from apps.cases.models import CaseImage
from tests.support.dicom import dicom_bytes
from tests.support.files import encoded


def zipped(files):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return file.getvalue()


def grey(value):
    return encoded(Image.new("L", (20, 20), value), "PNG")


def images_in(slug):
    images = CaseImage.objects.filter(case__base__slug=slug, confirmed=True)
    return [
        (
            i.case.reference,
            i.window,
            i.fields,
            i.region,
            i.set_levels,
            scans.load(i).pixels.tolist(),
        )
        for i in images
    ]


@pytest.fixture
def pictured(study):
    pixels = np.arange(1200).reshape(30, 40)
    header = {"WindowCenter": 500, "WindowWidth": 301, "ViewPosition": "CC"}
    image = study.add_image("a1", dicom_bytes(pixels, PixelSpacing=[0.1, 0.1], **header))
    study.patch(image, region=[1, 2, 20, 10], levels={"roughness": 2})
    study.post(f"{image}black-out/", area=[0, 10, 5, 5])
    study.add_image("b", encoded(Image.new("RGB", (9, 12), (200, 10, 90)), "PNG"))
    study.add_image("c", grey(7), confirm=False)
    return study


def test_a_zip_carries_the_confirmed_images_to_another_base_exactly(pictured, tmp_path):
    file = tmp_path / "study.zip"
    call_command("cases", "export", file, "--base", "study")
    call_command("cases", "import", file, "--base", "copy", "--owner", "owner", "--confirm-images")
    assert len(zipfile.ZipFile(file).namelist()) == 4
    assert b"have not confirmed them: 1" in zipfile.ZipFile(file).read("problems.txt")
    assert [image[3:5] for image in images_in("copy")] == [
        ([1, 2, 20, 10], {"roughness": 2}),
        (None, {}),
    ]
    assert images_in("copy") == images_in("study")


def test_a_zip_adds_nothing_to_its_own_base_even_after_a_black_out(pictured):
    report = pictured.load(pictured.get("export/", format="zip").getvalue())
    assert (report["unchanged"], report["images"], report["problems"]) == (6, 0, [])


def test_images_come_in_a_zip_where_folders_tell_equal_names_apart(empty):
    files = {
        "a/1.png": grey(1),
        "b/1.png": grey(2),
        "__MACOSX/a/._1.png": b"",
        "deep/2.png": grey(3),
    }
    table = "reference,image\nx,a\\1.png\ny,b/1.png\nz,2.PNG\nw,1.png\nv,3.png"
    report = empty.load(table, images=SimpleUploadedFile("any", zipped(files)), confirm_images=True)
    assert [(image[0], image[5][0][0]) for image in images_in("study")] == [
        ("x", 257), ("y", 514), ("z", 771),
    ]  # fmt: skip
    several, missing = report["problems"]
    assert ("Several" in several["message"], several["rows"], missing["rows"]) == (True, [5], [6])


def test_a_missing_image_is_not_replaced_by_its_namesake_in_another_folder(empty):
    table = "reference,image\nx,a/1.png\ny,C:\\scans\\b\\1.png"
    images = SimpleUploadedFile("any", zipped({"export/b/1.png": grey(2)}))
    (problem,) = empty.load(table, images=images, confirm_images=True)["problems"]
    assert ("not sent" in problem["message"], problem["rows"]) == (True, [2])
    assert [image[0] for image in images_in("study")] == ["y"]


def test_a_folder_may_be_zipped_while_its_workbook_is_open(empty):
    files = {"cases.csv": "reference,terms\nx,clustered", "~$cases.xlsx": "lock"}
    assert empty.load(zipped(files))["added"] == 1


def test_an_image_beside_the_table_is_held_to_the_size_limit(empty, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr("apps.cases.sources.MAX_SCAN_BYTES", 2**20)
    (tmp_path / "1.png").write_bytes(grey(1) + bytes(2**20))
    (tmp_path / "cases.csv").write_text("reference,image\nx,1.png")
    with pytest.raises(CommandError):
        call_command("cases", "import", tmp_path / "cases.csv", "--base", "study")
    assert "limit of 1 MB" in "".join(capsys.readouterr())


def test_a_lost_image_is_named_and_does_not_spoil_the_zip(pictured, tmp_path):
    lost, kept = CaseImage.objects.filter(confirmed=True)
    default_storage.delete(lost.pixels_path)
    with pytest.raises(CommandError, match=f"-{lost.pk}.dcm is left out"):
        call_command("cases", "export", tmp_path / "study.zip", "--base", "study")
    for file in (
        tmp_path / "study.zip",
        io.BytesIO(pictured.get("export/", format="zip").getvalue()),
    ):
        _table, image, problems = zipfile.ZipFile(file).namelist()
        assert (image.endswith(f"-{kept.pk}.dcm"), problems) == (True, "problems.txt")


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (zipped({"a.png": b""}), "holds 0"),
        (zipped({"a.csv": b"", "b.xlsx": b""}), "holds 2"),
        (zipped({"a.csv": b"reference\nx"})[:-30], "not a whole zip"),
        (zipped({"é.csv": b""}).replace("é".encode(), b"\xff\xff"), "not a whole zip"),
    ],
    ids=["no table", "two tables", "cut short", "a damaged name"],
)
def test_a_zip_without_one_table_is_refused(empty, data, cause):
    assert cause in empty.send("import/", data).json()["detail"]


def test_a_preview_names_the_images_that_an_import_would_refuse(empty):
    images = SimpleUploadedFile("any", zipped({"good.png": grey(1), "bad.png": b"junk"}))
    table = "reference,image\nx,good.png\ny,bad.png\nz,absent.png"
    report = empty.load(table, images=images, preview=True)
    assert [problem["rows"] for problem in report["problems"]] == [[3], [4]]
    assert not CaseImage.objects.exists()
