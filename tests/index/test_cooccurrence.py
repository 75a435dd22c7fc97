import numpy as np
import pytest

from apps.index import cooccurrence
from apps.index.cooccurrence import TagModel
from apps.jobs.scheduler import run_until_idle
from apps.photos.models import Tag
from apps.photos.selectors import TagLists


def learnt(lists, owners=None):
    offsets = np.cumsum([0, *map(len, lists)])
    tags = np.array([tag for each in lists for tag in each], np.int32)
    owners = np.zeros(len(lists), np.int64) if owners is None else np.array(owners)
    return TagModel.learn(TagLists(np.arange(len(lists)), offsets, tags), owners)


def test_counts_equal_set_arithmetic():
    random = np.random.default_rng(1)
    lists = [random.choice(12, random.integers(0, 5), replace=False) for _ in range(80)]
    photos = [{at for at, each in enumerate(lists) if tag in each} for tag in range(12)]
    expected = [len(photos[3] & other) / len(photos[3] | other) for other in photos]
    np.testing.assert_allclose(learnt(lists).measured("jaccard", 3), expected, rtol=1e-6)


def test_long_lists_are_counted_exactly_in_a_model_that_grows_with_their_length():
    def lists_of(length):
        random = np.random.default_rng(3)
        return [random.choice(20 * length, length, replace=False) for _ in range(30)]

    lists = lists_of(400)
    model, tag = learnt(lists), lists[0][0]
    photos = [set() for _ in range(model.size)]
    for at, tags in enumerate(lists):
        for each in tags:
            photos[each].add(at)
    expected = [len(photos[tag] & other) / len(photos[tag] | other) for other in photos]
    np.testing.assert_allclose(model.measured("jaccard", tag), expected, rtol=1e-6)

    short, long = (sum(a.nbytes for a in m.arrays.values()) for m in (learnt(lists_of(50)), model))
    assert long < 10 * short


def test_planted_topics_are_recovered():
    random = np.random.default_rng(2)
    vectors = learnt(
        [topic * 30 + random.choice(30, 4, replace=False) for topic in range(5) for _ in range(150)]
    ).vectors
    topics = np.arange(150) // 30
    cosines, same = vectors @ vectors.T, topics[:, None] == topics
    assert cosines[same].min() > 0.5 > cosines[~same].max()


def test_one_owners_batch_counts_for_less_than_many_owners_agreeing():
    lists = (
        [[0, 1]] * 500
        + [[1, tag] for tag in range(2, 40)]
        + [[tag, tag + 1] for tag in range(40, 900)]
    )

    def sign(model):
        return dict(zip(*model.signs_of(0), strict=True))[1]

    assert sign(learnt(lists)) < 0.2 < 0.8 < sign(learnt(lists, range(len(lists))))


@pytest.mark.parametrize("lists", [[], [[]], [[0]], [[0, 1]], [[0, 1]] * 3, [[5], [], [2, 5]]])
def test_tiny_collections_give_finite_models(lists):
    assert all(np.isfinite(array).all() for array in learnt(lists).arrays.values())


def test_nothing_is_learnt_from_private_or_deleted_photos(owner):
    owner.upload("sea", "boat")
    owner.upload("sea", "secret", visibility="private")
    owner.delete(f"photos/{owner.upload('sea', 'gone')}/")
    run_until_idle()
    model = cooccurrence.store.current()
    assert {tag.name for tag in Tag.objects.all() if model.knows(tag.pk)} == {"sea", "boat"}
    assert model.photos == 1
