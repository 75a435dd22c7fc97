"""Annotation refinement: finding doubtful tags, and their owner's answer."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np
from django.db.models import Exists, OuterRef, Q, QuerySet
from numpy.typing import NDArray

from apps.accounts.models import Member
from apps.concepts.models import Doubt
from apps.concepts.net import concept_net, pictures, plan
from apps.core.batches import batched
from apps.index import cooccurrence
from apps.jobs.published import ModelStore
from apps.jobs.running import report_progress
from apps.photos.changes import changed_since, current_revision
from apps.photos.models import Event, Photo, Tagging, TagRule, Verdict
from apps.photos.selectors import integer_columns
from apps.photos.services.editing import confirm_tag, remove_tag
from apps.photos.writing import changing_photos
from apps.vision.selectors import active_encoder
from tagsite.methods.visual import blend, refinement
from tagsite.methods.visual.refinement import Look

PHOTOS_AT_ONCE = 500
# A larger site checks only the changed photos, until a tenth have changed since it checked all.
ALWAYS_CHECKED_WHOLE = 10_000

Ids = NDArray[np.int64]
# Gives the ids that have a vector, and those vectors.
VectorsOf = Callable[[Ids], tuple[Ids, NDArray[np.float32]]]

# Holds no arrays: only the place that the last check reached.
store: ModelStore[None] = ModelStore("concept-doubts", format=1, build=lambda arrays, facts: None)


def doubts_of(member: Member) -> QuerySet[Doubt]:
    """Return the open doubts about a member's own photos, the worst fit first."""
    same = {"photo": OuterRef("photo"), "tag": OuterRef("tag")}
    merged = TagRule.objects.aliases().filter(target=OuterRef(OuterRef("tag"))).values("tag")
    confirmed = Verdict.objects.filter(photo=OuterRef("photo"), is_right=True)
    doubts = Doubt.objects.filter(
        Exists(Tagging.objects.filter(**same)),
        ~Exists(confirmed.filter(Q(tag=OuterRef("tag")) | Q(tag__in=merged))),
        # As a join, SQLite would start from all the member's photos.
        Exists(Photo.objects.live().filter(pk=OuterRef("photo"), owner=member)),
    )
    return doubts.select_related("photo", "tag").order_by("fit", "photo", "tag")


def settle(*, actor: Member, doubt: Doubt, is_right: bool) -> Event | None:
    """Keep a doubted tag and never ask again, or take it off the photo."""
    answer = confirm_tag if is_right else remove_tag
    return answer(actor=actor, photo=doubt.photo, name=doubt.tag.name)


def is_stale() -> bool:
    net = concept_net.store.latest()
    return net is not None and net.folder != store.facts().get("net")


def check_tags() -> None:
    net = concept_net.store.latest()
    wanted, model = plan.store.current(), cooccurrence.store.current()
    if net is None:
        return
    facts, photos = _photos_to_check()
    found: dict[tuple[int, int], float] = {}
    if wanted and model and len(wanted.tags):
        tagged = Tagging.objects.filter(photo__in=photos, tag__in=wanted.tags.tolist()).order_by()
        photo_ids, tag_ids = integer_columns(tagged, "photo_id", "tag_id")
        for misfits in batched(_misfits(wanted, photo_ids, tag_ids), PHOTOS_AT_ONCE):
            tags_of = _tags_of(photo for photo, _tag, _fit in misfits)
            for photo, tag, fit in misfits:
                if not _is_backed(model, tag, tags_of[photo] - {tag}):
                    found[photo, tag] = fit
    _replace(photos, found)
    store.publish({}, net=net.folder, **facts)


