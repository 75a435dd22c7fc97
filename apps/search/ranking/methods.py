"""The ranking methods, by the names that REST and the pages use."""

from typing import Protocol

from django.utils.translation import gettext_lazy as _

from apps.core.query import Words
from apps.index.visible import VisibleIndex
from apps.search.matches import Match
from apps.search.ranking import by_tags, exact
from apps.search.ranking.by_picture import ByPicture
from apps.search.ranking.fused import Fused
from apps.search.ranking.maxrel import MaxRel


class Method(Protocol):
    def search(self, index: VisibleIndex, words: Words) -> Match: ...

    def related(self, index: VisibleIndex, source: int) -> Match:
        """Match the photos related to the one in row `source`."""


DEFAULT_METHOD = "default"
PICTURE_METHODS = (DEFAULT_METHOD, "picture")
METHOD_LABELS = {
    DEFAULT_METHOD: _("Best"),
    "tags": _("By tags and their meaning"),
    "picture": _("By what the picture shows"),
    "exact": _("Exact tags only"),
    "maxrel": _("maxRel, as published"),
}


def method_named(
    name: str, *, measure: str | None = None, ordered: bool = True, depth: int | None = None
) -> Method:
    """`measure`, `ordered` and `depth` concern `maxrel` alone."""
    methods: dict[str, Method] = {
        DEFAULT_METHOD: Fused(),
        "picture": ByPicture(),
        "tags": by_tags,
        "exact": exact,
        "maxrel": MaxRel(measure or MaxRel.measure, ordered, depth),
    }
    return methods[name]
