import numpy as np
import pytest
from numpy.testing import assert_allclose

from apps.evaluation.concepts.plain import plain_em, planted_recovery
from tagsite.methods.visual.topics import TOPICS, train


@pytest.mark.parametrize("order", [1, 2, 3])
@pytest.mark.parametrize("vocabulary", [2, 5])
def test_the_em_agrees_with_the_equations_written_out(order, vocabulary):
    random = np.random.default_rng(order)
    grids = random.integers(0, vocabulary, (7, 6, 9), dtype=np.uint8)
    start = random.dirichlet(np.ones(TOPICS), len(grids))
    model = train(grids, vocabulary, order=order, start=start, rounds=6)
    joint, conditional, mixtures = plain_em(grids, order, start, rounds=6)
    assert_allclose(model.joint, joint, rtol=1e-3, atol=1e-6)
    assert_allclose(model.conditional, conditional, rtol=1e-3, atol=1e-4)
    assert_allclose(model.mixtures, mixtures, atol=1e-5)
    assert_allclose(model.weights, mixtures.mean(axis=0), atol=1e-5)


@pytest.mark.parametrize("seed", range(4))
def test_planted_topics_are_recovered(seed):
    photos_right, worst_divergence = planted_recovery(seed)
    assert photos_right == 1
    assert worst_divergence < 0.02


@pytest.mark.parametrize("photos", [1, 12])
def test_blank_photos_give_a_proper_model(photos):
    model = train(np.zeros((photos, 8, 8), np.uint8), 16)
    assert_allclose(model.joint.sum(axis=0), 1, rtol=1e-5)
    assert_allclose(model.weights.sum(), 1, rtol=1e-5)
