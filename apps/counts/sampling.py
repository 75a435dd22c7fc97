"""Fetching sample pictures, one call at a time, so that any visit can go on from the last."""

import io
import uuid
from dataclasses import asdict

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from apps.core.errors import RefusedError
from apps.core.text import clean_line
from apps.counts.errors import NoAnswerError, ServiceError, ThrottledError
from apps.counts.models import Sample, SampleSet
from apps.counts.providers.base import Listed
from apps.counts.visit import Visit, WithheldError
from apps.files import isolation
from apps.files.local import on_disk
from apps.files.media import read_media

BOX = (500, 500)
# However many downloads fail, a set ends after looking at this many times what was wanted.
LISTED_PER_WANTED = 3


def fetch_samples(visit: Visit) -> None:
    while sample_set := visit.source.sample_sets.filter(is_complete=False).last():
        try:
            _step(visit, sample_set)
        except WithheldError:
            remove_set(sample_set)
        except NoAnswerError as error:
            _update(sample_set, is_complete=True, error=str(error))


def remove_set(sample_set: SampleSet) -> None:
    remove_samples(sample_set.samples.all())
    sample_set.delete()


def remove_samples(samples: QuerySet[Sample]) -> None:
    for sample in samples:
        sample.delete()
        default_storage.delete(sample.path)


def _step(visit: Visit, sample_set: SampleSet) -> None:
    if sample_set.samples.count() >= sample_set.wanted:
        _update(sample_set, is_complete=True, waiting=[], error="")
    elif sample_set.waiting:
        _download(visit, sample_set, Listed(**sample_set.waiting[0]))
        _update(sample_set, waiting=sample_set.waiting[1:])
    else:
        _list_more(visit, sample_set)


def _list_more(visit: Visit, sample_set: SampleSet) -> None:
    if len(sample_set.seen) > LISTED_PER_WANTED * sample_set.wanted:
        raise NoAnswerError(sample_set.error)
    with visit.call(sample_set.tag, is_budgeted=False):
        listed = visit.provider.pictures(visit.provider.term(sample_set.tag), sample_set.next_page)
    new = {each.identifier: each for each in listed if each.identifier not in sample_set.seen}
    if not new:
        raise NoAnswerError(sample_set.error or _("The service has no more pictures of this."))
    waiting, seen = list(map(asdict, new.values())), [*sample_set.seen, *new]
    _update(sample_set, waiting=waiting, seen=seen, next_page=sample_set.next_page + 1)


def _download(visit: Visit, sample_set: SampleSet, listed: Listed) -> None:
    """Store a picture, or note why it was passed over."""
    if sample_set.samples.filter(identifier=listed.identifier).exists():
        return
    try:
        with visit.call(sample_set.tag, is_budgeted=False, is_download=True):
            data = visit.provider.download(listed.address)
        with on_disk(io.BytesIO(data)) as path:
            (jpeg,) = isolation.run(read_media, path, [BOX]).jpegs
    except ThrottledError:
        raise
    except (ServiceError, RefusedError) as error:
        _update(sample_set, error=_("Some pictures were passed over: %(why)s") % {"why": error})
    else:
        store_sample(sample_set, listed, jpeg)


def store_sample(sample_set: SampleSet, listed: Listed, jpeg: bytes) -> None:
    path = default_storage.save(f"samples/{uuid.uuid4().hex}.jpg", ContentFile(jpeg))
    lasts = sample_set.source.provider.pictures_last
    with transaction.atomic():
        if not SampleSet.objects.select_for_update().filter(pk=sample_set.pk).first():
            default_storage.delete(path)
            return
        sample_set.samples.create(
            identifier=listed.identifier[:100],
            path=path,
            page=clean_line(listed.page) if listed.page.startswith("https://") else "",
            author=clean_line(listed.author)[:300],
            licence=clean_line(listed.licence)[:100],
            expires=timezone.now() + lasts if lasts else None,
        )


def _update(sample_set: SampleSet, **fields: object) -> None:
    # `wanted` too, so that a step does not undo an admin's newer wish.
    SampleSet.objects.filter(pk=sample_set.pk, wanted=sample_set.wanted).update(**fields)
