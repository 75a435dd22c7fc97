import pytest
from django.core.files.storage import default_storage
from django.utils import timezone
from PIL import Image

from apps.counts import fetching, selectors
from apps.counts.models import Sample
from apps.jobs import scheduler
from tests.counts.stand_in import Answer


@pytest.fixture
def fetch(admin, pets, switch_on):
    def fetch(provider="commons", wanted=3, tag="Cat"):
        switch_on(provider)
        made = admin.post("sample-sets/", tag=tag, provider=provider, wanted=wanted).json()
        scheduler.run_until_idle()
        return admin.get(f"sample-sets/{made['id']}/").json()

    return fetch


def test_the_best_pictures_are_kept_with_their_credit_outside_the_collection(admin, fetch):
    made = fetch()
    listed = admin.get(f"sample-sets/{made['id']}/pictures/").json()["results"]
    assert [each["author"] for each in listed] == [f"Studio {n} & Co" for n in range(3)]
    assert listed[0]["licence"] == "CC BY-SA 4.0"
    assert admin.api.get(listed[0]["picture"])["Content-Type"] == "image/jpeg"
    with selectors.samples_of("cat").first().open() as file:
        assert Image.open(file).size == (500, 312)
    assert selectors.sample_stamps()["cat"][0] == 3
    assert admin.get("photos/").json()["count"] == 3


@pytest.mark.parametrize(("provider", "found"), [("commons", 5), ("flickr", 4)])
def test_a_set_ends_when_the_service_has_nothing_new(fetch, provider, found):
    made = fetch(provider, wanted=50)
    assert (made["size"], made["is_complete"]) == (found, True)
    assert "no more" in made["error"]


def test_dead_huge_and_false_pictures_are_passed_over(service, fetch):
    service.picture_faults = {0: Answer(status=404), 1: Answer(b"\0" * 9 * 2**20), 2: Answer("<p>")}
    assert fetch(wanted=2)["size"] == 2
    assert [each.identifier for each in selectors.samples_of("cat")] == ["3", "4"]


def test_a_throttled_download_is_tried_again_later(service, fetch, after_the_pause):
    service.picture_faults = {2: Answer(status=429, headers={"Retry-After": "60"})}
    assert fetch("flickr")["size"] == 1
    after_the_pause()
    assert [each.identifier for each in selectors.samples_of("cat")] == ["1", "2", "3"]


@pytest.mark.parametrize("by_redirect", [False, True])
def test_pictures_come_only_from_the_configured_hosts(service, elsewhere, fetch, by_redirect):
    if by_redirect:
        away = Answer(status=307, headers={"Location": f"{elsewhere.url}/pictures/1"})
        service.picture_faults = dict.fromkeys(range(5), away)
    else:
        service.picture_host = elsewhere.url
    made = fetch()
    assert (made["size"], elsewhere.calls) == (0, [])
    assert "not one of its hosts" in made["error"]


def test_a_private_tag_cannot_be_sampled(admin, service, switch_on):
    admin.upload("diagnosis", visibility="private")
    switch_on("commons")
    response = admin.post("sample-sets/", tag="diagnosis", provider="commons")
    assert response.status_code == 400
    assert service.searches == []


def test_samples_go_once_their_tag_is_private(admin, owner, fetch):
    photo = owner.upload("diagnosis")
    fetch(tag="diagnosis")
    paths = [sample.path for sample in selectors.samples_of("diagnosis")]
    owner.patch(f"photos/{photo}/", visibility="private")
    assert admin.get("sample-sets/").json()["count"] == 0
    fetching.drop_outdated()
    assert [default_storage.exists(path) for path in paths] == [False] * 3


def test_flickr_pictures_are_replaced_when_their_day_is_over(fetch):
    fetch("flickr")
    old = list(Sample.objects.all())
    Sample.objects.update(expires=timezone.now())
    assert selectors.sample_stamps() == {}
    fetching.drop_outdated()
    scheduler.run_until_idle()
    assert selectors.samples_of("cat").count() == 3
    assert not any(default_storage.exists(sample.path) for sample in old)


def test_the_page_does_all_of_it(admin, other, service, pets):
    settings = {"is_on": "on", "daily_budget": 100}
    refused = admin.pages.post("/page-counts/sources/commons/", settings)
    assert (refused.status_code, "who is calling" in refused.text) == (400, True)
    settings |= {"contact": "ops@example.org", "test": ""}
    admin.pages.post("/page-counts/sources/commons/", settings)
    admin.pages.post("/page-counts/samples/", {"tag": "cat", "provider": "commons", "wanted": 2})
    scheduler.run_until_idle()
    page = admin.pages.get("/page-counts/").text
    assert all(text in page for text in ("The connection works", "3 / 3", "2 of 2", "not endorsed"))

    address = f"/page-counts/samples/{selectors.sample_sets().get().pk}/"
    assert "Studio 1 &amp; Co" in admin.pages.get(address).text
    assert other.pages.get(address).status_code == 403
    admin.pages.post(f"{address}remove/")
    assert selectors.sample_stamps() == {}


def test_samples_are_fetched_though_the_days_budget_is_spent(admin, pets, switch_on):
    switch_on("commons", daily_budget=1)
    made = admin.post("sample-sets/", tag="cat", provider="commons", wanted=2).json()
    scheduler.run_until_idle()
    assert admin.get(f"sample-sets/{made['id']}/").json()["size"] == 2
