"""Whether the fast mathematics is the paper's, and what it costs, on made-up visual words."""

import time
import tracemalloc
from collections.abc import Iterator

import numpy as np

from apps.concepts.net.appearance import Appearance
from apps.evaluation.concepts import plain
from apps.evaluation.results import Result
from tagsite.methods.visual import distance, topics
from tagsite.methods.visual.concept import learn_concept
from tagsite.methods.visual.words import LANGUAGES

SIZE = 1000
PLANTINGS = 10


def run() -> Iterator[Result]:
    yield Result("checks", "Largest difference from the equations written out", _differences())
    right, divergences = zip(*map(plain.planted_recovery, range(PLANTINGS)), strict=True)
    worst = {"photos in the right topic": min(right), "JS from the planted one": max(divergences)}
    yield Result("planted", "Planted topics", {f"worst of {PLANTINGS} trials": worst})
    yield Result("cost", "Cost on one core", _costs())


def _differences() -> dict[str, dict[str, float]]:
    random, found = np.random.default_rng(0), {}
    for order in (1, 2, 3):
        grids = random.integers(0, 4, (12, 10, 10), dtype=np.uint8)
        start = topics.first_mixtures(grids, 4)
        model = topics.train(grids, 4, order=order, start=start)
        joint, _conditional, mixtures = plain.plain_em(grids, order, start, topics.ROUNDS)
        errors = (np.abs(model.joint - joint).max(), np.abs(model.mixtures - mixtures).max())
        found[f"EM of order {order}"] = max(errors)
    equally = np.full(topics.TOPICS, 1 / topics.TOPICS)
    for language in LANGUAGES[:2]:
        samples = (language.grids(_words(20, seed)) for seed in range(6))
        models = [topics.train(grids, language.vocabulary) for grids in samples]
        fast = distance.flickr_distances(np.array([distance.signature(m, equally) for m in models]))
        slow = np.sqrt(plain.plain_squares(models, [equally] * len(models)))
        found[f"eq. 17, {language.vocabulary} words"] = np.abs(fast - slow).max()
    return {name: {"difference": float(error)} for name, error in found.items()}


def _costs() -> dict[str, dict[str, float]]:
    words, started = _words(SIZE, 0), time.process_time()
    model = learn_concept(words)._asdict()
    training = time.process_time() - started
    del model["mixtures"]
    tracemalloc.start()
    started = time.process_time()
    # The cost of comparing does not depend on what the models hold.
    Appearance.of((tag, model) for tag in range(SIZE))
    comparing, peak = time.process_time() - started, tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return {
        f"train a concept of {SIZE:,} photos": {"seconds": training},
        f"all pairs of {SIZE:,} concepts": {"seconds": comparing, "MB": peak // 2**20},
    }


def _words(photos: int, seed: int) -> np.ndarray:
    """Each photo has its own leaning to low words, so that concepts overlap in part."""
    random = np.random.default_rng(seed)
    leaning = random.uniform(1, 8, (photos, 1))
    grids = [
        random.random((photos, each.side**2)) ** leaning * each.vocabulary for each in LANGUAGES
    ]
    return np.hstack(grids).astype(np.uint8)
