"""Which tags of two photos correspond: the explanation shown for a related photo."""

from dataclasses import dataclass

import numpy as np
from django.utils.translation import gettext as _

from apps.index.visible import VisibleIndex
from tagsite.methods.tags.matching import best_matching

PAIRS_SHOWN = 4


@dataclass(frozen=True)
class Pair:
    ours: int  # a tag of the query
    theirs: int
    relatedness: float


def matched_pairs(ours: list[int], theirs: list[int], table: np.ndarray) -> list[Pair]:
    """Return the pairs of the best matching that relate at all, strongest first."""
    partners = best_matching(np.ascontiguousarray(table, np.float64))
    entries = [(table.item(i, j), i, j) for i, j in enumerate(partners.tolist()) if j >= 0]
    entries.sort(key=lambda entry: -entry[0])
    return [Pair(ours[i], theirs[j], min(entry, 1)) for entry, i, j in entries if entry > 0]


def describe(index: VisibleIndex, pairs: list[Pair]) -> list[str]:
    names = index.names
    shared = [names[pair.ours] for pair in pairs if pair.ours == pair.theirs][:PAIRS_SHOWN]
    near = (pair for pair in pairs if pair.ours != pair.theirs)
    others = [f"{names[pair.theirs]} ~ {names[pair.ours]}" for pair in near]
    same = [_("also tagged %(tags)s") % {"tags": ", ".join(shared)}] if shared else []
    return same + others[: PAIRS_SHOWN - len(shared)]
