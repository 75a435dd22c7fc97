import numpy as np
import pytest
from numpy.testing import assert_allclose

from tagsite.methods import threads
from tagsite.methods.pictures.codes import Codes
from tagsite.methods.pictures.vectors import Vectors


def unit_vectors(count, width=64, seed=0):
    vectors = np.random.default_rng(seed).standard_t(4, (count, width)) + 2
    return (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).astype(np.float32)


@pytest.mark.parametrize("count", [1, 5, 900])
def test_codes_give_back_their_vectors_and_products(count, monkeypatch):
    monkeypatch.setattr(threads, "ROWS_PER_THREAD", 100)
    vectors, query, rows = unit_vectors(count), unit_vectors(1, seed=1)[0], np.arange(count)
    coded, rough = Codes.of(vectors), np.empty(count, np.float32)
    coded.rough(query, count, rough)
    assert_allclose(coded.vectors(rows), vectors, atol=5e-4)
    assert_allclose(coded.exact(rows, query), vectors @ query, atol=5e-4)
    assert_allclose(rough, vectors @ query, atol=4 * coded.rough_error(query))


def test_a_later_vector_replaces_an_earlier_one_of_the_same_id():
    old, new = unit_vectors(2), unit_vectors(1, seed=1)
    vectors = Vectors(np.array([7, 3]), Codes.of(old), old[:0]).extended(np.array([7]), new)
    has_vector, found = vectors.find([3, 5, 7, 99])
    assert has_vector.tolist() == [True, False, True, False]
    assert_allclose(found, [old[1], new[0]], atol=5e-4)
    assert vectors.rough(vectors.slots_of(np.array([7, 99])), new[0]).round(3).tolist() == [
        1,
        -np.inf,
    ]
