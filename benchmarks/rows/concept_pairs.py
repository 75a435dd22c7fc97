"""Eq. 17 for all pairs of concepts, against SciPy's Jensen-Shannon distance on each pair."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import cdist

from benchmarks.harness import Row, best_time, time_on_every_core
from benchmarks.rows.vlm_train import made_up_grids
from tagsite.methods.visual import distance, topics
from tagsite.methods.visual.words import TEXTURE

PEER_CONCEPTS = 30


def run(scale: float) -> list[Row]:
    count = max(round(1000 * scale), PEER_CONCEPTS)
    models = [
        topics.train(made_up_grids(30, TEXTURE, seed), TEXTURE.vocabulary) for seed in range(count)
    ]
    equally = np.full(topics.TOPICS, 1 / topics.TOPICS)
    tables = np.zeros((PEER_CONCEPTS, topics.TOPICS, TEXTURE.vocabulary**3))
    for table, model in zip(tables, models, strict=False):
        table[:, model.ngrams] = model.joint.T
    sample = list(combinations(range(PEER_CONCEPTS), 2))

    def ours() -> NDArray:
        return distance.flickr_distances(np.array([distance.signature(m, equally) for m in models]))

    def peer(pairs: Sequence[tuple[int, int]]) -> NDArray:
        nats = [np.mean(cdist(tables[a], tables[b], "jensenshannon") ** 2) for a, b in pairs]
        return np.sqrt(np.array(nats) / np.log(2))

    error = np.abs(ours()[tuple(np.transpose(sample))] ** 2 - peer(sample) ** 2).max()
    assert error <= distance.JS_ERROR, error
    return [
        Row(
            "concept-pairs",
            ours=best_time(ours),
            peer=time_on_every_core(peer, sample) * (count * (count - 1) / 2) / len(sample),
            peer_name="SciPy's Jensen-Shannon distance on each pair",
            unit="ms",
            size=count,
            note=f"the peer's time is scaled from {len(sample)} pairs; worst error {error:.4f} bit",
        )
    ]
