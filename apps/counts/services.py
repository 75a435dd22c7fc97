"""What an admin asks of the outside services. Workers make the calls."""

import re
from typing import Any

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from apps.core.errors import RefusedError
from apps.counts.models import MAX_DAILY_BUDGET, SampleSet, Source, shareable_tags
from apps.photos.tags import tag_key

SETTING_LABELS: dict[str, Any] = {
    "is_on": gettext_lazy("Send tags to this service"),
    "contact": gettext_lazy("Your e-mail or web address"),
    "language": gettext_lazy("Language code"),
    "key": gettext_lazy("API key"),
    "total": gettext_lazy("Photos on the service"),
    "daily_budget": gettext_lazy("Most calls a day"),
}
COMMON_SETTINGS = ("is_on", "contact", "daily_budget")


@transaction.atomic
def configure(*, name: str, **settings: Any) -> Source:
    """Change a source's settings. A blank key keeps the stored one, which is never shown."""
    source, _is_new = Source.objects.select_for_update().get_or_create(pk=name)
    language = source.language
    for field in (*COMMON_SETTINGS, *source.provider.asks_for):
        if field in settings and (field != "key" or settings[field]):
            setattr(source, field, settings[field])
    _check_values(source)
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
    if not shareable_tags().filter(key=tag_key(tag)).exists():
        message = _("No shared or public photo has the tag “%(tag)s”, so it cannot leave the site.")
        raise RefusedError(message % {"tag": tag})
    afresh = {"is_complete": False, "next_page": 0, "seen": [], "waiting": [], "error": ""}
    fields = {"wanted": wanted, **afresh}
    return SampleSet.objects.update_or_create(fields, source=source, tag=tag_key(tag))[0]


def _check_values(source: Source) -> None:
    # The texts become part of a host name and of a header.
    if not re.fullmatch(r"[a-z]{2,12}(-[a-z]{2,8}){0,2}", source.language):
        raise RefusedError(_("The language code must be like en, de or zh-yue."))
    if not re.fullmatch(r"[ -~]*", source.contact + source.key):
        raise RefusedError(_("Write the address and the key on one line, without accents."))
    for name, most in (("daily_budget", MAX_DAILY_BUDGET), ("total", 10**15)):
        if (value := getattr(source, name)) is not None and not 1 <= value <= most:
            message = _("%(field)s: give a number from 1 to %(most)d.")
            raise RefusedError(message % {"field": SETTING_LABELS[name], "most": most})


def _check_complete(source: Source) -> None:
    if not source.contact:
        raise RefusedError(_("Give your e-mail or web address: the service asks who is calling."))
    if "key" in source.provider.asks_for and not source.key:
        raise RefusedError(_("%(source)s needs an API key.") % {"source": source})
    if "total" in source.provider.asks_for and not source.total:
        message = _("%(source)s does not say how many photos it has. Give an estimate.")
        raise RefusedError(message % {"source": source})
