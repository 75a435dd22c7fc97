import errno
import logging

import pytest
from django.db import OperationalError
from prometheus_client.parser import text_string_to_metric_families

from apps.files.storage import DurableFolderStorage
from apps.jobs import services, tasks
from apps.server import health
from tests.support.files import picture


def fail_with(error):
    def fail(*arguments, **options):
        raise error

    return fail


@pytest.mark.parametrize(("part", "status"), [("database", 503), ("storage", 503), ("broker", 200)])
def test_readiness_says_what_is_away(visitor, monkeypatch, part, status):
    assert all(visitor.pages.get("/readyz").json().values())
    monkeypatch.setitem(health.CHECKS, part, fail_with(OSError("at /a/secret/path")))
    response = visitor.pages.get("/readyz")
    assert (response.status_code, response.json()[part]) == (status, False)
    assert "secret" not in response.text
    assert visitor.pages.get("/healthz").status_code == 200


def test_metrics_count_requests_and_jobs(admin):
    def read(name, **labels):
        families = text_string_to_metric_families(admin.get("metrics/").text)
        samples = [sample for family in families for sample in family.samples]
        return sum(each.value for each in samples if (each.name, each.labels) == (name, labels))

    asked = {"route": "api:me", "method": "GET", "status": "200"}
    before = read("tagsite_requests_total", **asked)
    admin.get("me/")
    services.enqueue(tasks.tidy)
    assert read("tagsite_requests_total", **asked) == before + 1
    assert read("tagsite_jobs", queue="bulk", status="queued") == 1
    assert read("tagsite_job_wait_seconds", queue="bulk") > 0


def test_the_request_log_holds_no_private_words(owner, caplog):
    caplog.set_level(logging.INFO, "apps")
    owner.get("search/", q="diagnosis")
    (record,) = caplog.records
    assert (record.route, record.status) == ("api:search", 200)
    assert "diagnosis" not in str(vars(record))


@pytest.mark.parametrize(
    ("error", "status"),
    [(OSError(errno.ENOSPC, "full"), 507), (OperationalError("away"), 503), (KeyError(), 500)],
)
def test_a_failure_is_explained_and_acknowledges_nothing(owner, monkeypatch, error, status):
    monkeypatch.setattr(DurableFolderStorage, "_save", fail_with(error))
    owner.api.raise_request_exception = False
    response = owner.send_file(picture())
    assert (response.status_code, "Retry-After" in response) == (status, status != 500)
    assert response.json()["detail"]
    assert owner.get("photos/").json()["count"] == 0
