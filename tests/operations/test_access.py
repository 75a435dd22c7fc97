"""Every route is walked as each kind of person, and compared with `access_table`."""

import re
from collections import defaultdict
from urllib.parse import urlsplit

import pytest
from django.conf import settings
from django.contrib.contenttypes.models import ContentType
from django.contrib.messages import WARNING, get_messages
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import transaction
from django.urls import resolve

from apps.counts.models import Source
from apps.demo import api
from apps.demo import services as demo
from apps.files.storage import DurableFolderStorage
from apps.index import live
from apps.photos.models import Photo
from tests.operations import access_table as table
from tests.operations.world import CASES, ONTOLOGY, SECRET, furnish
from tests.support.dicom import dicom_bytes
from tests.support.files import picture, zipped
from tests.support.people import Person
from tests.support.routes import all_routes

LINES = table.PAGES + [(f"/api/v1/{path}", *rest) for path, *rest in table.ENDPOINTS]
ADMIN_PAGES = [
    f"/admin/{model}/{page}"
    for model, row in table.ADMIN_MODELS.items()
    for page in ("", "add/", f"{row}/", f"{row}/change/", f"{row}/history/", f"{row}/delete/")
]
SIGN_IN_PAGES = ("/sign-in/", "/admin/login/")
ACTIVE_TYPES = ("html", "javascript", "svg")
FILES = {
    "@a.jpg": picture(),
    "@a.zip": zipped({"a.jpg": picture()}),
    "@a.obo": ONTOLOGY,
    "@a.csv": CASES.encode(),
    "@a.dcm": dicom_bytes(),
}


def test_every_route_has_an_expectation():
    addresses = [line[0] for line in LINES] + ADMIN_PAGES
    matches = [
        resolve(urlsplit(each.format_map(defaultdict(lambda: 1))).path) for each in addresses
    ]
    covered = {match.route.replace("^", "").removesuffix("$") for match in matches}
    assert [
        each.pattern for each in all_routes() if each.pattern.replace("^", "") not in covered
    ] == []


def complaint_in(response):
    """A page may refuse with a message, or beside a form, and still answer 200 or 302."""
    said = [str(each) for each in get_messages(response.wsgi_request) if each.level >= WARNING]
    shown = re.findall(rb'class="(?:errorlist|notice error)"[^>]*>(?!</p>).{,200}', response.whole)
    return response.whole[-300:] or "refused" if response.status_code >= 400 else said + shown


class Walker:
    def __init__(self, people, ids):
        self.people, self.ids, self.faults = people, ids, []

    def methods_of(self, address):
        view = resolve(urlsplit(address).path).func
        if not hasattr(view, "cls"):
            return ["get", "post"]
        offered = getattr(view, "actions", None) or dir(view.cls)
        methods = ["get", "post", "put", "patch", "delete"]
        return [each for each in methods if each in offered and each in view.cls.http_method_names]

    def try_as_everyone(self, address, method, body, must_succeed=True):
        """Return who got in, and each one's status. Whoever gets in has to succeed."""
        admitted, statuses = set(), {}
        for name in self.people:
            response = self.request(name, address, method, body)
            statuses[name] = response.status_code
            destination = urlsplit(response.get("Location", "")).path
            is_sent_to_sign_in = destination in SIGN_IN_PAGES and (
                "next=" in response["Location"] or address.startswith("/admin/login")
            )
            if response.status_code not in (401, 403, 404, 405) and not is_sent_to_sign_in:
                admitted.add(name)
                if must_succeed and (complaint := complaint_in(response)):
                    self.faults.append(f"{method} {address} as {name}: {complaint}")
            self.inspect(response, f"{method} {address} as {name}", is_owner=name == "owner")
        return admitted, statuses

    def request(self, name, address, method, body):
        """Make a request and take back whatever it changed."""
        settings.OPEN_TO_VISITORS = name == "visitor"
        person = self.people[name]
        is_rest = hasattr(resolve(urlsplit(address).path).func, "cls")
        client = person.api if is_rest else person.pages
        client.raise_request_exception, cookies = False, client.cookies.output()
        data = {key: self.value(value, name) for key, value in body.items() if method != "get"}
        with transaction.atomic():
            response = getattr(client, method)(address, data or None)
            response.whole = response.getvalue()
            transaction.set_rollback(True)
        if client.cookies.output() != cookies and "sessionid" in response.cookies:
            del person.pages
        client.cookies.pop("messages", None)
        if method != "get" and response.status_code < 400:
            live.forget()
        return response

    def value(self, value, name):
        if isinstance(value, list):
            return [self.value(each, name) for each in value]
        if value in FILES:
            return SimpleUploadedFile(value[1:], FILES[value])
        ids = self.ids | {"own": self.ids.get(f"of_{name}", 1)}
        return value.format_map(ids) if isinstance(value, str) else value

    def inspect(self, response, what, *, is_owner):
        if response.status_code >= 500:
            self.faults.append(f"{what}: {response.exc_info}")
        if not is_owner and SECRET.encode() in response.whole + response.serialize_headers():
            self.faults.append(f"{what}: shows a secret")
        policy = response.get("Content-Security-Policy", "")
        if "default-src 'self'" not in policy or "unsafe" in policy:
            self.faults.append(f"{what}: has no strict content security policy")
        if response.get("X-Content-Type-Options") != "nosniff":
            self.faults.append(f"{what}: lets browsers guess its type")
        if response.streaming and any(each in response["Content-Type"] for each in ACTIVE_TYPES):
            self.faults.append(f"{what}: serves a file as active content")


@pytest.fixture
def walker(owner, other, editor, admin, monkeypatch, seeing):
    monkeypatch.setattr(settings, "OPEN_TO_VISITORS", False)
    ids = furnish(owner=owner, admin=admin)
    ids["photo_type"] = ContentType.objects.get_for_model(Photo).pk
    # A rollback cannot bring a file back, and the demo is slow.
    monkeypatch.setattr(DurableFolderStorage, "delete", lambda self, name: None)
    for module in (api, demo):
        monkeypatch.setattr(module, "load_demo", lambda owner: 0)
    people = {"owner": owner, "other": other, "editor": editor, "admin": admin}
    ids |= {f"of_{name}": person.upload() for name, person in people.items()}
    helper = Person.join("helper")
    owner.api.put("/api/v1/casebases/study/members/helper/", {"access": "read"})
    for person in (*people.values(), helper):
        person.member.set_password(table.PASSWORD)
        person.member.save()
    Source.objects.filter(pk="commons").update(is_on=True, contact="ops@example.org")
    return Walker(people | {"visitor": Person(None), "anonymous": Person(None)}, ids)


def test_each_route_lets_in_exactly_whom_it_should(walker):
    for address, readers, writers, *body in LINES:
        address = address.format_map(walker.ids)
        for method in walker.methods_of(address):
            expected = readers if method == "get" else writers
            admitted, statuses = walker.try_as_everyone(address, method, dict(*body))
            if wrong := admitted ^ expected:
                walker.faults.append(f"{method} {address}: { {n: statuses[n] for n in wrong} }")
    for address in ADMIN_PAGES:
        for method in ("get", "post"):
            admitted, _statuses = walker.try_as_everyone(
                address.format_map(walker.ids), method, {}, must_succeed=False
            )
            if admitted - table.ADMIN:
                walker.faults.append(f"{method} {address}: lets in {admitted}")
    assert not walker.faults, "\n".join(walker.faults)
