"""The folder tree beside the results. It is open along the path to the chosen folder."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from apps.core.query import And, narrowed, split_off
from apps.search.folders import Level, Tree
from apps.search.results import Results
from apps.search.selectors import SearchParams

BRANCHES_SHOWN = 100
# Each level is a template inside a template, and Python's stack is not endless.
DEEPEST_LEVEL = 40


def folders_page(
    request: HttpRequest, context: dict[str, Any], find: Callable[[SearchParams], Results]
) -> HttpResponse:
    params = context["params"]
    rest, chosen = split_off(params.q, "folder")
    if chosen and chosen.value.startswith("/"):
        tree, path = (
            Tree(find(replace(params, q=rest))),
            list(filter(None, chosen.value.split("/"))),
        )
    else:
        tree, path, rest = Tree(context["results"]), [], params.q
    context |= {
        "tree": tree and _opened(request, tree, rest, path[:DEEPEST_LEVEL], 0),
        "outside_folders": str(rest),
        "is_in_a_folder": bool(path),
    }
    return render(request, "search/folders.html", context)


def _opened(
    request: HttpRequest, tree: Tree, query: And, path: list[str], depth: int
) -> dict[str, Any]:
    """A long level shows the page that has the open folder, or that `branch=DEPTH-PAGE` names."""
    level = Level(tree, "/".join(path[:depth]))
    # One linked folder is often the whole top level, and a tree of one line would show nothing.
    opened = [level.names[0]] if len(level) == 1 and not path else path[depth : depth + 1]
    asked_depth, _dash, number = request.GET.get("branch", "").partition("-")
    if asked_depth != str(depth):
        number = str(np.flatnonzero(np.isin(level.names, opened)).sum() // BRANCHES_SHOWN + 1)
    page = Paginator(level, BRANCHES_SHOWN).get_page(number)
    branches = [
        {
            "branch": branch,
            "q": str(narrowed(query, branch.query)),
            "is_chosen": path[depth:] == [branch.name],
            "level": [branch.name] == opened
            and _opened(request, tree, query, path or opened, depth + 1),
        }
        for branch in page
    ]
    return {
        "branches": branches,
        "earlier": page.has_previous() and f"{depth}-{page.number - 1}",
        "later": page.has_next() and f"{depth}-{page.number + 1}",
    }
