"""All that is kept of a concept's models: enough to compare it, to annotate and to show it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tagsite.methods.visual import annotation, topics
from tagsite.methods.visual.distance import signature
from tagsite.methods.visual.words import CORRECTED, PUBLISHED, TEXTURE


class ConceptModel(NamedTuple):
    flickr: NDArray[np.float16]  # the signature for `flickr_distances`
    visual: NDArray[np.float16]  # the signature for `visual_distances`
    surprise: NDArray[np.uint8]  # (n-grams of all languages, topics): see `annotation`
    topic_weights: NDArray[np.float32]  # (languages, topics)
    mixtures: NDArray[np.float32]  # (photos, topics), by texture


def learn_concept(words: NDArray[np.uint8], order: int = 3) -> ConceptModel:
    """Train a model in each language on (photos, WORDS_PER_PHOTO) rows of `visual_words`."""
    models = {
        language: topics.train(
            language.grids(words), language.vocabulary, order=min(order, language.highest_order)
        )
        for language in (PUBLISHED, *CORRECTED)
    }
    equally = np.full(topics.TOPICS, 1 / topics.TOPICS)
    visual = [each.share**0.5 * signature(models[each], models[each].weights) for each in CORRECTED]
    return ConceptModel(
        flickr=signature(models[PUBLISHED], equally).astype(np.float16),
        visual=np.concatenate(visual).astype(np.float16),
        surprise=np.concatenate([annotation.surprise(models[each]) for each in CORRECTED]),
        topic_weights=np.stack([models[language].weights for language in CORRECTED]),
        mixtures=models[TEXTURE].mixtures,
    )
