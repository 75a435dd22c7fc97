"""The filters and facets of the details that declare them."""

from collections import Counter
from functools import reduce
from operator import itemgetter
from typing import Any

import numpy as np
from django.utils.translation import gettext as _
from numpy.typing import NDArray

from apps.core.query import Filter
from apps.index.categories import Category, codes_of
from apps.index.visible import VisibleIndex
from apps.index.words import TEXT_BREAK, code_of, plain_text, words_of
from apps.photos.fields import DETAILS, Detail, Exposure, Folder, Stars
from apps.photos.place_fields import Place
from apps.search.matches import Match, literal
from tagsite.methods.arrays import Mask, Rows, largest
from tagsite.methods.tags.lists import count_values

# A facet's names come from this many of the commonest values. Their counts come from all.
VALUES_ASKED = 200
TEXTS_KEPT = 1000

Numbers = NDArray[np.int64]  # of a category's values, perhaps repeated


def match_detail(detail: Detail[Any], index: VisibleIndex, text: str) -> Match:
    category = index.snapshot.categories[detail.name]
    found = _rows_with(index, category, _values_for(category, text))
    if isinstance(detail, Folder) and text.startswith("/") and not found.any():
        found = _rows_with(index, category, _folders_like(category, text))
    if isinstance(detail, Folder):
        return literal(found, _("in the folder “%(path)s”") % {"path": text.strip("/") or text})
    is_rating = isinstance(detail, Stars)
    return literal(found, _("rated %(text)s") % {"text": text} if is_rating else why(detail, text))


def why(detail: Detail[Any], text: str) -> str:
    return _("“%(text)s” in the %(where)s") % {"text": text, "where": str(detail.label).lower()}


def saying(
    index: VisibleIndex, name: str, phrases: list[list[str]], forgiving: bool
) -> Mask | None:
    """Return the rows whose detail has one of these runs of words, if there can be any."""
    category = index.snapshot.categories[name]
    if len(category) == 1:
        return None
    values = np.concatenate([_values_saying(category, words, forgiving) for words in phrases])
    return _rows_with(index, category, values) if len(values) else None


def commonest_values(
    detail: Detail[Any], index: VisibleIndex, rows: Rows, most: int
) -> list[tuple[str, int, Filter]]:
    """Return names with what their filters find, which includes longer names that hold them."""
    category = index.snapshot.categories[detail.name]
    if len(category) == 1:
        return []
    counts = count_values(index.values_of(detail.name), rows, len(category))
    counts[0] = 0
    parts: Counter[str] = Counter()
    commonest = largest(counts, VALUES_ASKED, above=0)
    for at, count in zip(commonest.tolist(), counts[commonest].tolist(), strict=True):
        for part in dict.fromkeys(detail.parts(category.names[at])):
            parts[part] += count
    found: dict[object, tuple[str, int, Filter]] = {}
    is_folder = isinstance(detail, Folder)
    for name, _count in parts.most_common(most):
        text = f"/{name}" if is_folder else name
        count = int(counts.take(_distinct_values_for(category, text)).sum())
        key = name if is_folder else plain_text(name) or name
        found.setdefault(key, (name, count, Filter(detail.filter_name, text)))
    order = 0 if isinstance(detail, Stars) else 1
    return sorted(found.values(), key=itemgetter(order), reverse=True)


def _distinct_values_for(category: Category, text: str) -> Numbers:
    if (values := category.found.get(text)) is None:
        if len(category.found) >= TEXTS_KEPT:
            category.found.clear()
        is_wanted = np.zeros(len(category), bool)
        is_wanted[_values_for(category, text)] = True
        values = category.found[text] = np.flatnonzero(is_wanted)
    return values


def _rows_with(index: VisibleIndex, category: Category, values: Numbers) -> Mask:
    is_wanted = np.zeros(len(category), bool)
    is_wanted[values] = True
    return is_wanted.take(index.values_of(category.detail.name)) & index.visible


def _values_for(category: Category, text: str) -> Numbers:
    detail, names = category.detail, category.names
    if isinstance(detail, Stars):
        return np.flatnonzero([int(stars or 0) in detail.range_in(text) for stars in names])
    if isinstance(detail, Folder):
        # From the top, the very spelling comes first, since a tree may have both `a-b` and `a b`.
        is_from_top = text.startswith("/")
        return category.below(detail.tidy(text)) if is_from_top else _folders_like(category, text)
    if not words_of(text):
        return np.flatnonzero([bool(name) and text in detail.parts(name) for name in names])
    # `Bergen, Norway` finds a place that has a region between the two.
    parts = filter(None, map(words_of, detail.parts(text) if _has_levels(detail) else [text]))
    return reduce(np.intersect1d, (_values_saying(category, words, True) for words in parts))


def _has_levels(detail: Detail[Any]) -> bool:
    return isinstance(detail, Place | Exposure)


def _folders_like(category: Category, text: str) -> Numbers:
    """Return the folders that have these whole levels in their paths, in any case."""
    levels = DETAILS["folder"].fit(text.replace("\\", "/")).split("/")
    if levels == [""]:
        return np.arange(1, len(category))
    codes = codes_of([""] * text.startswith("/") + levels)
    return category.words.rows_with_phrase(codes, forgiving=True)


def _values_saying(category: Category, words: list[str], forgiving: bool) -> Numbers:
    codes = list(map(code_of, words))
    if isinstance(category.detail, Exposure):
        codes = [TEXT_BREAK, *codes, TEXT_BREAK]
    return category.words.rows_with_phrase(codes, forgiving)
