"""The folder tree of some results. It has only the folders that the viewer may see."""

from dataclasses import dataclass

import numpy as np

from apps.core.query import Filter
from apps.search.results import Ranking
from tagsite.methods.tags.lists import count_values


@dataclass(frozen=True)
class Branch:
    name: str
    path: str
    count: int  # with the folders below it
    has_children: bool

    @property
    def query(self) -> Filter:
        return Filter("folder", f"/{self.path}")


class Tree:
    def __init__(self, ranking: Ranking) -> None:
        self.folders = ranking.index.snapshot.categories["folder"]
        counts = count_values(ranking.index.values_of("folder"), ranking.rows, len(self.folders))
        self.counts, self.sums = counts, np.append(0, counts[self.folders.order].cumsum())

    def __bool__(self) -> bool:
        return bool(self.counts[1:].any())


class Level:
    """The branches under one folder, by name, as a sequence that paginators can slice."""

    def __init__(self, tree: Tree, parent: str) -> None:
        self.tree, self.parent = tree, parent
        names, starts, stops = tree.folders.children(parent)
        counts = tree.sums[stops] - tree.sums[starts]
        self.names, self.counts = names[counts > 0], counts[counts > 0]

    def __len__(self) -> int:
        return len(self.names)

    def __getitem__(self, places: slice) -> list[Branch]:
        return list(map(self._branch, self.names[places], self.counts[places].tolist()))

    def _branch(self, name: str, count: int) -> Branch:
        path = f"{self.parent}/{name}" if self.parent else name
        in_itself = self.tree.counts[self.tree.folders.numbers.get(path, [])].sum()
        return Branch(name, path, count, bool(count > in_itself))
