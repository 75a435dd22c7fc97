"""Requests made up from the OpenAPI schema, valid and invalid, never cause a server error."""

import os
import re
import sys

import pytest
import schemathesis
from django.core import signals
from django.core.wsgi import get_wsgi_application
from django.db import close_old_connections, transaction
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode

from apps.accounts.models import Role
from apps.accounts.services import change_member, issue_token
from apps.demo import api
from apps.files.storage import DurableFolderStorage
from apps.index import live
from tests.operations.world import furnish

EXAMPLES = int(os.environ.get("TAGSITE_TESTS_EXAMPLES", "6"))
# What `{id}` stands for, by the part of the address before it. A made-up id only ever gets 404.
IDS = {
    "albums": "album", "bulk-edits": "edit", "cases": "case", "doubts": "doubt", "images": "draft",
    "imports": "import", "jobs": "job", "members": "member", "ontology-uploads": "release",
    "photos": "shared", "sample-sets": "sample_set", "samples": "sample", "selections": "selection",
    "tag-rules": "rule", "tokens": "token", "trash": "trashed", "linked-folders": "folder",
}  # fmt: skip


def real_parameters(path, ids):
    is_case_base = "/casebases/" in path
    known = {
        "slug": "study" if is_case_base else "animals",
        "name": "owner" if is_case_base else "commons",
        "code": "A:2",
        "file": ids["shared_file"],
        "revision": ids["revision"],
    }
    if found := re.search(r"([\w-]+)/\{id\}", path):
        known["id"] = ids[IDS[found[1]]]
    return {name: value for name, value in known.items() if f"{{{name}}}" in path}


@pytest.fixture
def ids(owner, admin):
    return furnish(owner=owner, admin=admin)


@pytest.fixture
def errors(ids):
    """Collect what views raise, and keep the test's transaction open across requests."""
    raised = []

    def note(**details):
        raised.append(repr(sys.exception())[:300])

    signals.got_request_exception.connect(note)
    for signal in (signals.request_started, signals.request_finished):
        signal.disconnect(close_old_connections)
    yield raised
    for signal in (signals.request_started, signals.request_finished):
        signal.connect(close_old_connections)
    signals.got_request_exception.disconnect(note)


def test_no_request_that_the_schema_suggests_causes_a_server_error(owner, ids, errors, monkeypatch):
    change_member(member=owner.member, role=Role.ADMIN)
    headers = {"Authorization": f"Token {issue_token(member=owner.member, name='schema')[1]}"}
    # A rollback cannot bring a file back, and the demo is slow.
    monkeypatch.setattr(DurableFolderStorage, "delete", lambda self, name: None)
    monkeypatch.setattr(api, "load_demo", lambda owner: 0)
    schema = schemathesis.openapi.from_wsgi("/api/v1/schema/", get_wsgi_application())
    faults, statuses = {}, set()

    def try_out(operation):
        real = real_parameters(operation.path, ids)
        cases = [operation.as_strategy(generation_mode=mode) for mode in GenerationMode]
        has_input = operation.body or list(operation.query)

        @settings(
            max_examples=EXAMPLES if has_input else 2,
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
        )
        @given(st.one_of(cases), st.integers(0, 4))
        def call(case, roll):
            if roll < 4:
                case.path_parameters = real
            with transaction.atomic():
                response = case.call(headers=headers)
                transaction.set_rollback(True)
            statuses.add(response.status_code)
            if response.status_code >= 500:
                faults[operation.label, errors[-1]] = (case.path_parameters, case.query, case.body)
            elif operation.method.lower() != "get" and response.status_code < 400:
                live.forget()

        call()

    for found in schema.get_all_operations():
        try_out(found.ok())
    assert not faults, "\n".join(f"{what}: {request!r:.400}" for what, request in faults.items())
    assert {200, 201, 204, 400, 404} <= statuses
