"""The published net: for each measure, the distances, clusters and places of the concepts."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from apps.concepts.net import appearance, plan, training
from apps.concepts.net.evidence import DEFAULT, Evidence
from apps.counts.selectors import counts_stamp, page_counts, sources_with_counts
from apps.index import cooccurrence
from apps.jobs.published import Arrays, ModelStore
from apps.jobs.running import report_progress
from apps.photos.models import Tag
from apps.vision.selectors import ActiveEncoder, active_encoder
from tagsite.methods.visual import blend, graph
from tagsite.methods.visual.annotation import word_relations
from tagsite.methods.visual.layout import lay_out

PHOTOS_FOR_A_LOOK = 200
TYPICAL_PHOTOS = 16


@dataclass(frozen=True)
class Chart:
    distances: NDArray[np.float32]
    clusters: NDArray[np.intp]
    places: NDArray[np.floating]


class ConceptNet:
    def __init__(self, arrays: Arrays, facts: dict[str, Any]) -> None:
        self.tags: NDArray[np.int64] = arrays["tags"]
        self.place_of = {tag: place for place, tag in enumerate(self.tags.tolist())}
        self.typical: NDArray[np.int64] = arrays["typical"]  # photo ids, padded with NO_PHOTO
        parts, keys = ("distances", "clusters", "places"), facts["charts"]
        self.charts = {key: Chart(*(arrays[f"{key}.{part}"] for part in parts)) for key in keys}
        self._arrays, self._picture_model = arrays, facts["inputs"]["picture_model"]
        self._relations: dict[str, NDArray[np.float32]] = {}

    def word_relations(self, measure: str) -> NDArray[np.float32]:
        if measure not in self._relations:
            self._relations[measure] = word_relations(self.charts[measure].distances)
        return self._relations[measure]

    def evidence(self, tags: Sequence[int]) -> Evidence:
        """Return what is known now about any tags, concepts or not."""
        ids, active = np.array(tags, np.int64), active_encoder()
        looks = names = None
        if active and active.model.key == self._picture_model:
            looks = np.zeros((len(ids), active.model.dimensions), np.float32)
            for row, tag in zip(looks, tags, strict=True):
                if tag in self.place_of:
                    row[:] = self._arrays["looks"][self.place_of[tag]]
            names = active.tags.found_or_zeros(ids)
        model = cooccurrence.current()
        return Evidence(ids, model, appearance.current(), looks, names, _page_counts(tags))

    def visual_signal(self, tags: Sequence[int]) -> blend.Signal:
        """This one is measured from the centre of all concepts, which a few cannot give."""
        whole = blend.Signal.of_metric(self.charts["visual"].distances)
        places = [self.place_of[tag] for tag in tags]
        return blend.Signal(*(each[np.ix_(places, places)] for each in vars(whole).values()))


store: ModelStore[ConceptNet] = ModelStore("concept-net", format=1, build=ConceptNet)


def inputs() -> dict[str, Any] | None:
    """Return what a net made now would rest on, or None before there is a plan."""
    planned = plan.store.latest()
    if planned is None:
        return None
    active, models = active_encoder(), training.stamp()
    return {
        "plan": planned.folder,
        "models": models,
        "is_compared": appearance.store.facts().get("models") == models,
        "counts": counts_stamp(),
        "picture_model": active and active.model.key,
        # These move only when the picture model has caught up, not with each vector.
        "seen": active and [active.model.photos_revision, active.model.tags_revision],
    }


def is_stale() -> bool:
    return (now := inputs()) is not None and now != store.facts().get("inputs")


def is_behind_plan() -> bool:
    planned = plan.store.latest()
    return planned is not None and planned.folder != store.facts().get("inputs", {}).get("plan")


def publish() -> None:
    compared = appearance.refresh()
    resting_on, active, wanted = inputs(), active_encoder(), plan.store.current()
    if wanted is None or resting_on is None:
        return
    resting_on["picture_model"] = active and active.model.key
    model = cooccurrence.current()
    arrays: dict[str, NDArray] = {"tags": wanted.tags, "typical": _first_photos(wanted, compared)}
    names = None
    if active:
        arrays["looks"] = _looks(active, wanted, arrays["typical"])
        names = active.tags.found_or_zeros(wanted.tags)
    pages = _page_counts(wanted.tags.tolist())
    evidence = Evidence(wanted.tags, model, compared, arrays.get("looks"), names, pages)
    charts = _charts(wanted.tags, evidence.all_distances()) if len(wanted.tags) else {}
    for key, chart in charts.items():
        arrays |= {f"{key}.{part}": array for part, array in vars(chart).items()}
    store.publish(arrays, inputs=resting_on, charts=list(charts))


def _page_counts(tags: Sequence[int]) -> dict[str, Any]:
    sources = sources_with_counts()
    keys = dict(Tag.objects.filter(pk__in=tags).values_list("pk", "key")) if sources else {}
    found = {source: page_counts(source, [keys.get(tag, "") for tag in tags]) for source in sources}
    return {source: counts for source, counts in found.items() if counts}


def _first_photos(wanted: plan.Plan, compared: appearance.Appearance) -> NDArray[np.int64]:
    """Return photos to show for each concept: an example of each topic, then any."""
    typical = np.full((len(wanted.tags), TYPICAL_PHOTOS), training.NO_PHOTO)
    for row, tag in zip(typical, wanted.place_of, strict=True):
        examples = [photos[0] for _weight, photos in compared.topics_of(tag)]
        others = wanted.photos_of(tag)[:TYPICAL_PHOTOS].tolist()
        photos = list(dict.fromkeys(filter(None, examples + others)))[:TYPICAL_PHOTOS]
        row[: len(photos)] = photos
    return typical


def _looks(
    active: ActiveEncoder, wanted: plan.Plan, typical: NDArray[np.int64]
) -> NDArray[np.float32]:
    """Return each concept's mean picture vector, and put the photos nearest it in `typical`."""

    def vectors_of(tag: int) -> tuple[NDArray[np.int64], NDArray[np.float32]]:
        photos = wanted.photos_of(tag)[:PHOTOS_FOR_A_LOOK]
        has_vector, vectors = active.photos.find(photos)
        return photos[has_vector], vectors

    means = np.zeros((len(wanted.tags), active.model.dimensions), np.float32)
    for tag, place in wanted.place_of.items():
        photos, vectors = vectors_of(tag)
        means[place] = vectors.sum(axis=0) / max(len(photos), 1)
    looks = blend.centred(means, blend.centre_of(means))
    for tag, place in wanted.place_of.items():
        photos, vectors = vectors_of(tag)
        if len(photos) >= min(len(wanted.photos_of(tag)), TYPICAL_PHOTOS):
            best = photos[np.argsort(-(vectors @ looks[place]))[:TYPICAL_PHOTOS]]
            typical[place, : len(best)] = best
    return looks


