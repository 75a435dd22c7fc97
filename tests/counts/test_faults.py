import logging
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from datetime import timedelta
from email.utils import format_datetime
from itertools import pairwise

import pytest
from django.db import connection
from django.utils import timezone

from apps.counts import pacing, selectors, web
from apps.counts.models import Count, Pace, Source
from apps.counts.providers import PROVIDERS
from apps.counts.providers.base import Options
from apps.jobs import scheduler
from tests.counts.stand_in import KEY, Answer

PASSING = {
    "timeout": Answer(delay=1.5, hangs_up=True),
    "dropped connection": Answer(hangs_up=True),
    "error page": Answer("<html>Bad gateway</html>", 502),
    "throttled": Answer("Too many requests", 429),
    "malformed": Answer('{"stat": ', headers={"Content-Type": "text/xml"}),
}
PASSING_FAULTS = [
    *(
        pytest.param(name, fault, id=f"{name} {label}")
        for name in ("wikipedia", "flickr")
        for label, fault in PASSING.items()
    ),
    ("wikipedia", Answer({"error": {"code": "maxlag"}}, headers={"Retry-After": "5"})),
    ("wikipedia", Answer({"error": {"code": "cirrussearch-too-busy-error"}})),
    ("flickr", Answer({"stat": "fail", "code": 105})),
]
NO_COUNT = [
    ("wikipedia", {"query": {"searchinfo": {"totalhits": 9, "approximate_totalhits": True}}}),
    ("wikipedia", {"query": {"searchinfo": {"totalhits": 9}}, "warnings": {"search": "Timeout"}}),
    ("wikipedia", {"error": {"code": "cirrussearch-query-too-long"}}),
    ("wikipedia", {"batchcomplete": True}),
    ("flickr", {"stat": "ok", "photos": {"total": ""}}),
    ("flickr", {"stat": "ok", "photos": {"total": -1}}),
    ("flickr", {"stat": "ok", "photos": []}),
]


def on_the_first_count(service, name, *faults):
    service.faults.extend(faults if name == "flickr" else [None, *faults])


@pytest.mark.parametrize(("name", "fault"), PASSING_FAULTS)
def test_a_passing_fault_pauses_fetching_and_stores_nothing(
    service, pets, switch_on, after_the_pause, monkeypatch, name, fault
):
    if fault.delay:
        monkeypatch.setattr(web, "TIMEOUT_SECONDS", 1)
    monkeypatch.setattr(pacing, "FIRST_BACKOFF", timedelta(minutes=1))
    on_the_first_count(service, name, fault)
    report = switch_on(name)
    assert report["state"] == "paused"
    assert report["error"]
    assert not Count.objects.exists()

    after_the_pause()
    assert selectors.pair_counts(name, "cat", "dog")[:3] == (7, 5, 3)
    assert Source.objects.get().error == ""


@pytest.mark.parametrize(("name", "body"), NO_COUNT)
def test_a_reply_without_a_true_count_is_unknown_and_holds_nothing_up(
    service, pets, switch_on, name, body
):
    on_the_first_count(service, name, Answer(body))
    assert switch_on(name)["coverage"]["unanswered"] == 1
    assert selectors.pair_counts(name, "cat", "cat") is None
    assert selectors.pair_counts(name, "bone", "dog")[:3] == (2, 5, 2)


def test_a_question_that_keeps_failing_is_set_aside(service, pets, switch_on, after_the_pause):
    on_the_first_count(service, "wikipedia", *[Answer(status=500)] * 3)
    switch_on()
    for _ in range(3):
        after_the_pause()
    assert selectors.pair_counts("wikipedia", "cat", "cat") is None
    assert selectors.pair_counts("wikipedia", "bone", "dog") == (2, 5, 2, 1000)


@pytest.mark.parametrize("as_date", [False, True])
def test_retry_after_holds_back_every_service_of_the_operator(service, pets, switch_on, as_date):
    until = timezone.now() + timedelta(minutes=10)
    header = format_datetime(until, usegmt=True) if as_date else "600"
    service.faults.append(Answer("Slow down", 429, {"Retry-After": header}))
    switch_on("wikipedia")
    switch_on("commons")
    assert len(service.calls) == 1
    assert abs(Pace.objects.get().free_at - until) < timedelta(seconds=30)


@pytest.mark.django_db(transaction=True)
def test_workers_share_one_rate_limit(service, monkeypatch):
    for provider in PROVIDERS.values():
        monkeypatch.setattr(provider, "pause", timedelta(seconds=0.05))
    service.faults.extend([Answer({"query": {"searchinfo": {"totalhits": 1}}}, delay=0.02)] * 99)

    def work(name):
        with closing(web.Web("ops@example.org")) as client, closing(connection):
            provider = PROVIDERS[name](client, Options("en", ""))
            while len(service.calls) < 8:
                with suppress(pacing.NotYetError), pacing.turn(PROVIDERS[name]):
                    provider.count(['"cat"'])

    with ThreadPoolExecutor() as workers:
        list(workers.map(work, ["wikipedia", "commons", "wikipedia"]))
    assert min(after.began - before.ended for before, after in pairwise(service.calls)) >= 0.049


def test_a_redirect_is_followed_only_within_the_service(service, elsewhere, pets, switch_on):
    moved = f"{service.url}/moved?srsearch=%22cat%22"
    on_the_first_count(
        service,
        "wikipedia",
        Answer(status=302, headers={"Location": moved}),
        None,
        Answer(status=302, headers={"Location": f"{elsewhere.url}/wikipedia"}),
    )
    switch_on()
    assert elsewhere.calls == []
    assert selectors.pair_counts("wikipedia", "cat", "cat")[0] == 7
    assert selectors.pair_counts("wikipedia", "dog", "dog") is None


def test_a_bad_key_stops_fetching_and_is_shown_nowhere(admin, service, pets, switch_on, caplog):
    caplog.set_level(logging.DEBUG)
    report = switch_on("flickr", key="wrong-secret")
    assert (report["state"], len(service.calls)) == ("stopped", 1)
    assert "API key" in report["error"]

    service.faults.append(Answer(hangs_up=True))
    shown = [report, switch_on("flickr"), caplog.text, admin.get("jobs/").json()]
    shown.append(admin.pages.get("/page-counts/").text)
    assert not any(key in str(shown) for key in (KEY, "wrong-secret"))


def test_the_connection_test_sends_no_tag_and_explains_a_refusal(admin, service, pets):
    assert admin.post("count-sources/commons/test/").status_code == 400
    admin.patch("count-sources/commons/", contact="ops@example.org")
    outcomes = []
    for fault in (Answer("Forbidden", 403), None):
        service.faults.append(fault)
        assert admin.post("count-sources/commons/test/").json()["is_testing"]
        scheduler.run_until_idle()
        outcomes.append(admin.get("count-sources/commons/").json()["test_error"])
    assert "HTTP 403" in outcomes[0]
    assert outcomes[1] == ""
    assert service.searches == ['"tree"', '"tree"']
    assert "(ops@example.org)" in service.calls[0].agent


def test_a_service_that_answers_nothing_is_not_up_to_date_and_a_test_retries(
    admin, service, pets, switch_on
):
    service.faults.extend([Answer({"batchcomplete": True})] * 50)
    assert switch_on()["state"] == "paused"
    service.faults.clear()

    admin.post("count-sources/wikipedia/test/")
    scheduler.run_until_idle()
    assert admin.get("count-sources/wikipedia/").json()["state"] == "current"
    assert not Count.objects.filter(pages=None).exists()
