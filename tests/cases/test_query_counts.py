"""No list of case bases or ontologies asks the database more often as it grows."""

import io

from django.db import connection
from django.test.utils import CaptureQueriesContext
from PIL import Image

from apps.cases.models import Case, CaseImage
from apps.jobs import scheduler
from tests.cases.conftest import Base
from tests.support.files import encoded
from tests.support.people import Person

TERM = "BI:0131"
ONTOLOGY = "ontologies/breast-imaging/"
PAGES = [
    "cases/",
    *(f"cases/study/{path}" for path in [
        "", "?q=calc+clustered", "{case}/", "settings/", "model/", "images/{image}/",
        "similar/?terms=clustered", "similar/?case={case}", "quiz/{case}/?case={case}",
    ]),
    "ontologies/",
    *(ONTOLOGY + path for path in [
        "", f"terms/{TERM}/", f"edit/{TERM}/", "search/?q=new", f"branch/?of={TERM}", "history/",
        "history/{revision}/", "files/", "settings/",
    ]),
    *(f"admin/ontologies/{model}/" for model in ["ontology", "term", "change"]),
]  # fmt: skip
ENDPOINTS = [
    "casebases/",
    *(f"casebases/study/{path}" for path in [
        "members/", "cases/", "cases/?q=clustered", "cases/{case}/history/", "cases/{case}/images/",
        "model/", "export/", "export/?format=zip",
    ]),
    "ontologies/",
    "ontology-uploads/",
    *(ONTOLOGY + path for path in [
        "terms/", "terms/?q=new", f"neighbourhoods/{TERM}/", "changes/",
        "changes/{revision}/terms/", "export/",
    ]),
]  # fmt: skip


def grow(base, numbers):
    """Add to every list, and return the revision of a change to as many terms."""
    admin = base.person
    for n in numbers:
        member = Person.join(f"member{n}")
        base.admit(member, "read")
        admin.post("casebases/", slug=f"base{n}")
        admin.post("ontologies/", slug=f"ontology{n}")
        admin.patch(f"ontologies/ontology{n}/", curators=[f"member{n}"])
        links = {"parents": [TERM], "associations": [{"target": TERM}]}
        assert admin.post(f"{ONTOLOGY}terms/", label=f"new {n}", **links).status_code == 201
        admin.api.post(f"/api/v1/{ONTOLOGY}releases/", {"file": io.BytesIO(b"label\nx")})
        base.load(f"reference,patient,terms\nn{n},A,clustered; new {n}\nm{n},B{n},clustered")
        base.patch(f"cases/{base.id_of('first')}/", terms=[f"new {n}", "clustered"])
        for grey, reference in enumerate(["first", f"n{n}", f"m{n}"]):
            base.add_image(reference, encoded(Image.new("L", (20, 20), 10 * n + grey), "PNG"))
    admin.post(f"{ONTOLOGY}retire/", term=TERM, confirm=True)
    revision = admin.get(ONTOLOGY).json()["revision"]
    assert admin.post(f"{ONTOLOGY}changes/{revision}/revert/", confirm=True).status_code == 201
    scheduler.run_until_idle()
    return revision


def counts(person, revision):
    ids = {"case": Case.objects.first().pk, "image": CaseImage.objects.first().pk}
    found = {}
    for address in [*PAGES, *(f"api/v1/{path}" for path in ENDPOINTS)]:
        for _warm_then_counted in range(2):
            with CaptureQueriesContext(connection) as queries:
                response = person.pages.get("/" + address.format(revision=revision, **ids))
                assert response.status_code == 200, address
                response.getvalue()
        found[address] = len(queries)
    return found


def test_queries_do_not_grow_with_the_rows(admin):
    base = Base(admin)
    admin.post("casebases/", slug="study")
    base.load("reference,patient,terms,outcome\nfirst,A,clustered,benign")
    few = counts(admin, grow(base, [1]))
    assert counts(admin, grow(base, [2, 3, 4])) == few
