"""No worker runs between a write and the search that follows it."""

import random
from collections import Counter

import pytest

from apps.index import lists, live
from apps.jobs.scheduler import run_until_idle
from apps.search.selectors import SearchParams, search


def test_a_write_shows_in_the_very_next_search(owner, other, album):
    assert other.finds("zebra") == []
    photo = owner.upload("zebra")
    assert other.finds("zebra") == [photo]
    owner.patch(f"photos/{photo}/", tags=["okapi"])
    assert (other.finds("zebra"), other.finds("okapi")) == ([], [photo])
    owner.patch(f"photos/{photo}/", visibility="private")
    assert (other.finds("okapi"), owner.finds("okapi")) == ([], [photo])
    owner.delete(f"photos/{photo}/")
    assert owner.finds("okapi") == []


@pytest.mark.parametrize("method", ["default", "maxrel"])
def test_a_tag_turned_private_leaves_no_trace_before_relearning(owner, other, album, method):
    for name in ("bridge", "wheel"):
        owner.patch(f"photos/{album[name]}/", visibility="private")
    assert other.finds("thames", method=method) == []
    assert other.get("relatedness/", a="london", b="thames").json()["score"] is None
    answers = [
        other.get("search/", q="london", method=method, weak="true"),
        other.get("search/", q="thamse"),
        other.get("tags/"),
        other.get(f"photos/{album['tower']}/related/", method=method),
        other.pages.get(f"/photos/{album['tower']}/"),
    ]
    assert not any("thames" in answer.text for answer in answers)
    assert other.get(f"photos/{album['wheel']}/related/").status_code == 404


def test_visitors_search_only_public_photos(owner, visitor, settings):
    public = owner.upload("sea", visibility="public")
    owner.upload("sea", "members")
    assert visitor.pages.get("/").status_code == 302
    settings.OPEN_TO_VISITORS = True
    assert visitor.finds("sea") == [public]
    assert "members" not in visitor.get("search/").text
    assert visitor.pages.get(f"/photos/{public}/").status_code == 200


def test_search_answers_while_the_index_is_missing(owner, album):
    live.store.withdraw()
    live.forget()
    assert len(owner.finds("tag:london")) == 4
    assert owner.get("status/").json()["jobs_pending"]


def test_a_photo_edited_during_a_search_is_shown_with_the_tags_of_its_version(owner):
    photo = owner.upload("old")
    results = search(owner.member, SearchParams())
    owner.patch(f"photos/{photo}/", tags=["new"])
    [hit] = results[:1]
    assert (hit.photo.version, hit.photo.tag_names) == (2, ["new"])


def test_edits_and_rebuilds_in_any_order_agree_with_plain_sets(owner, monkeypatch):
    monkeypatch.setattr(lists, "LEAST_SPARE", 2)
    chance, tags_of = random.Random(3), {}
    for _step in range(70):
        action, tags = chance.random(), chance.sample("abcde", chance.randrange(4))
        if action < 0.4 or not tags_of:
            tags_of[owner.upload(*tags)] = tags
        elif action < 0.75:
            tags_of[photo := chance.choice(list(tags_of))] = tags
            owner.patch(f"photos/{photo}/", tags=tags)
        elif action < 0.9:
            del tags_of[photo := chance.choice(list(tags_of))]
            owner.delete(f"photos/{photo}/")
        else:
            run_until_idle()
        expected = [pk for pk, tags in tags_of.items() if "a" in tags or "b" not in tags]
        assert sorted(owner.finds("tag:a OR -b")) == expected
        counts = {tag["name"]: tag["count"] for tag in owner.get("tags/").json()["results"]}
        assert counts == Counter(tag for tags in tags_of.values() for tag in tags)
