"""What a tag is: its spelling, its key and its limits."""

import unicodedata
from collections.abc import Iterable
from functools import lru_cache

from django.utils.translation import gettext as _

from apps.core.errors import RefusedError
from apps.core.text import clean_line

MAX_TAG_LENGTH = 200
MAX_TAGS_PER_PHOTO = 500


@lru_cache(maxsize=2**14)
def tag_key(name: str) -> str:
    """Two spellings with one key are one tag: case and Unicode composition do not count."""
    return unicodedata.normalize("NFC", clean_line(name).casefold())


def keys_of(names: Iterable[str]) -> set[str]:
    return set(map(tag_key, names))


def distinct(names: Iterable[str]) -> list[str]:
    """Return the first spelling of each tag, in order and without blanks."""
    by_key: dict[str, str] = {}
    for name in filter(None, names):
        by_key.setdefault(tag_key(name), name)
    return list(by_key.values())


def clean_tag(name: str) -> str:
    if cleaned := clean_tags([name]):
        return cleaned[0]
    raise RefusedError(_("A tag cannot be blank."))


def clean_tags(names: Iterable[str]) -> list[str]:
    """Return the names as they are stored, or refuse them."""
    tags = distinct(map(clean_line, names))
    if too_long := [name for name in tags if len(name) > MAX_TAG_LENGTH]:
        message = _("The tag “%(start)s…” is longer than %(most)d characters.")
        raise RefusedError(message % {"start": too_long[0][:30], "most": MAX_TAG_LENGTH})
    if len(tags) > MAX_TAGS_PER_PHOTO:
        message = _("A photo can have at most %(most)d tags.")
        raise RefusedError(message % {"most": MAX_TAGS_PER_PHOTO})
    return tags


def current_paths(paths: list[list[str]], tags: list[str]) -> list[list[str]]:
    """Return keyword paths with each level spelt as its tag is, and without those that are gone."""
    names = {tag_key(name): name for name in tags}
    levels = (dict.fromkeys(map(tag_key, path)) for path in paths)
    kept = (tuple(names[key] for key in keys if key in names) for keys in levels)
    return [list(path) for path in dict.fromkeys(kept) if len(path) > 1]
