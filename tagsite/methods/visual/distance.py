"""Distances between visual language models (eq. 13 to 17), for all pairs in one matrix product.

In bits, JS(p, q) = 1 − Σ_l k(p_l, q_l), where k(x, y) = √(xy) K(log x − log y). K is close to a
sum of three cosines, so k(x, y) is close to an inner product of five numbers made from x with five
made from y. Eq. 17 averages JS over pairs of topics, and an average of inner products is the inner
product of the averages: each concept becomes one vector, its signature.
"""

import numpy as np
from numpy.typing import NDArray

from tagsite.methods.visual.topics import TopicModel

# A minimax fit of K. With it, no Jensen-Shannon divergence is wrong by more than JS_ERROR.
LEVEL = 0.4741
WAVES = ((0.4655, 0.3571), (0.0604, 0.8772))  # weight and frequency
FEATURES = 1 + 2 * len(WAVES)
JS_ERROR = 0.002
# A signature that would be longer is hashed down to this many numbers. That adds a random error
# to each squared distance, with a standard deviation of about 1/√LONGEST at most.
LONGEST = 2**15


def signature(model: TopicModel, weights: NDArray[np.floating]) -> NDArray[np.float32]:
    """Return the mean of the topics' feature vectors, with these weights."""
    weights = weights.astype(np.float32)
    root, log = np.sqrt(model.joint), np.log(model.joint)
    features = [LEVEL**0.5 * (root @ weights)]
    for weight, frequency in WAVES:
        phase = log * np.float32(frequency)
        features += [weight**0.5 * ((root * wave(phase)) @ weights) for wave in (np.cos, np.sin)]
    values = np.concatenate(features)
    places = (model.ngrams * FEATURES + np.arange(FEATURES)[:, None]).ravel()
    length = model.vocabulary**model.order * FEATURES
    if length > LONGEST:
        hashes = _scrambled(places)
        places, length = hashes >> 1 & LONGEST - 1, LONGEST
        values *= 1 - 2 * (hashes & 1).astype(np.float32)
    return np.bincount(places, values, length).astype(np.float32)


def flickr_distances(signatures: NDArray[np.floating]) -> NDArray[np.float32]:
    """Return eq. 17 for all pairs, in [0, 1]. As published, the diagonal is not 0."""
    return np.sqrt(np.clip(1 - _inner_products(signatures), 0, 1))


def visual_distances(signatures: NDArray[np.floating]) -> NDArray[np.float32]:
    """Return √(D(a,b)² − D(a,a)²/2 − D(b,b)²/2) for all pairs: a true metric, in [0, 1]."""
    products = _inner_products(signatures)
    own = np.diag(products)
    return np.sqrt(np.clip((own[:, None] + own) / 2 - products, 0, 1))


def _inner_products(signatures: NDArray[np.floating]) -> NDArray[np.float32]:
    """Widen a block of columns at a time, so that half-precision input is never copied whole."""
    products = np.zeros((len(signatures), len(signatures)), np.float32)
    for start in range(0, signatures.shape[1], 4096):
        block = signatures[:, start : start + 4096].astype(np.float32)
        products += block @ block.T
    return products


def _scrambled(codes: NDArray[np.int64]) -> NDArray[np.int64]:
    """Mix the bits, so that n-grams which share words do not share places or signs."""
    mixed = codes.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    mixed ^= mixed >> np.uint64(32)
    mixed *= np.uint64(0xD6E8FEB86659FD93)
    return (mixed >> np.uint64(32)).astype(np.int64)
