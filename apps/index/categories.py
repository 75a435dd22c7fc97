"""The distinct values of one detail, by number. It does not know who may see which."""

import re
from bisect import bisect_left
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from apps.index.lists import Lists
from apps.index.words import TEXT_BREAK, code_of, plain, words_of
from apps.jobs.published import Arrays
from apps.photos.fields import Detail, Folder
from apps.photos.place_fields import Place

Children = tuple[NDArray[np.object_], NDArray[np.int64], NDArray[np.int64]]


@dataclass(frozen=True)
class Category:
    detail: Detail[Any]
    names: list[str]  # the first is empty
    words: Lists  # of each name, with a break before and after each of its parts
    # For facets: the values that each filter's text finds, since the same few are asked again.
    found: dict[str, NDArray[np.int64]] = field(default_factory=dict)

    @classmethod
    def of(cls, detail: Detail[Any], names: list[str]) -> "Category":
        names = list(dict.fromkeys(names))
        return cls(detail, names, Lists.of(*_word_lists(detail, names)))

    @classmethod
    def load(cls, detail: Detail[Any], arrays: Arrays) -> "Category":
        names = arrays[f"{detail.name}.names"].tobytes().decode().split("\0")[:-1]
        return cls(detail, names, Lists.load(arrays, f"{detail.name}.words"))

    def arrays(self) -> dict[str, np.ndarray]:
        names = np.frombuffer("\0".join([*self.names, ""]).encode(), np.uint8)
        return {f"{self.detail.name}.names": names} | self.words.arrays(f"{self.detail.name}.words")

    def __len__(self) -> int:
        return len(self.names)

    @cached_property
    def numbers(self) -> dict[str, int]:
        return {name: number for number, name in enumerate(self.names)}

    def with_names(self, names: list[str]) -> "Category":
        """Number those that are new after the others."""
        new = list(dict.fromkeys(name for name in names if name not in self.numbers))
        if not new:
            return self
        words = self.words.extended(*_word_lists(self.detail, new))
        return Category(self.detail, self.names + new, words)

    def below(self, path: str) -> NDArray[np.int64]:
        """Return the folder with exactly this path, and those inside it."""
        paths, order = self._in_order
        # "0" follows "/", so this is the run of paths that start with the folder.
        return order[bisect_left(paths, f"{path}/") : bisect_left(paths, f"{path}0")]

    @property
    def order(self) -> NDArray[np.int64]:
        """The folders, with those inside each one straight after it."""
        return self._in_order[1]

    def children(self, path: str) -> Children:
        """Return the names one level down, and where each one's run in `order` starts and stops."""
        if path in self._children:
            return self._children[path]
        paths, prefix, runs = self._in_order[0], f"{path}/" if path else "", []
        start = bisect_left(paths, prefix)
        while start < len(paths) and paths[start].startswith(prefix):
            name = paths[start][len(prefix) :].partition("/")[0]
            stop = bisect_left(paths, f"{prefix}{name}0", start) if name else start + 1
            runs += [(name, start, stop)] if name else []
            start = stop
        runs.sort(key=lambda run: _as_people_sort(run[0]))
        names, starts, stops = np.array(runs, object).reshape(-1, 3).T
        children = names, starts.astype(np.int64), stops.astype(np.int64)
        # Anyone can ask for any path, so only real ones are kept.
        return self._children.setdefault(path, children) if runs else children

    @cached_property
    def _children(self) -> dict[str, Children]:
        return {}

    @cached_property
    def _in_order(self) -> tuple[list[str], NDArray[np.int64]]:
        paths = [f"{name}/" for name in self.names]
        order = sorted(range(len(paths)), key=paths.__getitem__)
        return [paths[at] for at in order], np.array(order)


def _as_people_sort(name: str) -> str:
    """Put `Day 2` before `day 10`."""
    return re.sub(r"\d+", lambda number: number[0].zfill(20), plain(name.casefold()))


def codes_of(parts: list[str]) -> list[int]:
    """Return the words of some texts, with a break at each end of each."""
    codes = [TEXT_BREAK]
    for part in parts:
        codes += [*map(code_of, words_of(part)), TEXT_BREAK]
    return codes


def _word_lists(detail: Detail[Any], names: list[str]) -> tuple[np.ndarray, np.ndarray]:
    offsets, codes = [0], []
    for name in names:
        if isinstance(detail, Folder):
            # The empty level marks the top.
            codes += codes_of(f"/{name}".split("/"))
        else:
            codes += codes_of(name.split("; ") if isinstance(detail, Place) else detail.parts(name))
        offsets.append(len(codes))
    return np.array(offsets, np.int64), np.array(codes, np.int64)
