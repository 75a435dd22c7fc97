"""The results that a viewer last saw, so that stepping through them needs no new search."""

from collections.abc import Callable
from dataclasses import dataclass
from weakref import WeakKeyDictionary

from django.http import HttpRequest

from apps.index.visible import VisibleIndex, index_for
from apps.search.results import Results

# How far other edits may have moved a photo since its link was drawn.
DRIFT = 60


@dataclass(frozen=True)
class ResultWindow:
    """Photo ids from the rank `start` on, among the `count` results of one address."""

    path: str
    parameters: dict[str, list[str]]
    count: int
    start: int
    ids: list[int]

    def has_neighbours_of(self, photo: int) -> bool:
        has_previous = self.start == 0 or photo in self.ids[1:]
        has_next = self.start + len(self.ids) == self.count or photo in self.ids[:-1]
        return photo in self.ids and has_previous and has_next


# A viewer's index lasts until the next write, and so does what is kept under it.
_last: WeakKeyDictionary[VisibleIndex, ResultWindow] = WeakKeyDictionary()


def parameters_of(request: HttpRequest) -> dict[str, list[str]]:
    """Return what an address asks for, without what only tells a place in its results."""
    places = ("at", "page", "stretch", "branch", "related_to")
    return {name: values for name, values in request.GET.lists() if name not in places}


def remember(
    request: HttpRequest, path: str, results: Results, start: int, stop: int
) -> ResultWindow:
    ids = results.index.snapshot["ids"][results.between(start, stop)].tolist()
    window = ResultWindow(path, parameters_of(request), len(results), start, ids)
    _last[results.index] = window
    return window


def around(
    request: HttpRequest, path: str, photo: int, rank: int, find: Callable[[], Results]
) -> ResultWindow:
    last = _last.get(index_for(request.user))
    is_same = last and (last.path, last.parameters) == (path, parameters_of(request))
    if last and is_same and last.has_neighbours_of(photo):
        return last
    results = find()
    rank = min(rank, len(results))
    return remember(request, path, results, max(rank - DRIFT, 0), rank + DRIFT)
