"""What a tag is: its spelling, its key and its limits."""

import unicodedata
from collections.abc import Iterable

from django.utils.translation import gettext as _

from apps.core.errors import RefusedError
from apps.core.text import clean_line
from apps.photos.models import (
    MAX_TAG_LENGTH,
    MAX_TAGS_PER_PHOTO,
)


def key_of(name: str) -> str:
    """Two spellings with one key are one tag: case and Unicode composition do not count."""
    return unicodedata.normalize("NFC", clean_line(name).casefold())


def distinct(names: Iterable[str]) -> list[str]:
    """Return the first spelling of each tag, in order and without blanks."""
    by_key: dict[str, str] = {}
    for name in filter(None, names):
        by_key.setdefault(key_of(name), name)
    return list(by_key.values())


def clean_tags(names: Iterable[str]) -> list[str]:
    """Return the names as they are stored, or refuse them."""
    tags = distinct(map(clean_line, names))
    if too_long := [name for name in tags if len(name) > MAX_TAG_LENGTH]:
        raise RefusedError(
            _("The tag “%(start)s…” is longer than %(most)d characters.")
            % {"start": too_long[0][:30], "most": MAX_TAG_LENGTH}
        )
    if len(tags) > MAX_TAGS_PER_PHOTO:
        raise RefusedError(
            _("A photo can have at most %(most)d tags.") % {"most": MAX_TAGS_PER_PHOTO}
        )
    return tags
