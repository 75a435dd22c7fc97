from datetime import timedelta

import numpy as np
import pytest
from django.utils import timezone

from apps.counts import fetching, planning, selectors
from apps.counts.models import Count, Source
from apps.jobs import scheduler
from tests.counts.stand_in import Answer
from tests.support.counts import store_counts


def test_nothing_is_sent_until_an_admin_switches_a_service_on(service, pets):
    scheduler.run_until_idle()
    assert service.calls == []
    assert selectors.sources_with_counts() == []


@pytest.mark.parametrize(
    ("name", "total"), [("wikipedia", 1000), ("commons", 2000), ("flickr", 500)]
)
def test_each_service_gives_the_four_counts(pets, switch_on, name, total):
    report = switch_on(name)
    assert selectors.pair_counts(name, "dog", "cat") == (5, 7, 3, total)
    assert selectors.pair_counts(name, "bone", "cat") == (2, 7, 0, total)
    assert report["state"] == "current"
    assert (report["coverage"]["pairs"], report["coverage"]["pairs_planned"]) == (3, 3)


def test_flickr_may_give_its_count_as_text(service, pets, switch_on):
    service.count_as = str
    switch_on("flickr")
    assert selectors.pair_counts("flickr", "cat", "dog") == (7, 5, 3, 500)


def test_the_most_used_pairs_come_first_and_the_budget_holds(service, pets, switch_on):
    report = switch_on(daily_budget=4)
    assert service.searches == ['"cat"', '"dog"', '"cat" "dog"']
    assert (len(service.calls), report["calls_today"], report["state"]) == (4, 4, "paused")

    Source.objects.update(budget_day=timezone.localdate() - timedelta(days=1))
    scheduler.run_until_idle()
    assert service.searches[3:] == ['"bone"', '"bone" "cat"', '"bone" "dog"']


def test_the_plan_orders_pairs_by_the_product_of_their_uses():
    uses = dict(zip("abcdefgh", [90, 41, 23, 17, 13, 7, 3, 2], strict=True))
    plan = planning.plan_of(Source(name="wikipedia", tags=list(uses.items())))
    pairs = [(a, b) for a in uses for b in uses if a < b]
    assert [each for each in plan if each[1]] == sorted(
        pairs, key=lambda p: -uses[p[0]] * uses[p[1]]
    )
    assert all(plan.index((key, "")) < plan.index(pair) for pair in pairs for key in pair)


def test_a_pair_is_not_asked_for_when_one_tag_is_on_no_page(owner, service, switch_on):
    owner.upload("cat", "zzyzx")
    assert switch_on()["coverage"]["pairs"] == 1
    assert service.searches == ['"cat"', '"zzyzx"']
    assert selectors.pair_counts("wikipedia", "cat", "zzyzx") == (7, 0, 0, 1000)


@pytest.mark.parametrize(
    ("name", "sent"), [("wikipedia", '"-big ben, or x"'), ("flickr", "bigbenorx")]
)
def test_a_tag_cannot_act_as_search_syntax(owner, service, switch_on, name, sent):
    owner.upload('-Big "Ben, OR x*', "cat", "***")
    switch_on(name)
    assert service.searches[0] == sent
    assert len(service.searches) == 2


def test_a_tag_that_only_private_photos_carry_is_never_sent(owner, service, pets, switch_on):
    owner.upload("cat", "diagnosis", visibility="private")
    owner.delete(f"photos/{owner.upload('cat', 'binned')}/")
    switch_on()
    assert {word for search in service.searches for word in search.split()} == {
        '"cat"', '"dog"', '"bone"',
    }  # fmt: skip


def test_a_tag_made_private_after_planning_is_held_back(owner, service, switch_on, after_the_pause):
    owner.upload("cat", "dog")
    photo = owner.upload("cat", "diagnosis")
    service.faults.append(Answer(status=503))
    switch_on()
    owner.patch(f"photos/{photo}/", visibility="private")
    after_the_pause()
    assert service.searches == ['"cat"', '"dog"', '"cat" "dog"']


def test_counts_are_cached_then_renewed_and_never_used_once_expired(service, pets, switch_on):
    switch_on()
    calls, stamp = len(service.calls), selectors.counts_stamp()
    switch_on()
    assert len(service.calls) == calls

    Count.objects.update(renews=timezone.now(), expires=timezone.now())
    assert selectors.pair_counts("wikipedia", "cat", "dog") is None
    fetching.drop_outdated()
    scheduler.run_until_idle()
    assert selectors.pair_counts("wikipedia", "cat", "dog") == (7, 5, 3, 1000)
    assert selectors.counts_stamp() != stamp


def test_new_tags_are_counted_without_anyone_asking(owner, pets, switch_on):
    switch_on()
    owner.upload("Big Ben", "tree")
    Source.objects.update(tags_read=timezone.now() - timedelta(hours=1))
    scheduler.run_until_idle()
    assert selectors.pair_counts("wikipedia", "big ben", "tree") == (1, 1, 1, 1000)


def test_another_language_starts_afresh(service, pets, switch_on):
    switch_on()
    calls = len(service.calls)
    switch_on(language="de")
    assert len(service.calls) == 2 * calls


@pytest.mark.django_db
def test_estimates_are_clamped_and_unknown_is_not_zero():
    store_counts("flickr", total=100, counts={"a": 120, "b": 10, "c": 5, ("a", "b"): 12})
    np.testing.assert_array_equal(
        selectors.page_counts("flickr", ["b", "a", "c"]).matrix(),
        [[10, 10, np.nan], [10, 100, np.nan], [np.nan, np.nan, 5]],
    )
    assert selectors.pair_counts("flickr", "a", "a") == (100, 100, 100, 100)
    assert Count.objects.get(first="a", second="b").pages == 12
