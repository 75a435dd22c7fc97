import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from tagsite.methods.arrays import unit
from tagsite.methods.pictures import duplicates, fitting, gallery
from tagsite.methods.pictures.codes import Codes
from tagsite.methods.pictures.gallery import Gallery
from tagsite.methods.pictures.vectors import NO_SLOT, Vectors

WIDTH = 256


def published(vectors):
    return Vectors(np.arange(len(vectors)), Codes.of(vectors), vectors[:0])


def test_a_scan_with_rechecks_finds_what_exact_products_do(monkeypatch):
    monkeypatch.setattr(gallery, "RECHECKED_AT_MOST", 1500)
    monkeypatch.setattr(gallery, "RECHECKED_AT_TOP", 50)
    random = np.random.default_rng(0)
    vectors, direction = unit(random.normal(size=(6000, WIDTH))), unit(random.normal(size=WIDTH))
    slots = np.where(np.arange(6000) % 7, np.arange(6000), NO_SLOT).astype(np.int32)
    fits = fitting.fit_text(Gallery(published(vectors), slots, vectors[:1]), direction)
    exact = np.where(slots == NO_SLOT, -np.inf, vectors @ direction)
    cut = fitting.cut_for(exact.max())
    assert fits.found.sum() > 50
    assert_allclose(exact[fits.found != (exact >= cut)], cut, atol=1e-4)
    assert_allclose(exact[fits.top[:20]], np.sort(exact)[::-1][:20], atol=1e-4)


@pytest.mark.parametrize("all_pairs_up_to", [10_000, 0])
def test_near_duplicates_agree_with_comparing_every_pair(monkeypatch, all_pairs_up_to):
    monkeypatch.setattr(duplicates, "ALL_PAIRS_UP_TO", all_pairs_up_to)
    random = np.random.default_rng(0)
    vectors = unit(random.normal(size=(900, WIDTH)) + 0.8)
    layouts = random.integers(-(2**63), 2**63, 900)
    noise = np.repeat([0.01, 0.025, 0.025], 20)[:, None]
    vectors[:60] = unit(vectors[-60:] + noise * random.normal(size=(60, WIDTH)))
    layouts[20:40] = layouts[-40:-20] ^ 0b10001
    cosines = np.triu(vectors @ vectors.T, 1)
    apart = np.bitwise_count((layouts[:, None] ^ layouts).view(np.uint64))
    expected = np.argwhere((cosines >= 0.97) | ((cosines >= 0.82) & (apart <= 12)))
    assert len(expected) == 40
    found = duplicates.near_duplicates(published(vectors), np.arange(900), layouts)
    assert_array_equal(found, expected)
