import random
import re

import pytest

from apps.search.views import browse

DATES = ["1920s", "1920", "c. 1920", "January 1920", "1920-01-01T00:00:00", "1919-12-31T23:59:59"]
DATES += ["2019-06-14T10:22:31", "2019-06-14T10:22:31", "2019-06-30", "2019-07-01", "", ""]


def add(person, taken):
    photo = person.upload()
    if taken:
        assert person.patch(f"photos/{photo}/", taken=taken).status_code == 200
    return photo


@pytest.fixture
def photos(owner, monkeypatch):
    monkeypatch.setattr(browse, "PAGE_SIZE", 3)
    return {add(owner, taken): taken for taken in random.Random(1).sample(DATES, len(DATES))}


def tiles(person, **query):
    text = person.pages.get("/", query).text
    return [(int(pk), at) for pk, at in re.findall(r'"photo-(\d+)".*?position="(.*?)"', text)]


def test_periods_count_the_results_in_their_order(owner, photos):
    periods = owner.get("search/timeline/").json()["results"]
    assert re.fullmatch(r"added-\d{4}-\d\d", periods[0]["name"])
    assert periods[0]["label"].startswith("Undated, added in ")
    assert [(each["name"], each["label"], each["count"]) for each in periods[1:]] == [
        ("2019-07", "July 2019", 1),
        ("2019-06", "June 2019", 3),
        ("1920-01", "January 1920", 2),
        ("in-1920", "1920", 1),
        ("about-1920", "About 1920", 1),
        ("1920s", "1920s", 1),
        ("1919-12", "December 1919", 1),
    ]
    newest = owner.finds()
    assert [photos[newest[each["offset"]]] for each in periods[4:]] == [
        *("1920", "c. 1920", "1920s", "1919-12-31T23:59:59")
    ]
    assert owner.finds(sort="oldest") == newest[::-1]
    for offset in range(len(newest)):
        found = owner.search(offset=offset, limit=3)["results"]
        assert [photo["id"] for photo in found] == newest[offset : offset + 3]
    oldest = owner.get("search/timeline/", sort="oldest", q="year:2019").json()["results"]
    assert [(each["name"], each["offset"]) for each in oldest] == [("2019-06", 0), ("2019-07", 3)]


@pytest.mark.parametrize("sort", ["date", "oldest"])
def test_stretches_go_on_from_every_position(owner, photos, sort):
    listed = [tile for page in range(1, 5) for tile in tiles(owner, sort=sort, page=page)]
    assert [pk for pk, _position in listed] == owner.finds(sort=sort)
    for rank, (_pk, position) in enumerate(listed):
        asked = {"sort": sort, "page": position}
        assert tiles(owner, **asked, stretch="after") == listed[rank + 1 : rank + 4]
        assert tiles(owner, **asked, stretch="before") == listed[max(rank - 3, 0) : rank]
        assert listed[rank] in tiles(owner, **asked)


def test_an_address_outlasts_new_photos_and_its_own(owner, photos):
    def opens_at(position):
        return owner.finds()[owner.pages.get("/", {"page": position}).context["opens_at"]]

    (photo, position), (following, _position) = tiles(owner, page=2)[1:]
    add(owner, "2020-01-01"), add(owner, "")
    assert opens_at(position) == photo
    owner.delete(f"photos/{photo}/")
    assert opens_at(position) == following
    days = {"2019-06": "2019-06-30", "2019-06-20": DATES[6], "1920s": "1920s", "0001-01": DATES[5]}
    assert {day: photos[opens_at(day)] for day in days} == days
    for nonsense in ("2019-13", "0000-01", "in-2019-06", "x", "2019-06_" + "9" * 30):
        assert tiles(owner, page=nonsense) == tiles(owner)


def test_a_page_offers_only_facets_that_tell_photos_apart(owner):
    owner.upload("both", "one"), owner.upload("both")
    groups = owner.pages.get("/").context["facets"]
    assert [[link[0].name for link in group["links"]] for group in groups] == [["one"]]
    assert [tag["name"] for tag in owner.search()["facets"]["tags"]] == ["both", "one"]
