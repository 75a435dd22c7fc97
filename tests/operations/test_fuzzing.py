"""Mangled queries and files get a refusal or a result, and never a server error."""

from random import Random

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from PIL import Image

from apps.jobs import scheduler
from apps.jobs.models import Job
from apps.ontologies import formats
from apps.search.filters import FILTERS
from tests.operations.world import CASES, ONTOLOGY, send
from tests.support.dicom import dicom_bytes
from tests.support.files import picture, zipped

TROUBLE = [
    b"\0", b"\xff\xfe", b"\xef\xbb\xbf", b'"', b"\\", b"\n", b"\r", b",", b";", b"<", b"&", b"]",
    b"-1", b"9" * 30, b"1e999", b"nan", b"\xed\xa0\x80", b"\\ud800", b"\\u0000", b"x" * 700, b"../",
]  # fmt: skip
QUERY_PIECES = [
    "cat", "dog", " ", " ", "-", "(", ")", " OR ", " AND ", "NOT ", '"', "\\", "*", "..", ">", "<",
    "2020", "-13-45", "9" * 25, "0", "²", "nan", "é", "\u202e", "%",
    *(f" {name}:" for name in FILTERS),
]  # fmt: skip
MANIFEST = b"file,tags,title,taken,rating\na.jpg,cat;big ben,A title,2020-01-02 03:04,3\n"
TAKEOUT = b'{"title": "a.jpg", "description": "d", "photoTakenTime": {"timestamp": "1600000000"}}'
SIDECAR = (
    b'<x:xmpmeta xmlns:x="adobe:ns:meta/">'
    b'<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
    b'<rdf:Description xmlns:dc="http://purl.org/dc/elements/1.1/"'
    b' xmlns:xmp="http://ns.adobe.com/xap/1.0/" xmp:Rating="3">'
    b"<dc:subject><rdf:Bag><rdf:li>cat</rdf:li></rdf:Bag></dc:subject>"
    b"</rdf:Description></rdf:RDF></x:xmpmeta>"
)


def mangled(data, count):
    """Yield copies with a few bytes changed, cut out, repeated or replaced by known trouble."""
    random = Random(len(data))
    for _ in range(count):
        copy = bytearray(data)
        for _ in range(random.randint(1, 3)):
            start = random.randrange(len(copy) or 1)
            end = start + random.choice([0, 0, 1, 1, 4, 40, len(copy)])
            copy[start:end] = random.choice(
                [random.randbytes(1), b"", copy[start:end] * 2, *random.sample(TROUBLE, 3)]
            )
        yield bytes(copy)


def assert_no_job_crashed(caplog):
    scheduler.run_until_idle()
    assert [record.exc_text for record in caplog.records if record.exc_info] == []
    assert not Job.objects.pending().exists()


def test_any_query_gets_results_or_a_reason(owner):
    owner.upload("cat", "dog")
    scheduler.run_until_idle()

    @settings(max_examples=200, suppress_health_check=list(HealthCheck))
    @given(st.lists(st.sampled_from(QUERY_PIECES) | st.text(max_size=2), max_size=12).map("".join))
    def search(query):
        response = owner.get("search/", q=query)
        assert response.status_code == 200 or (response.status_code == 400 and response.json())

    search()


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "GIF", "TIFF", "AVIF"])
def test_mangled_pictures(owner, format):
    exif = Image.Exif()
    exif.update({0x0112: 6, 0x0132: "2020:01:02 03:04:05", 0x013B: "Studio"})
    for data in mangled(picture(format=format, exif=exif, xmp=SIDECAR), 15):
        assert owner.send_file(data).status_code in (200, 201, 400, 413)


@pytest.mark.parametrize("format", formats.FORMATS)
def test_mangled_ontologies(admin, format, caplog):
    whole = formats.write(formats.read(ONTOLOGY), "animals", format)
    whole = whole.encode() if isinstance(whole, str) else whole
    for number, data in enumerate(mangled(whole, 20)):
        assert send(admin, "ontologies/", data, slug=f"copy-{number}").status_code in (202, 400)
    assert_no_job_crashed(caplog)


def test_mangled_case_tables_and_images(owner, caplog):
    owner.post("casebases/", slug="study", title="A study")
    for data in [CASES.encode(), *mangled(CASES.encode(), 40)]:
        assert send(owner, "casebases/study/import/", data).status_code in (200, 400)
    case = owner.get("casebases/study/cases/").json()["results"][0]["id"]
    for data in mangled(dicom_bytes([[1, 2], [3, 4]]), 30):
        response = send(owner, f"casebases/study/cases/{case}/images/", data)
        assert response.status_code in (201, 400, 413)
    assert_no_job_crashed(caplog)


@pytest.mark.parametrize(
    ("name", "whole"),
    [("manifest.csv", MANIFEST), ("a.jpg.xmp", SIDECAR), ("a.jpg.json", TAKEOUT)],
    ids=["manifest", "sidecar", "takeout"],
)
def test_archives_with_a_mangled_companion(owner, name, whole, caplog):
    for data in mangled(whole, 15):
        archive = zipped({"a.jpg": picture(), name: data})
        assert send(owner, "imports/", archive, "photos.zip").status_code in (201, 202, 400)
    assert_no_job_crashed(caplog)


def test_mangled_archives(owner, caplog):
    for data in mangled(zipped({"a.jpg": picture((4, 4), "PNG"), "manifest.csv": MANIFEST}), 25):
        assert send(owner, "imports/", data, "photos.zip").status_code in (201, 202, 400)
    assert_no_job_crashed(caplog)
