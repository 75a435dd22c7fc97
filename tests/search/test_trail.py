"""Stepping from a photo's page through the results that it was opened from."""

import html
import re

import pytest

from apps.search.views import browse, trail, windows


@pytest.fixture(autouse=True)
def _short_pages(monkeypatch):
    monkeypatch.setattr(browse, "PAGE_SIZE", 2)
    monkeypatch.setattr(trail, "PAGE_SIZE", 2)
    monkeypatch.setattr(windows, "DRIFT", 2)


def tiles(person, address):
    text = person.pages.get(address).text
    return [html.unescape(link) for link in re.findall(r'href="(/photos/\d+/\?[^"]*)"', text)]


def opened(person, address):
    context = person.pages.get(address, follow=True).context
    return context["photo"].pk, context["trail"]


def walk(person, address, direction):
    while address:
        photo, place = opened(person, address)
        yield photo
        address = getattr(place, direction)


@pytest.mark.parametrize("query", [{}, {"q": "london -night"}, {"q": "beach", "sort": "oldest"}])
def test_next_follows_the_results_across_pages(owner, album, query):
    first = tiles(owner, "/?" + "&".join(f"{name}={value}" for name, value in query.items()))[0]
    assert list(walk(owner, first, "next")) == owner.finds(**query)


def test_previous_and_back_stay_within_related_photos(owner, album):
    path = f"/photos/{album['wheel']}/related/"
    ids = [hit["id"] for hit in owner.get(path[1:]).json()["results"]]
    last = tiles(owner, f"{path}?page=2")[-1]
    assert list(walk(owner, last, "previous")) == ids[::-1]
    place = opened(owner, last)[1]
    assert (place.number, place.count, place.back) == (4, 4, f"{path}?page=2#photo-{ids[-1]}")


def test_tagging_through_the_untagged_skips_none(owner):
    photos, seen = [owner.upload() for _ in range(5)], []
    address = tiles(owner, "/?q=is:untagged")[0]
    while address:
        address = owner.pages.get(address).get("Location", address)
        photo, place = opened(owner, address)
        owner.post(f"photos/{photo}/tags/", name="done")
        seen.append(photo)
        # The link drawn before the edit and the one drawn after it lead to the same photo.
        afresh = opened(owner, address)[1].next
        assert (afresh or "").split("?")[0] == (place.next or "").split("?")[0]
        address = place.next
    assert seen == photos[::-1]


def test_a_photo_is_placed_in_its_own_results_whatever_was_listed_last(owner):
    first, second, third = (owner.upload() for _ in range(3))
    newest_first = tiles(owner, "/?sort=added")[1]
    tiles(owner, "/?sort=oldest")
    photo, place = opened(owner, newest_first)
    assert (photo, opened(owner, place.previous)[0]) == (second, third)
    assert opened(owner, place.next)[0] == first


def test_editing_and_deleting_keep_the_place(owner):
    owner.upload(), owner.upload()
    address = tiles(owner, "/?sort=oldest")[0]
    photo, place = opened(owner, address)
    form = {"version": 1, "visibility": "shared", "title": "New"}
    assert owner.pages.post(address.replace("?", "edit/?"), form).url == address
    assert owner.pages.post(f"/photos/{photo}/delete/", {"next": place.next}).url == place.next
    other, _place = opened(owner, place.next)
    assert owner.pages.post(f"/photos/{other}/delete/", {"next": "//example.org/"}).url == "/"


def test_results_that_cannot_be_had_leave_the_photo_alone(owner, other):
    shown, hidden = owner.upload("a"), owner.upload("a", visibility="private")
    for query in ("", "at=x", "at=-1", "at=0&q=(", f"at=0&related_to={hidden}", "at=0&like=x"):
        assert opened(other, f"/photos/{shown}/?{query}") == (shown, None)
    place = opened(other, f"/photos/{shown}/?at=900")[1]
    assert (place.count, place.previous, place.next) == (1, None, None)
