"""Turning the metadata of files and manifests into a photo's details and tags."""

from dataclasses import dataclass
from typing import Any

from django.utils.translation import gettext as _

from apps.core.text import clean_line
from apps.files.dates import date_in_name
from apps.files.metadata import SINGLE_FIELDS, Metadata
from apps.photos.fields import DETAILS, Text
from apps.photos.tags import MAX_TAG_LENGTH, MAX_TAGS_PER_PHOTO, distinct

# Where a file's metadata has each detail. `files` reads the usual ones from several places itself.
_NAMES = {n: [n] if n in SINGLE_FIELDS else [n, *each.xmp] for n, each in DETAILS.items()}
OTHER_NAMES = {name for names in _NAMES.values() for name in names} - {*SINGLE_FIELDS}


@dataclass(frozen=True)
class Details:
    fields: dict[str, Any]
    tags: list[str]
    paths: list[list[str]]
    note: str  # set if something had to be cut


def in_name(filename: str, folder: str = "") -> Metadata:
    """Return what a file's name and folder say, which is the least trusted source."""
    return Metadata(taken=date_in_name(filename), folder=folder)


def details_of(stated: Metadata, *found: Metadata, filename: str = "", folder: str = "") -> Details:
    """Combine what a person `stated` with what was `found` in files, the most trusted first.

    Stated tags lead. Then each path gives its levels, the most specific first, and the flat
    keywords follow. Text past a limit is cut: a file's excess should not keep its photo out.
    `folder` is where the file is known to lie, and `filename` may give a date.
    """
    merged = Metadata.merged(stated, *found, *([in_name(filename)] if filename else []))
    paths = [list(filter(None, map(clean_line, path))) for path in merged.paths]
    levels = [level for path in paths for level in reversed(path)]
    names = distinct(map(clean_line, [*stated.keywords, *levels, *merged.keywords]))
    tags = distinct(name[:MAX_TAG_LENGTH].strip() for name in names)[:MAX_TAGS_PER_PHOTO]
    given = {name: merged.value_of(*_NAMES[name]) or each.empty for name, each in DETAILS.items()}
    given["folder"] = folder or given["folder"]
    fields = {name: value and DETAILS[name].fit(value) for name, value in given.items()}
    is_cut = tags != names or any(
        given[name] and isinstance(each, Text) and each.tidy(given[name]) != fields[name]
        for name, each in DETAILS.items()
    )
    paths = [path for path in paths if len(path) > 1][:MAX_TAGS_PER_PHOTO]
    return Details(fields, tags, paths, _note_on_cutting() if is_cut else "")


def _note_on_cutting() -> str:
    return _(
        "Some of the file's keywords or text were over the limits (%(tags)d tags of "
        "%(length)d characters) and were cut. The original keeps them."
    ) % {"tags": MAX_TAGS_PER_PHOTO, "length": MAX_TAG_LENGTH}


def joined_paths(paths: list[list[str]], more: list[list[str]]) -> list[list[str]]:
    return paths + [path for path in more if path not in paths]
