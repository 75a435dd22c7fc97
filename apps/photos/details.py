"""From what is said about a photo to its fields and tags."""

from dataclasses import dataclass
from typing import Any

from django.utils.translation import gettext as _

from apps.core.text import clean_line, clean_text
from apps.files.metadata import Metadata
from apps.photos.models import (
    MAX_CREDIT_LENGTH,
    MAX_DESCRIPTION_LENGTH,
    MAX_TAG_LENGTH,
    MAX_TAGS_PER_PHOTO,
    MAX_TITLE_LENGTH,
)
from apps.photos.tags import distinct


@dataclass(frozen=True)
class Details:
    fields: dict[str, Any]
    tags: list[str]
    paths: list[list[str]]
    note: str  # set if something had to be cut


def details_of(stated: Metadata, *found: Metadata) -> Details:
    """Combine what a person `stated` with what was `found` in files, the most trusted first.

    Stated tags lead. Then each path gives its levels, the most specific first, and the flat
    keywords follow. Text past a limit is cut: a file's excess should not keep its photo out.
    """
    merged = Metadata.merged(stated, *found)
    paths = [list(filter(None, map(clean_line, path))) for path in merged.paths]
    levels = [level for path in paths for level in reversed(path)]
    names = distinct(map(clean_line, [*stated.keywords, *levels, *merged.keywords]))
    tags = distinct(name[:MAX_TAG_LENGTH].strip() for name in names)[:MAX_TAGS_PER_PHOTO]
    texts = {
        "title": (clean_line(merged.title), MAX_TITLE_LENGTH),
        "description": (
            clean_text("\n".join(merged.description.splitlines())),
            MAX_DESCRIPTION_LENGTH,
        ),
        "creator": (clean_line(merged.creator), MAX_CREDIT_LENGTH),
        "copyright": (clean_line(merged.copyright), MAX_CREDIT_LENGTH),
    }
    fields = {name: text[:most] for name, (text, most) in texts.items()}
    is_cut = tags != names or any(len(text) > most for text, most in texts.values())
    note = _(
        "Some of the file's keywords or text were over the limits (%(tags)d tags of "
        "%(length)d characters) and were cut. The original keeps them."
    ) % {"tags": MAX_TAGS_PER_PHOTO, "length": MAX_TAG_LENGTH}
    return Details(
        fields | {"taken": merged.taken, "rating": merged.rating},
        tags,
        [path for path in paths if len(path) > 1][:MAX_TAGS_PER_PHOTO],
        note if is_cut else "",
    )


def joined_paths(paths: list[list[str]], more: list[list[str]]) -> list[list[str]]:
    return paths + [path for path in more if path not in paths]
