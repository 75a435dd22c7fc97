from functools import cached_property

from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from rest_framework.test import APIClient

from apps.accounts.models import Role
from apps.accounts.services import add_member, issue_token
from tests.support.files import picture


class Person:
    """Someone who uses the site: through REST with a token, and through `pages` signed in."""

    def __init__(self, member):
        self.member = member
        self.api = APIClient()
        if member:
            _token, secret = issue_token(member=member, name="tests")
            self.api.credentials(HTTP_AUTHORIZATION=f"Token {secret}")

    @classmethod
    def join(cls, name, role=Role.MEMBER):
        return cls(add_member(name=name, role=role))

    @cached_property
    def pages(self):
        client = Client()
        if self.member:
            client.force_login(self.member, "django.contrib.auth.backends.ModelBackend")
        return client

    def get(self, path, **query):
        return self.api.get(f"/api/v1/{path}", query)

    def post(self, path, /, **body):
        return self.api.post(f"/api/v1/{path}", body, format="json")

    def patch(self, path, **body):
        return self.api.patch(f"/api/v1/{path}", body, format="json")

    def delete(self, path):
        return self.api.delete(f"/api/v1/{path}")

    def send_file(self, data, name="photo.jpg", **fields):
        return self.api.post("/api/v1/photos/", {"file": SimpleUploadedFile(name, data), **fields})

    def upload(self, *tags, name="photo.jpg", data=None, **fields):
        """Upload a new picture and return its id."""
        response = self.send_file(data or picture(), name, tags=tags, **fields)
        assert response.status_code == 201, response.content
        return response.json()["id"]

    def search(self, q="", **query):
        response = self.get("search/", q=q, **query)
        assert response.status_code == 200, response.content
        return response.json()

    def finds(self, q="", **query):
        """Return the ids that a search gives, in order."""
        return [photo["id"] for photo in self.search(q, limit=500, **query)["results"]]
