"""Distances between nouns in WordNet, read from its database files."""

from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import dijkstra

from apps.core.errors import RefusedError

USUAL_FOLDER = Path("/usr/share/wordnet")
IS_A = ("@", "@i")
PLURAL_ENDINGS = (("", ""), ("s", ""), ("es", ""), ("ies", "y"))


def path_lengths(folder: Path, words: Sequence[str]) -> NDArray[np.float64]:
    """Return the fewest is-a steps between any senses of each pair; NaN for a word it lacks."""
    synsets = _records(folder / "data.noun")
    place_of = {fields[0]: place for place, fields in enumerate(synsets)}
    pointers = ((place, *pair) for place, fields in enumerate(synsets) for pair in pairwise(fields))
    links = [(place, place_of[target]) for place, kind, target in pointers if kind in IS_A]
    hierarchy = coo_array((np.ones(len(links)), np.transpose(links)), (len(synsets),) * 2)
    hierarchy = (hierarchy + hierarchy.T).tocsr()
    index = {fields[0]: fields[-int(fields[2]) :] for fields in _records(folder / "index.noun")}
    found = enumerate(_look_up(index, word.replace(" ", "_")) for word in words)
    senses = {at: [place_of[offset] for offset in offsets] for at, offsets in found if offsets}
    lengths = np.full((len(words), len(words)), np.nan)
    for at, own in senses.items():
        steps = dijkstra(hierarchy, indices=own, min_only=True)
        lengths[at, list(senses)] = [steps[theirs].min() for theirs in senses.values()]
    return lengths


def _look_up(index: dict[str, list[str]], word: str) -> list[str] | None:
    forms = (word.removesuffix(end) + base for end, base in PLURAL_ENDINGS if word.endswith(end))
    return next((index[form] for form in forms if form in index), None)


def _records(path: Path) -> list[list[str]]:
    """Return each line's fields, without the licence at the top and the glosses."""
    if not path.is_file():
        raise RefusedError(f"{path} is missing. Debian's package wordnet-base has it.")
    lines = path.read_text(encoding="utf-8").splitlines()
    return [line.partition("|")[0].split() for line in lines if not line.startswith(" ")]
