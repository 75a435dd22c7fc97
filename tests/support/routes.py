"""Every entry of the URL table."""

from collections.abc import Callable
from typing import NamedTuple

from django.urls import URLResolver, get_resolver


class Route(NamedTuple):
    name: str  # with its namespace, or the pattern if it has none
    pattern: str
    view: Callable


def all_routes(resolver=None, prefix="", namespace=""):
    for entry in (resolver or get_resolver()).url_patterns:
        pattern = prefix + str(entry.pattern).removeprefix("^").removesuffix("$")
        if isinstance(entry, URLResolver):
            inner = f"{namespace}{entry.namespace}:" if entry.namespace else namespace
            yield from all_routes(entry, pattern, inner)
        else:
            yield Route(namespace + entry.name if entry.name else pattern, pattern, entry.callback)
