"""One concept's visual language models. Each concept has a store of its own."""

import numpy as np
from django.conf import settings
from django.db.models import Count, Max, QuerySet
from numpy.typing import NDArray

from apps.concepts.net import pictures, plan
from apps.jobs.models import Publication
from apps.jobs.published import Arrays, ModelStore
from apps.photos.models import Photo, Tag
from tagsite.methods.visual.concept import learn_concept

PREFIX = "concept-model-"
FORMAT = 1
# More than a page shows, since a viewer may not be allowed to see them all.
EXAMPLES = 12
NO_PHOTO = 0


def store_of(tag: int) -> ModelStore[Arrays]:
    return ModelStore(f"{PREFIX}{tag}", format=FORMAT, build=lambda arrays, facts: arrays)


def stamp() -> str:
    """Return text that changes whenever a concept's model comes or goes."""
    return str(_publications().aggregate(newest=Max("pk"), concepts=Count("name", distinct=True)))


def trained_digests() -> dict[int, str]:
    versions = _publications().order_by("pk").values_list("name", "facts")
    return {int(name.removeprefix(PREFIX)): facts["digest"] for name, facts in versions}


def outdated(wanted: plan.Plan) -> list[int]:
    trained = trained_digests()
    return [tag for tag, at in wanted.place_of.items() if trained.get(tag) != wanted.digests[at]]


def forget_all_but(wanted: plan.Plan) -> None:
    for tag in trained_digests().keys() - wanted.place_of.keys():
        store_of(tag).withdraw()


def train(tag: int) -> None:
    """Learn a concept from the photos that the plan names and from its fetched samples."""
    wanted, key = plan.store.current(), Tag.objects.filter(pk=tag).values_list("key").first()
    if wanted is None or key is None or tag not in wanted.place_of:
        return
    digest = str(wanted.digests[wanted.place_of[tag]])
    if store_of(tag).facts().get("digest") == digest:
        return
    still_shared = Photo.objects.learnable().filter(pk__in=wanted.photos_of(tag).tolist())
    photos = list(still_shared.values_list("pk", flat=True))
    pictures.store_missing_words(photos)
    ids, own = pictures.stored_words(photos)
    words = np.concatenate([own, pictures.words_of_samples(key[0], plan.MOST_PICTURES - len(own))])
    if not len(words):
        store_of(tag).withdraw()
        return
    arrays = learn_concept(words, settings.CONCEPT_ORDER)._asdict()
    arrays["examples"] = _examples(ids, arrays.pop("mixtures")[: len(ids)])
    arrays["sizes"] = np.array([len(ids), len(words) - len(ids), settings.CONCEPT_ORDER])
    # A photo that left meanwhile may be back by the next plan, which must then train again.
    is_as_planned = len(photos) == len(wanted.photos_of(tag))
    store_of(tag).publish(arrays, digest=digest if is_as_planned else "")


def _examples(ids: NDArray[np.int64], mixtures: NDArray[np.float32]) -> NDArray[np.int64]:
    """Return (topics, EXAMPLES) photo ids: those that each topic explains most fully."""
    examples = np.full((mixtures.shape[1], EXAMPLES), NO_PHOTO)
    for topic, row in enumerate(examples):
        own = np.flatnonzero(mixtures.argmax(axis=1) == topic)
        best = own[np.argsort(-mixtures[own, topic], kind="stable")[:EXAMPLES]]
        row[: len(best)] = ids[best]
    return examples


def _publications() -> QuerySet[Publication]:
    return Publication.objects.filter(name__startswith=PREFIX, format=FORMAT)
