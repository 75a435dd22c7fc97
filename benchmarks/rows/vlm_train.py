"""One concept's trigram model, against the paper's equations in vectorised NumPy."""

import numpy as np
from numpy.typing import NDArray

from benchmarks.harness import Row, best_time
from tagsite.methods.visual import topics
from tagsite.methods.visual.words import PUBLISHED, TEXTURE, Language


def made_up_grids(photos: int, language: Language, seed: int = 0) -> NDArray[np.uint8]:
    """Photos of a few looks, in which a patch often repeats a neighbour, as in real ones."""
    random = np.random.default_rng(seed)
    looks = random.dirichlet(np.full(language.vocabulary, 8 / language.vocabulary), topics.TOPICS)
    shape = (language.side, language.side)
    grids = np.array(
        [random.choice(len(look), shape, p=look) for look in random.choice(looks, photos)], np.uint8
    )
    for turned in (grids, grids.transpose(0, 2, 1)):
        repeats = random.random(turned[:, 1:].shape) < 0.25
        turned[:, 1:][repeats] = turned[:, :-1][repeats]
    return grids


def numpy_em(grids: NDArray, vocabulary: int, mixtures: NDArray) -> NDArray:
    """Eq. 5 to 11 on sparse counts, in single precision, with topics along the first axis."""
    words = grids.astype(np.int64)
    bigrams = (words[:, 1:, :-1] * vocabulary + words[:, :-1, 1:]).reshape(len(grids), -1)
    trigrams = bigrams * vocabulary + words[:, 1:, 1:].reshape(len(grids), -1)

    def counted(codes: NDArray) -> tuple[NDArray, ...]:
        keys, n = np.unique(codes * len(grids) + np.arange(len(grids))[:, None], return_counts=True)
        seen, item = np.unique(keys // len(grids), return_inverse=True)
        return seen, item, keys % len(grids), n.astype(np.float32)

    def expected(table: NDArray, item: NDArray, photo: NDArray, n: NDArray) -> NDArray:
        q = mixtures.take(photo, axis=1) * table.take(item, axis=1)
        q *= n / q.sum(axis=0)
        return q

    def summed(q: NDArray, by: NDArray, axis: int) -> NDArray:
        sums = np.array([np.bincount(by, row) for row in q]) + topics.TRACE
        return (sums / sums.sum(axis=axis, keepdims=True)).astype(np.float32)

    (seen3, *counts3), (seen2, *counts2) = counted(trigrams), counted(bigrams)
    context = np.searchsorted(seen2, seen3 // vocabulary)
    mixtures = np.ascontiguousarray(mixtures.T, np.float32)
    joint, marginal = (np.ones((len(mixtures), len(seen)), np.float32) for seen in (seen3, seen2))
    for round_number in range(topics.ROUNDS + 1):
        following = mixtures
        if round_number:
            conditional = joint / marginal.take(context, axis=1)
            following = summed(expected(conditional, *counts3), counts3[1], axis=0)
        joint = summed(expected(joint, *counts3), counts3[0], axis=1)
        marginal = summed(expected(marginal, *counts2), counts2[0], axis=1)
        mixtures = following
    return mixtures.T


def _row(name: str, language: Language, photos: int) -> Row:
    grids, vocabulary = made_up_grids(photos, language), language.vocabulary
    start = topics.first_mixtures(grids, vocabulary)
    mixtures = topics.train(grids, vocabulary, start=start).mixtures
    np.testing.assert_allclose(mixtures, numpy_em(grids, vocabulary, start), atol=1e-3)
    return Row(
        name,
        ours=best_time(lambda: topics.train(grids, vocabulary, start=start)),
        peer=best_time(lambda: numpy_em(grids, vocabulary, start)),
        peer_name="the paper's equations in vectorised NumPy",
        unit="ms",
        size=photos,
        note=f"{vocabulary} words, {topics.ROUNDS} rounds",
    )


def run(scale: float) -> list[Row]:
    photos = max(round(1000 * scale), 50)
    return [_row("vlm-train", TEXTURE, photos), _row("vlm-train-256", PUBLISHED, photos)]
