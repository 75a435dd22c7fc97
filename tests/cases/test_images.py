import gzip
import io

import numpy as np
import pytest
from PIL import Image
from scipy.ndimage import gaussian_filter

from apps.cases.models import CaseImage
from tests.support.dicom import dicom_bytes
from tests.support.files import encoded


def pixels_of(base, image):
    packed = b"".join(base.get(f"{image}pixels/").streaming_content)
    return np.asarray(Image.open(io.BytesIO(gzip.decompress(packed))))


def texture(smoothness, seed=0):
    noise = gaussian_filter(np.random.default_rng(seed).normal(size=(128, 128)), smoothness)
    return encoded(Image.fromarray((128 + 25 * noise / noise.std()).astype(np.uint8)), "PNG")


def test_nothing_that_names_the_patient_is_stored(study, stored):
    exif = Image.Exif()
    exif[0x010E] = "Identifying"
    study.add_image("a1", name="Identifying.dcm")
    study.add_image("a1", encoded(Image.new("L", (20, 20), 9), exif=exif, comment="Identifying"))
    files, rows = stored()
    unpacked = [gzip.decompress(data) if p.suffix == ".gz" else data for p, data in files.items()]
    assert "Identifying" not in rows + repr(list(files))
    assert not any(b"Identifying" in data for data in unpacked)


def test_an_image_is_its_uploaders_alone_until_confirmed(study, other):
    manager, case = study.admit(other, "manage"), study.id_of("a1")
    image = study.add_image("a1", confirm=False)
    for path in ("", "preview/", "pixels/"):
        assert manager.get(image + path).status_code == 404
    assert manager.post(f"{image}confirm/").status_code == 404
    assert manager.get(f"cases/{case}/images/").json()["count"] == 0
    for page in (f"{case}/", f"quiz/{case}/", "similar/?terms=clustered", ""):
        assert image not in other.pages.get(f"/cases/study/{page}").text
    study.post(f"{image}confirm/")
    assert manager.get(f"{image}preview/")["Cache-Control"] == "no-store"


def test_confirming_an_image_leads_to_the_next_that_waits(study):
    first, second = (study.add_image(name, confirm=False) for name in ("a1", "b"))
    assert "Only you see 2 images" in study.person.pages.get("/cases/study/").text
    for image in (first, second):
        page = study.person.pages.post(f"/cases/study/{image}", {"action": "confirm"})
        assert page.url == f"/cases/study/{second}"


def test_blacking_out_is_for_good(study, stored):
    data = encoded(Image.new("L", (60, 40), 200), "PNG")
    image = study.add_image("a1", data)
    before = {file.name for file in CaseImage.stored_files()}
    assert study.post(f"{image}black-out/", area=[50, 0, 99, 16]).status_code == 200
    assert study.send(f"cases/{study.id_of('a1')}/images/", data).status_code == 200
    expected = np.full((40, 60), 200 * 257)
    expected[:16, 50:] = 0
    assert np.array_equal(pixels_of(study, image), expected)
    preview = Image.open(io.BytesIO(b"".join(study.get(f"{image}preview/").streaming_content)))
    assert preview.getpixel((56, 4)) < 10
    assert not any(str(path).endswith(tuple(before)) for path in stored()[0])


@pytest.mark.parametrize("format", ["PNG", "TIFF"])
def test_sixteen_bit_pictures_keep_their_depth(study, format):
    ramp = np.arange(1200, dtype=np.uint16).reshape(30, 40)
    image = study.add_image("a1", encoded(Image.fromarray(ramp), format))
    assert len(np.unique(pixels_of(study, image))) == 1200


def test_bad_images_and_areas_are_refused(study):
    response = study.send(f"cases/{study.id_of('a1')}/images/", b"%PDF-1.4 not an image")
    assert "not a DICOM" in response.json()["detail"]
    image = study.add_image("a1", dicom_bytes(preamble=False))
    assert study.patch(image, region=[500, 0, 50, 50]).status_code == 400
    assert study.patch(image, levels={"roughness": 9}).status_code == 400


def test_a_worker_measures_the_region(study):
    halves = np.zeros((40, 80), np.uint8)
    halves[:, 40:] = 255
    image = study.add_image("a1", encoded(Image.fromarray(halves), "PNG"))
    for region, mean in [([40, 0, 40, 40], 1), (None, 0.5)]:
        assert study.patch(image, region=region).json()["measures"] is None
        study.learn()
        assert study.get(image).json()["measures"]["mean"] == pytest.approx(mean, abs=0.01)


def test_images_find_cases_that_look_alike_and_levels_can_be_corrected(study, stored):
    assert study.send("similar/", texture(1)).status_code == 400
    looks = {"a1": 0.7, "b": 1.5, "c": 3, "d": 6, "e": 12}
    images = {name: study.add_image(name, texture(smooth)) for name, smooth in looks.items()}
    study.learn()
    before = stored()[0].keys()
    best = study.send("similar/", texture(12)).json()["results"][0]
    assert "roughness 1" in [match["label"] for match in best["why"] if match["strength"] > 0.9]
    assert best["reference"] in ("d", "e")
    assert stored()[0].keys() == before
    why = study.send("similar/", texture(12), case=study.id_of("a1")).json()["results"][0]["why"]
    assert [match["label"] for match in why if "roughness" in match["label"]] == ["roughness 1"]
    roughness = study.get(images["a1"]).json()["levels"][0]
    assert (roughness["level"], roughness["source"]) == (4, "quantiles")
    roughness = study.patch(images["a1"], levels={"roughness": 2}).json()["levels"][0]
    assert (roughness["level"], roughness["source"]) == (2, "set")
    assert "a1" in study.ranks("visual:roughness:2", limit=2)


def test_the_page_searches_by_a_region_of_an_image(study):
    for name, smooth in {"a1": 0.7, "b": 1.5, "c": 3, "d": 6, "e": 12}.items():
        study.add_image(name, texture(smooth))
    study.learn()
    rough, smooth = (np.asarray(Image.open(io.BytesIO(texture(each)))) for each in (0.7, 12))
    both = encoded(Image.fromarray(np.hstack([rough, smooth])), "PNG")
    height, width = rough.shape
    for left, level in [(0, "roughness 4"), (width, "roughness 1")]:
        form = {"file": io.BytesIO(both), "area": [left, 0, width, height]}
        assert (
            level in study.person.pages.post("/cases/study/similar/", form).context["answer"].terms
        )


def test_an_image_does_not_take_the_patients_out_of_a_cases_shares(study):
    before = study.similar(case=study.id_of("a1"))
    for name, smooth in {"a1": 0.7, "b": 12, "c": 3, "d": 6, "e": 1.5}.items():
        study.add_image(name, texture(smooth))
    study.learn()
    after = study.similar(case=study.id_of("a1"))
    assert after["patients"] == before["patients"] == 1
    assert after["outcomes"] == pytest.approx(before["outcomes"])
