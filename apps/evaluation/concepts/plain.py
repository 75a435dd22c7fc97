"""The paper's equations written out slowly, and made-up topics, to check the fast ones against."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from tagsite.methods.visual.topics import TOPICS, TRACE, TopicModel, train


def plain_em(
    grids: NDArray[np.uint8], order: int, mixtures: NDArray, rounds: int
) -> tuple[NDArray, NDArray, NDArray]:
    """Return the joint table, the conditional table and the mixtures, by eq. 5 to 11."""
    ngrams = [_ngrams_of(grid.tolist(), order) for grid in grids]
    contexts = [Counter(context for context, _word in counts.elements()) for counts in ngrams]
    joint = _next_table(ngrams, mixtures, defaultdict(lambda: 1.0))
    marginal = _next_table(contexts, mixtures, defaultdict(lambda: 1.0))
    for _ in range(rounds):
        following = np.full_like(mixtures, TRACE)
        for photo, counts in enumerate(ngrams):
            for ngram, count in counts.items():
                q = mixtures[photo] * joint[ngram] / marginal[ngram[0]]
                following[photo] += count * q / q.sum()
        joint = _next_table(ngrams, mixtures, joint)
        marginal = _next_table(contexts, mixtures, marginal)
        mixtures = following / following.sum(axis=1, keepdims=True)
    table = np.array([joint[ngram] for ngram in sorted(joint)])
    return table, table / [marginal[context] for context, _word in sorted(joint)], mixtures


def plain_squares(models: Sequence[TopicModel], weights: Sequence[NDArray]) -> NDArray:
    """Return eq. 17 under its root, for all pairs, by SciPy's Jensen-Shannon distance."""
    ngrams = np.unique(np.concatenate([model.ngrams for model in models]))
    tables = np.zeros((len(models), TOPICS, len(ngrams)))
    for table, model in zip(tables, models, strict=True):
        table[:, np.searchsorted(ngrams, model.ngrams)] = model.joint.T
    squares = np.zeros((len(models), len(models)))
    for a, b in np.ndindex(squares.shape):
        bits = np.nan_to_num(cdist(tables[a], tables[b], "jensenshannon")) ** 2 / np.log(2)
        squares[a, b] = weights[a] @ bits @ weights[b]
    return squares


def planted_recovery(seed: int, vocabulary: int = 8, side: int = 32) -> tuple[float, float]:
    """Draw photos from random trigram models and learn them back.

    Return the share of photos given to the right topic, and the largest Jensen-Shannon divergence,
    in bits, between a learnt topic and the trigrams that its planted one made.
    """
    random = np.random.default_rng(seed)
    rules = random.dirichlet(np.full(vocabulary, 0.3), (TOPICS, vocabulary, vocabulary))
    planted = np.arange(120) % TOPICS
    grids = random.integers(0, vocabulary, (len(planted), side, side), dtype=np.uint8)
    made = np.zeros((TOPICS, vocabulary, vocabulary, vocabulary))
    for y, x in np.ndindex(side - 1, side - 1):
        left, up = grids[:, y + 1, x], grids[:, y, x + 1]
        word = random.multinomial(1, rules[planted, left, up]).argmax(axis=1)
        grids[:, y + 1, x + 1] = word
        np.add.at(made, (planted, left, up, word), 1)
    model = train(grids, vocabulary)
    bits = cdist(made.reshape(TOPICS, -1)[:, model.ngrams], model.joint.T, "jensenshannon") ** 2
    matching = linear_sum_assignment(bits)
    is_right = model.mixtures.argmax(axis=1) == matching[1][planted]
    return float(is_right.mean()), float(bits[matching].max() / np.log(2))


def _ngrams_of(grid: list[list[int]], order: int) -> Counter:
    """Count each patch as (its neighbours, its word)."""
    return Counter(
        ((grid[y][x - 1], grid[y - 1][x])[: order - 1], grid[y][x])
        for y in range(order == 3, len(grid))
        for x in range(order > 1, len(grid[0]))
    )


def _next_table(documents: list[Counter], mixtures: NDArray, table: Mapping) -> dict[Any, NDArray]:
    """Eq. 5 and 8, or eq. 6 and 9."""
    expected: dict[Any, Any] = defaultdict(lambda: TRACE)
    for counts, mixture in zip(documents, mixtures, strict=True):
        for item, count in counts.items():
            q = mixture * table[item]
            expected[item] += count * q / q.sum()
    total = sum(expected.values())
    return {item: value / total for item, value in expected.items()}
