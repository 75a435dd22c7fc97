"""What an admin asks of the outside services. Workers make the calls."""

from typing import Any

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from apps.core.errors import RefusedError
from apps.counts.models import SampleSet, Source, shareable_tags
from apps.photos.tags import key_of

COMMON_SETTINGS = ("is_on", "contact", "daily_budget")


@transaction.atomic
def configure(*, name: str, **settings: Any) -> Source:
    """Change a source's settings. A blank key keeps the stored one, which is never shown."""
    source, _is_new = Source.objects.select_for_update().get_or_create(pk=name)
    language = source.language
    for field in (*COMMON_SETTINGS, *source.provider.asks_for):
        if field in settings and (field != "key" or settings[field]):
            setattr(source, field, settings[field])
    if source.is_on:
        _check_complete(source)
    if source.language != language:
        source.counts.all().delete()
        source.total = source.total_renews = None
    source.error, source.is_stopped, source.tags_read = "", False, None
    source.counts_changed = timezone.now()
    source.save()
    return source


def request_test(*, source: Source) -> None:
    _check_complete(source)
    Source.objects.filter(pk=source.pk).update(wants_test=True)
    source.wants_test = True


def request_samples(*, source: Source, tag: str, wanted: int) -> SampleSet:
    if not source.provider.has_pictures:
        raise RefusedError(_("%(source)s has no pictures.") % {"source": source})
    if not source.is_on:
        raise RefusedError(_("Switch %(source)s on first.") % {"source": source})
    if not shareable_tags().filter(key=key_of(tag)).exists():
        raise RefusedError(
            _("No shared or public photo has the tag “%(tag)s”, so it cannot leave the site.")
            % {"tag": tag}
        )
    afresh = {"is_complete": False, "next_page": 0, "seen": [], "waiting": [], "error": ""}
    return SampleSet.objects.update_or_create(
        source=source, tag=key_of(tag), defaults={"wanted": wanted, **afresh}
    )[0]


def _check_complete(source: Source) -> None:
    if not source.contact:
        raise RefusedError(_("Give your e-mail or web address: the service asks who is calling."))
    if "key" in source.provider.asks_for and not source.key:
        raise RefusedError(_("%(source)s needs an API key.") % {"source": source})
    if "total" in source.provider.asks_for and not source.total:
        raise RefusedError(
            _("%(source)s does not say how many photos it has. Give an estimate.")
            % {"source": source}
        )
