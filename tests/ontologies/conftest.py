import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from apps.cases.services.bases import create_base
from apps.jobs import scheduler
from apps.ontologies import formats
from apps.ontologies.selectors import records_of
from apps.ontologies.services.releases import create_ontology
from tests.ontologies.samples import ANIMALS
from tests.support.people import Person


class Curator:
    """A member who curates the `animals` ontology through REST."""

    def __init__(self, person, ontology):
        self.person, self.ontology = person, ontology
        self.member, self.pages = person.member, person.pages

    def get(self, path, **query):
        return self.person.get(f"ontologies/animals/{path}", **query)

    def post(self, path, **body):
        return self.person.post(f"ontologies/animals/{path}", **body)

    def term(self, code):
        return self.get(f"terms/{code}/").json()

    def edit(self, code, **body):
        body.setdefault("revision", self.term(code)["revision"])
        return self.person.patch(f"ontologies/animals/terms/{code}/", **body)

    def finds(self, **query):
        return [term["id"] for term in self.get("terms/", **query).json()["results"]]

    def revert(self, revision, **body):
        return self.post(f"changes/{revision}/revert/", **body)

    def records(self):
        return records_of(self.ontology)

    def preview(self, text):
        file = SimpleUploadedFile("next.obo", text.encode())
        sent = self.person.api.post("/api/v1/ontologies/animals/releases/", {"file": file})
        assert sent.status_code == 202, sent.content
        return self.finished(sent.json())

    def accept(self, upload):
        assert self.person.post(f"ontology-uploads/{upload['id']}/accept/").status_code == 202
        return self.finished(upload)

    def finished(self, upload):
        scheduler.run_until_idle()
        return self.person.get(f"ontology-uploads/{upload['id']}/").json()

    def load(self, text):
        """Load a release, and return the ids in each group of its preview."""
        upload = self.preview(text)
        assert self.accept(upload)["stage"] == "loaded"
        groups = upload["preview"]["groups"]
        return {group["kind"]: [term["id"] for term in group["terms"]] for group in groups}


@pytest.fixture
def animals(db):
    return create_ontology(actor=None, slug="animals", document=formats.read(ANIMALS.encode()))


@pytest.fixture
def curator(animals):
    person = Person.join("curator")
    animals.curators.add(person.member)
    return Curator(person, animals)


@pytest.fixture
def add_cases(animals):
    """Return a function that gives a member a base with a case for each list of ids."""

    def add(member, *term_lists):
        base = create_base(actor=member, slug=member.username, ontology="animals")
        for number, terms in enumerate(term_lists):
            base.cases.create(reference=number, terms=terms)

    return add