def _photos_to_check() -> tuple[dict[str, Any], QuerySet[Photo]]:
    """Return the facts to publish, and the photos to check."""
    last, active, photos = store.facts(), active_encoder(), Photo.objects.live()
    basis = active and active.model.key
    # A photo can be judged only once the picture model, if there is one, has looked at it.
    reached = active.model.photos_revision if active else current_revision()
    facts = {"basis": basis, "reached": reached, "whole": reached}
    size = photos.count()
    is_large = size > ALWAYS_CHECKED_WHOLE and "whole" in last and last["basis"] == basis
    if is_large and changed_since(last["whole"]).count() < size / 10:
        changed = photos.filter(pk__in=changed_since(last["reached"]))
        return facts | {"whole": last["whole"]}, changed
    return facts, photos


def _misfits(wanted: plan.Plan, photos: Ids, tags: Ids) -> Iterator[tuple[int, int, float]]:
    vectors_of, least_fit = _judge()
    pool = np.unique(wanted.photos)
    strangers, others = vectors_of(pool[:: len(pool) // refinement.STRANGERS + 1])
    if not len(strangers):
        return
    centre = blend.centre_of(others)
    others = blend.centred(others, centre)
    on_strangers = Tagging.objects.filter(photo__in=strangers.tolist()).order_by()
    stranger_ids, stranger_tags = integer_columns(on_strangers, "photo_id", "tag_id")
    concepts = np.unique(tags).tolist()
    for step, tag in enumerate(concepts):
        report_progress(step, len(concepts))
        counted, own = vectors_of(wanted.photos_of(tag)[: concept_net.PHOTOS_FOR_A_LOOK])
        lacks_tag = ~np.isin(strangers, stranger_ids[stranger_tags == tag])
        if look := Look.learn(blend.centred(own, centre), others[lacks_tag]):
            carriers = photos[tags == tag]
            for start in range(0, len(carriers), PHOTOS_AT_ONCE):
                ids, vectors = vectors_of(carriers[start : start + PHOTOS_AT_ONCE])
                fits = look.fit(blend.centred(vectors, centre), np.isin(ids, counted))
                for at in np.flatnonzero(fits < least_fit):
                    yield int(ids[at]), tag, float(fits[at])


def _judge() -> tuple[VectorsOf, float]:
    active = active_encoder()

    def vectors_of(ids: Ids) -> tuple[Ids, NDArray[np.float32]]:
        if active:
            has_vector, vectors = active.photos.find(ids)
            return ids[has_vector], vectors
        found, words = pictures.stored_words(ids.tolist())
        return found, refinement.word_histograms(words)

    return vectors_of, refinement.MISFIT_BY_VECTORS if active else refinement.MISFIT_BY_WORDS


def _is_backed(model: cooccurrence.TagModel, tag: int, others: set[int]) -> bool:
    companions, together = model.company_of(tag)
    places = np.searchsorted(companions, np.array(list(others), companions.dtype))
    on_photo = [at for at in set(places[places < len(companions)]) if companions[at] in others]
    return refinement.is_backed(together[on_photo], model.uses[companions[on_photo]])


def _tags_of(photos: Iterable[int]) -> dict[int, set[int]]:
    tags = defaultdict(set)
    for photo, tag in Tagging.objects.filter(photo__in=list(photos)).values_list("photo", "tag"):
        tags[photo].add(tag)
    return tags


def _replace(checked: QuerySet[Photo], found: dict[tuple[int, int], float]) -> None:
    """Rows that stay keep their ids, so that a page that is open can still answer them."""
    before = Doubt.objects.filter(photo__in=checked).values_list("pk", "photo", "tag")
    known = {(photo, tag): pk for pk, photo, tag in before}
    for gone in batched(known.keys() - found.keys(), PHOTOS_AT_ONCE):
        Doubt.objects.filter(pk__in=[known[pair] for pair in gone]).delete()
    for new in batched((pair for pair in found if pair not in known), PHOTOS_AT_ONCE):
        # A photo or a tag may have gone since it was checked.
        with changing_photos():
            tags_of = _tags_of(photo for photo, _tag in new)
            kept = [(photo, tag) for photo, tag in new if tag in tags_of[photo]]
            Doubt.objects.bulk_create(Doubt(photo_id=a, tag_id=b, fit=found[a, b]) for a, b in kept)