def _charts(tags: NDArray[np.int64], matrices: dict[str, NDArray[np.float32]]) -> dict[str, Chart]:
    """Lay each measure out from where it was. A new one starts from the default."""
    last = store.current()
    charts: dict[str, Chart] = {}
    for step, (key, distances) in enumerate(matrices.items()):
        report_progress(step, len(matrices))
        clusters, places = np.full(len(tags), graph.UNCLUSTERED), np.full((len(tags), 2), np.nan)
        if last and (before := last.charts.get(key)):
            if np.array_equal(last.tags, tags) and _is_alike(before.distances, distances):
                charts[key] = Chart(distances, before.clusters, before.places)
                continue
            _both, now, then = np.intersect1d(tags, last.tags, return_indices=True)
            clusters[now], places[now] = before.clusters[then], before.places[then]
        elif key != DEFAULT:
            places = charts[DEFAULT].places
        like = clusters if key == DEFAULT else charts[DEFAULT].clusters
        clusters = graph.renumbered(graph.spectral_clusters(distances), like)
        charts[key] = Chart(distances, clusters, lay_out(distances, clusters, places))
    return charts


def _is_alike(before: NDArray[np.float32], after: NDArray[np.float32]) -> bool:
    then, now = (graph.nearest(each, graph.NEIGHBOURS) for each in (before, after))
    return np.array_equal(then, now)
