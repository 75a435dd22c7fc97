"""Finding the file that a manifest's cell names, however its path was written."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import PurePosixPath

from apps.files.entries import is_archive
from apps.imports.candidates import Candidate

Parts = tuple[str, ...]


def match_names(
    names: list[str], folder: str, candidates: list[Candidate]
) -> list[list[Candidate]]:
    """Return the candidates that fit each name best. More than one is an ambiguity.

    A name is first a path from `folder`, then the end of a path, then that in any case. Files
    still unclaimed may be named without their extension, or under folders that they have left.
    """
    at_place = _index(candidates, lambda candidate: (candidate.entry.location,))

    @cache
    def by_ending(length: int, is_folded: bool) -> dict[Parts, list[Candidate]]:
        return _index(candidates, lambda c: _parts(c.entry.location, is_folded)[-length:])

    def find(name: str) -> list[Candidate]:
        parts = _parts(name, False)
        if not parts:
            return []
        return (
            at_place.get(("/".join([folder, *parts]),))
            or by_ending(len(parts), False).get(parts)
            or by_ending(len(parts), True).get(_parts(name), [])
        )

    matches = [find(name) for name in names]
    if all(matches):
        return matches
    claimed = {id(candidate) for matched in matches for candidate in matched}
    left = [candidate for candidate in candidates if id(candidate) not in claimed]
    by_inner_path = _index(left, _inner_path)
    pictures = [candidate for candidate in left if candidate.is_named_as_photo]
    by_stem = _index(pictures, lambda c: _parts(PurePosixPath(c.entry.filename).stem))

    def find_loosely(name: str) -> list[Candidate]:
        parts = _parts(name)
        endings = (by_inner_path.get(parts[start:]) for start in range(len(parts)))
        return next(filter(None, endings), None) or by_stem.get(parts, [])

    return [matched or find_loosely(name) for name, matched in zip(names, matches, strict=True)]


def _parts(path: str, is_folded: bool = True) -> Parts:
    parts = re.split(r"[/\\]", " ".join(path.casefold().split()) if is_folded else path)
    return tuple(part for part in parts if part not in ("", ".", ".."))


def _inner_path(candidate: Candidate) -> Parts:
    """The path below the folder that was given, or inside the file's zip."""
    parts = _parts(candidate.entry.name)
    zips = [at for at, part in enumerate(parts[:-1]) if is_archive(part)]
    return parts[max(zips, default=0) + 1 :] or parts


def _index(
    candidates: Iterable[Candidate], key: Callable[[Candidate], Parts]
) -> dict[Parts, list[Candidate]]:
    index = defaultdict(list)
    for candidate in candidates:
        index[key(candidate)].append(candidate)
    return index
