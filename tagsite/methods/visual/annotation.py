"""Annotating a picture with concepts, by CRM and DCMRM (eq. 20 and 21)."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import logsumexp, softmax

from tagsite.methods.visual.ngrams import ngram_codes
from tagsite.methods.visual.topics import TopicModel
from tagsite.methods.visual.words import CORRECTED

# Surprise, −log P, is stored in one byte as this many steps to a nat.
STEPS = 16
# How much of a topic is spread evenly, so that one unseen n-gram cannot rule it out.
SMOOTHING = 0.3
# Patches are far from independent, so a language counts as this many of them.
PATCHES_WORTH = {"texture": 10.0, "colour": 2.0, "composition": 4.0}
# The share of P(w | v) that stays on v itself.
OWN_SHARE = 0.8
# Of the rest, a word one standard deviation closer gets e^SHARPNESS times as much.
SHARPNESS = 1.0


def surprise(model: TopicModel) -> NDArray[np.uint8]:
    """Return −log P(word | neighbours, topic) for every n-gram: eq. 11, smoothed and normalised."""
    size, topics = model.vocabulary**model.order, model.joint.shape[1]
    joint = np.full((size, topics), SMOOTHING / size)
    joint[model.ngrams] += (1 - SMOOTHING) * model.joint
    joint = joint.reshape(-1, model.vocabulary, topics)
    nats = -np.log(joint / joint.sum(axis=1, keepdims=True)).reshape(size, topics)
    return np.rint(nats * STEPS).clip(0, 255).astype(np.uint8)


@dataclass(frozen=True)
class Annotator:
    surprise: NDArray[np.uint8]  # (n-grams, concepts, topics): a picture reads whole rows
    topic_weights: NDArray[np.float32]  # (languages, concepts, topics)
    photo_counts: NDArray[np.integer]  # (concepts,), for P(v)
    order: int

    def log_likelihoods(self, words: NDArray[np.uint8]) -> NDArray[np.float64]:
        """Return log P(picture | v) for each concept, from one picture's `visual_words`."""
        total, first_row = np.zeros(len(self.photo_counts)), 0
        for language, weights in zip(CORRECTED, self.topic_weights, strict=True):
            order = min(self.order, language.highest_order)
            codes = ngram_codes(language.grids(words[None]), language.vocabulary, order)[0]
            steps = self.surprise[first_row + codes].sum(axis=0, dtype=np.uint32)
            nats = steps * (PATCHES_WORTH[language.name] / STEPS / len(codes))
            total += logsumexp(-nats, b=weights, axis=1)
            first_row += language.vocabulary**order
        return total

    def posterior(self, words: NDArray[np.uint8]) -> NDArray[np.float64]:
        """Return P(v | picture), which is CRM's score: eq. 21 with no relation between words."""
        return softmax(self.log_likelihoods(words) + np.log(self.photo_counts))


def word_relations(distances: NDArray[np.floating]) -> NDArray[np.float32]:
    """Return P(w | v) in row v. DCMRM's score is `posterior @ word_relations(distances)`.

    Distances count by their spread around the row's mean, so that one setting fits any measure.
    NaN is unknown, and 1 is unrelated: neither gets a share.
    """
    own = np.eye(len(distances), dtype=np.float32)
    others = np.ma.masked_array(distances, np.isnan(distances) | (own > 0))
    centred = others - others.mean(axis=1, keepdims=True)
    closeness = (-centred / (others.std(axis=1, keepdims=True) + 1e-6)).filled(-np.inf)
    shares = np.exp(SHARPNESS * closeness) * (distances < 1)
    totals = shares.sum(axis=1, keepdims=True)
    spread = np.divide(shares, totals, out=own.copy(), where=totals > 0)
    return OWN_SHARE * own + (1 - OWN_SHARE) * spread
