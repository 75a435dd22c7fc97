"""Walks over an ontology, without the database."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from apps.ontologies.records import Record


@dataclass(frozen=True)
class Graph:
    """The live terms, numbered so that parents come before their children."""

    ids: list[str]
    labels: list[str]
    parents: list[list[int]]  # is-a edges, which form no cycle
    associations: list[tuple[int, int]]  # (source, target), which may
    # By id. A replaced term's id and an alternative id lead to the live term.
    index: dict[str, int]


def graph_from(terms: Mapping[str, Record]) -> Graph:
    live = {code: term for code, term in terms.items() if not term.obsolete}
    above = {code: [p for p in term.parents if p in live] for code, term in live.items()}
    ids, _ = parents_first(above)
    index = {code: number for number, code in enumerate(ids)}
    for code, term in terms.items():
        if (current := successor(code, terms.get)) is not None:
            index[code] = index[current]
            for alt_id in term.alt_ids:
                index.setdefault(alt_id, index[current])
    pairs = ((code, target) for code, term in live.items() for _, target in term.associations)
    associations = {(index[a], index[b]) for a, b in pairs if b in live and b != a}
    return Graph(
        ids=ids,
        labels=[live[code].label for code in ids],
        parents=[[index[parent] for parent in above[code]] for code in ids],
        associations=sorted(associations),
        index=index,
    )


def successor(code: str, find: Callable[[str], Record | None]) -> str | None:
    """Return the live term that an id stands for. A term split into several has none."""
    seen = set()
    while code not in seen and (term := find(code)) is not None:
        if not term.obsolete:
            return code
        if len(term.replaced_by) != 1:
            break
        seen.add(code)
        code = term.replaced_by[0]
    return None


def parents_first(parents: Mapping[str, Sequence[str]]) -> tuple[list[str], list[tuple[str, str]]]:
    """Return the ids in order, and the (child, parent) edges without which there is no cycle.

    A depth-first walk in O(terms + edges), with a stack of its own as chains can be long.
    """
    finished: dict[str, bool] = {}
    order, closing = [], []
    for start in parents:
        if start in finished:
            continue
        finished[start] = False
        stack: list[tuple[str, Iterator[str]]] = [(start, iter(parents[start]))]
        while stack:
            code, rest = stack[-1]
            for parent in rest:
                if parent not in finished and parent in parents:
                    finished[parent] = False
                    stack.append((parent, iter(parents[parent])))
                    break
                if finished.get(parent) is False:
                    closing.append((code, parent))
            else:
                finished[code] = True
                order.append(code)
                stack.pop()
    return order, closing


def shortest_path(
    starts: Iterable[str],
    is_goal: Callable[[str], bool],
    steps_from: Callable[[list[str]], Iterable[tuple[str, str]]],
) -> list[str]:
    """Return the ids from a start to the nearest goal, or nothing.

    `steps_from` gives the (from, to) edges of a whole level, so a level costs one query.
    """
    came_from: dict[str, str | None] = dict.fromkeys(starts)
    level = list(came_from)
    while level:
        if (code := next(filter(is_goal, level), None)) is not None:
            path = []
            while code is not None:
                path.append(code)
                code = came_from[code]
            return path[::-1]
        steps, level = steps_from(level), []
        for origin, target in steps:
            if target not in came_from:
                came_from[target] = origin
                level.append(target)
    return []
