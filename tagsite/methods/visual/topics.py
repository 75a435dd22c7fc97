"""A concept's visual language model, learnt by the cross-updating EM of eq. 5 to 12."""

from dataclasses import dataclass

import numba
import numpy as np
from numpy.typing import NDArray

from tagsite.methods.visual.ngrams import count_by_photo, ngram_codes
from tagsite.methods.visual.simd import WIDTH, load, spread, store, total

TOPICS = 6
ROUNDS = 20
# Added to every expected count, so that eq. 11 never divides by zero.
TRACE = 1e-12


@dataclass(frozen=True)
class TopicModel:
    vocabulary: int
    order: int
    ngrams: NDArray[np.int64]  # (L,) the codes of the n-grams seen, ascending
    joint: NDArray[np.float32]  # (L, K) P(n-gram | topic), eq. 9
    conditional: NDArray[np.float32]  # (L, K) P(word | neighbours, topic), eq. 11
    mixtures: NDArray[np.float32]  # (photos, K) P(topic | photo), eq. 10

    @property
    def weights(self) -> NDArray[np.float32]:
        """P(topic | concept), eq. 12, with every photo equally likely."""
        return self.mixtures.mean(axis=0)


def train(
    grids: NDArray[np.uint8],
    vocabulary: int,
    *,
    order: int = 3,
    start: NDArray[np.floating] | None = None,
    rounds: int = ROUNDS,
) -> TopicModel:
    """Learn the topics of photos given as (photos, rows, columns) grids of visual words.

    `start` is the first P(topic | photo). Time is O(rounds × patches × topics).
    """
    start = first_mixtures(grids, vocabulary) if start is None else start
    codes = ngram_codes(grids, vocabulary, order)
    ngrams, contexts = count_by_photo(codes), count_by_photo(codes // vocabulary)
    context_of = np.searchsorted(contexts.codes, ngrams.codes // vocabulary).astype(np.uint32)
    # Spare lanes are topics that no photo has, so they add nothing to any sum.
    topics = start.shape[1]
    mixtures = np.pad(start, ((0, 0), (0, WIDTH - topics))).astype(np.float32, order="C")
    joint, marginal = (np.ones((len(of.codes), WIDTH), np.float32) for of in (ngrams, contexts))

    # From flat tables, round 0 shares each count out as `start` says.
    for round_number in range(rounds + 1):
        expected = np.zeros_like(mixtures)
        _update_ngrams(*ngrams.arrays, mixtures, joint, marginal, context_of, expected)
        _update_contexts(*contexts.arrays, mixtures, marginal)
        if round_number:
            expected[:, :topics] += TRACE
            mixtures = expected / expected.sum(axis=1, keepdims=True)
    conditional = joint / marginal.take(context_of, axis=0)
    tables = (table[:, :topics] for table in (joint, conditional, mixtures))
    return TopicModel(vocabulary, order, ngrams.codes, *tables)


def first_mixtures(
    grids: NDArray[np.uint8], vocabulary: int, topics: int = TOPICS
) -> NDArray[np.float64]:
    """Lean each photo towards one topic, by Ward's clustering of the word histograms.

    A random start needs several times the rounds, and often leaves two looks in one topic.
    """
    from scipy.cluster.hierarchy import fcluster, ward

    places = grids.reshape(len(grids), -1) + np.arange(len(grids))[:, None] * vocabulary
    histograms = np.bincount(places.ravel(), minlength=len(grids) * vocabulary)
    points = np.sqrt(histograms.reshape(len(grids), vocabulary))
    groups = fcluster(ward(points), topics, "maxclust") - 1 if len(grids) > 1 else [0]
    return 0.9 * np.eye(topics)[groups] + 0.1 / topics


@numba.njit(cache=True, nogil=True, error_model="numpy")
def _update_ngrams(
    starts: NDArray,
    photos: NDArray,
    counts: NDArray,
    mixtures: NDArray,
    joint: NDArray,
    marginal: NDArray,
    context_of: NDArray,
    expected: NDArray,
) -> None:
    """Update `joint` by eq. 6 and 9, and add the numerators of eq. 10 to `expected`."""
    for code in range(len(joint)):
        before, after = load(joint, code), spread(TRACE)
        conditional = before / load(marginal, context_of[code])  # eq. 11
        for entry in range(starts[code], starts[code + 1]):
            photo, count = photos[entry], counts[entry]
            mixture = load(mixtures, photo)
            q3, q = mixture * before, mixture * conditional  # eq. 6 and 7
            after += q3 * spread(count / total(q3))
            store(expected, photo, load(expected, photo) + q * spread(count / total(q)))
        store(joint, code, after)
    _normalise(joint)


@numba.njit(cache=True, nogil=True, error_model="numpy")
def _update_contexts(
    starts: NDArray, photos: NDArray, counts: NDArray, mixtures: NDArray, marginal: NDArray
) -> None:
    """Update `marginal` by eq. 5 and 8."""
    for code in range(len(marginal)):
        before, after = load(marginal, code), spread(TRACE)
        for entry in range(starts[code], starts[code + 1]):
            q2 = load(mixtures, photos[entry]) * before
            after += q2 * spread(counts[entry] / total(q2))
        store(marginal, code, after)
    _normalise(marginal)


@numba.njit(cache=True, nogil=True, error_model="numpy")
def _normalise(table: NDArray) -> None:
    """Make each column sum to 1. Summing in blocks keeps small terms from being rounded away."""
    sums = spread(0)
    for first in range(0, len(table), 512):
        block = spread(0)
        for row in range(first, min(first + 512, len(table))):
            block += load(table, row)
        sums += block
    scale = spread(1) / sums
    for row in range(len(table)):
        store(table, row, load(table, row) * scale)
