from concurrent.futures import ThreadPoolExecutor
from threading import Event
from types import SimpleNamespace

import pytest
from django.http import HttpResponse

from apps.accounts.services import reset_password
from apps.server import throttle, transfers
from tests.support.files import picture
from tests.support.routes import all_routes


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(now=1000.0)
    monkeypatch.setattr(throttle, "time", SimpleNamespace(monotonic=lambda: clock.now))
    return clock


def seconds_until_refused(clock, *, parallel, each_takes, most=10_000):
    allowances, began = throttle.Allowances(), clock.now
    while clock.now < began + most:
        if allowances.seconds_to_wait(throttle.COSTLY, "caller"):
            return clock.now - began
        started = clock.now
        clock.now += each_takes
        for _ in range(parallel):
            allowances.charge(throttle.COSTLY, "caller", started)
    return None


@pytest.mark.parametrize("each_takes", [0.05, 1, 600])
def test_back_to_back_requests_are_never_refused(clock, each_takes):
    assert seconds_until_refused(clock, parallel=1, each_takes=each_takes) is None


def test_sustained_parallel_requests_are_refused_once_the_burst_is_spent(clock):
    # Eight at once spend 8 s a second and earn 2, out of 60.
    assert seconds_until_refused(clock, parallel=8, each_takes=0.5) == pytest.approx(10, abs=0.5)


def test_a_refusal_says_when_to_return_and_spares_other_members(owner, other, clock, monkeypatch):
    allowances = throttle.Allowances()
    monkeypatch.setattr(throttle, "Allowances", lambda: allowances)
    for _ in range(4000):
        allowances.charge(throttle.UPLOADS, f"member {owner.member.pk}", clock.now - 1)

    refused = owner.send_file(picture())
    assert refused.status_code == 429
    assert owner.pages.post("/upload/").status_code == 429
    assert owner.get("photos/").status_code == 200
    assert other.send_file(picture()).status_code == 201
    clock.now += int(refused["Retry-After"])
    assert owner.send_file(picture()).status_code == 201


def test_a_search_of_many_parts_counts_as_costly(owner, clock, monkeypatch):
    allowances = throttle.Allowances()
    monkeypatch.setattr(throttle, "Allowances", lambda: allowances)
    for _ in range(200):
        allowances.charge(throttle.COSTLY, f"member {owner.member.pk}", clock.now - 1)
    queries = ["cat OR dog", " OR ".join("abcdefgh")]
    assert [owner.get("search/", q=q).status_code for q in queries] == [200, 429]


def test_downloads_count_for_as_long_as_they_are_being_sent(owner, clock):
    owner.upload("cat")
    downloads = [owner.get("download/", q="cat") for _ in range(4)]
    clock.now += 60
    assert all(download.getvalue() for download in downloads)
    assert owner.get("download/", q="cat").status_code == 429


def test_slow_downloads_have_threads_of_their_own(owner, settings, monkeypatch):
    settings.WEB_THREADS, settings.TRANSFER_THREADS = 1, 2
    monkeypatch.setattr(transfers, "WAIT_FOR_ROOM_SECONDS", 0)
    photo = owner.upload(data=picture() + bytes(transfers.LONG_BYTES))
    unread = [owner.get(f"photos/{photo}/original/"), owner.get("download/")]
    assert [download.status_code for download in unread] == [200, 200]

    refused = owner.get(f"photos/{photo}/original/")
    assert (refused.status_code, refused["Retry-After"]) == (429, "10")
    assert owner.get(f"photos/{photo}/thumbnail/").status_code == 200
    assert owner.finds() == [photo]
    unread[0].getvalue()
    assert owner.get(f"photos/{photo}/original/").status_code == 200


def test_a_page_is_answered_while_a_long_upload_is_still_arriving(rf, settings):
    settings.WEB_THREADS, arriving, arrived = 1, Event(), Event()

    def view(request):
        if request.method == "POST":
            arriving.set()
            assert arrived.wait(10)
        return HttpResponse()

    site = transfers.LongTransferMiddleware(view)
    with ThreadPoolExecutor(1) as other_thread:
        upload = other_thread.submit(site, rf.post("/", bytes(transfers.LONG_BYTES), "image/jpeg"))
        arriving.wait()
        assert site(rf.get("/")).status_code == 200
        arrived.set()
        assert upload.result().status_code == 200


def test_the_throttled_routes_exist():
    assert {route.name for route in all_routes()} >= throttle.UPLOAD_ROUTES | throttle.COSTLY_ROUTES


@pytest.mark.parametrize(("proxies", "is_let_in"), [(1, True), (0, False)])
def test_wrong_passwords_are_counted_by_the_address_that_the_proxy_saw(
    owner, visitor, settings, proxies, is_let_in
):
    settings.PROXIES, password = proxies, reset_password(member=owner.member)

    def sign_in(password, forwarded):
        form = {"username": "owner", "password": password}
        return visitor.pages.post("/sign-in/", form, headers={"X-Forwarded-For": forwarded})

    for claim in range(5):
        sign_in("wrong", f"198.51.100.{claim}, 192.0.2.1")
    assert sign_in(password, "198.51.100.9, 192.0.2.1").status_code == 429
    assert (sign_in(password, "192.0.2.2").status_code == 302) == is_let_in
