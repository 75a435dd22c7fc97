import numpy as np
import pytest
from numpy.testing import assert_allclose

from apps.evaluation.concepts.plain import plain_squares
from tagsite.methods.visual import annotation, distance
from tagsite.methods.visual.concept import learn_concept
from tagsite.methods.visual.topics import TOPICS, train
from tagsite.methods.visual.words import WORDS_PER_PHOTO

EQUALLY = np.full(TOPICS, 1 / TOPICS)


def models_of(vocabulary, count=5):
    random = np.random.default_rng(3)
    looks = random.dirichlet(np.full(12, 0.4), (count, 10))
    words = random.permutation(vocabulary)[:12].astype(np.uint8)
    return [
        train(np.array([random.choice(words, (16, 16), p=look) for look in photos]), vocabulary)
        for photos in looks
    ]


@pytest.mark.parametrize(("vocabulary", "error"), [(16, distance.JS_ERROR), (256, 0.012)])
def test_flickr_distance_is_equation_17(vocabulary, error):
    models = models_of(vocabulary)
    found = distance.flickr_distances(np.array([distance.signature(m, EQUALLY) for m in models]))
    assert_allclose(found**2, plain_squares(models, [EQUALLY] * len(models)), atol=error)
    assert np.diag(found).min() > 0.1


def test_the_corrected_distance_takes_out_the_self_terms_and_is_a_metric():
    models = models_of(16)
    found = distance.visual_distances(np.array([distance.signature(m, m.weights) for m in models]))
    squares = plain_squares(models, [model.weights for model in models])
    own = np.diag(squares)
    assert_allclose(found**2, squares - own / 2 - own[:, None] / 2, atol=2 * distance.JS_ERROR)
    assert not np.diag(found).any()
    assert (found[:, :, None] <= found[:, None, :] + found.T[None] + 1e-6).all()


@pytest.mark.parametrize("order", [1, 2, 3])
def test_a_picture_is_annotated_with_the_concept_that_made_it(order):
    random = np.random.default_rng(0)
    looks = random.dirichlet(np.ones(16), 4)
    photos = [random.choice(16, (11, WORDS_PER_PHOTO), p=look).astype(np.uint8) for look in looks]
    models = [learn_concept(words[1:], order) for words in photos]
    annotator = annotation.Annotator(
        np.stack([model.surprise for model in models], axis=1),
        np.stack([model.topic_weights for model in models], axis=1),
        np.full(4, 10),
        order,
    )
    assert [annotator.posterior(words[0]).argmax() for words in photos] == [0, 1, 2, 3]


def test_word_relations_favour_near_words_and_skip_unknown_and_unrelated_ones():
    nan = np.nan
    distances = [[0.5, 0.2, 0.6, 1], [0.2, 0, nan, 1], [0.6, nan, 0, 1], [1, 1, 1, 0]]
    relations = annotation.word_relations(np.array(distances))
    assert_allclose(relations.sum(axis=1), 1, rtol=1e-6)
    assert relations[0, 0] > relations[0, 1] > relations[0, 2] > relations[0, 3] == 0
    assert relations[1, 2] == 0
    assert relations[3].tolist() == [0, 0, 0, 1]
