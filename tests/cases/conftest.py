import json
from pathlib import Path

import pytest
from django.conf import settings
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection

from apps.cases import learning
from tests.support.dicom import dicom_bytes

TABLE = """reference,patient,terms,outcome,notes
a1,A,pleomorphic; clustered; BI-RADS 4,malignant,Grew since the last Röntgen
a2,A,pleomorphic; clustered; BI-RADS 4,malignant,
b,B,pleomorphic; clustered; BI-RADS 4,benign,
c,C,amorphous; clustered; BI-RADS 4,benign,
d,D,vascular; BI-RADS 2,benign,
e,E,fine linear branching; segmental; BI-RADS 5,malignant,
"""


class Base:
    """The case base `study`, as one person uses it through REST."""

    path = "casebases/study/"
    url = f"/api/v1/{path}"

    def __init__(self, person):
        self.person = person

    def get(self, path="", **query):
        return self.person.get(self.path + path, **query)

    def post(self, path, **body):
        return self.person.post(self.path + path, **body)

    def patch(self, path, **body):
        return self.person.patch(self.path + path, **body)

    def delete(self, path=""):
        return self.person.delete(self.path + path)

    def send(self, path, data, name="file", **fields):
        return self.person.api.post(
            self.url + path, {"file": SimpleUploadedFile(name, data), **fields}
        )

    def admit(self, person, access):
        path = f"{self.url}members/{person.member.username}/"
        assert self.person.api.put(path, {"access": access}).status_code == 200
        return Base(person)

    def load(self, table, *, columns=None, values=None, **fields):
        data = table.encode() if isinstance(table, str) else table
        mapping = {"columns": json.dumps(columns or {}), "values": json.dumps(values or {})}
        response = self.send("import/", data, **mapping, **fields)
        assert response.status_code == 200, response.content
        return response.json()

    def cases(self, **query):
        found = self.get("cases/", limit=500, **query).json()["results"]
        return {case["reference"]: case for case in found}

    def id_of(self, reference):
        return self.cases()[reference]["id"]

    def add_image(self, reference, data=None, name="scan", confirm=True):
        response = self.send(f"cases/{self.id_of(reference)}/images/", data or dicom_bytes(), name)
        assert response.status_code == 201, response.content
        if confirm:
            assert self.post(f"images/{response.json()['id']}/confirm/").status_code == 200
        return f"images/{response.json()['id']}/"

    def similar(self, *terms, **body):
        response = self.post("similar/", terms=terms, **body)
        assert response.status_code == 200, response.content
        return response.json()

    def ranks(self, *terms, **body):
        return [result["reference"] for result in self.similar(*terms, **body)["results"]]

    def learn(self):
        for pk in learning.due_bases():
            learning.learn_base(pk)


@pytest.fixture
def empty(owner):
    assert owner.post("casebases/", slug="study", title="A study").status_code == 201
    return Base(owner)


@pytest.fixture
def study(empty):
    empty.load(TABLE)
    empty.learn()
    return empty


@pytest.fixture
def stored():
    """Return a function that gives all that the site keeps: its files, and its rows as text."""

    def everything():
        folder = Path(settings.STORAGES["default"]["OPTIONS"]["location"])
        files = {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
        with connection.cursor() as cursor:
            rows = []
            for table in connection.introspection.table_names():
                cursor.execute(f"SELECT * FROM {connection.ops.quote_name(table)}")
                rows += cursor.fetchall()
        return files, repr(rows)

    return everything
