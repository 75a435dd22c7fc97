"""The names of the tags, by number. It does not know who may see which."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from apps.index.words import hash_of, plain_text
from apps.jobs.published import Arrays
from apps.photos.tags import tag_key


@dataclass(frozen=True)
class Vocabulary:
    names: list[str]
    plain_names: list[str]  # see `words.plain_text`
    # Hashes, since scanning 100,000 of them is quicker than building a dictionary once.
    key_hashes: NDArray[np.int64]
    run_together_hashes: NDArray[np.int64]

    @classmethod
    def empty(cls) -> "Vocabulary":
        return cls([], [], np.empty(0, np.int64), np.empty(0, np.int64))

    @classmethod
    def load(cls, arrays: Arrays, prefix: str) -> "Vocabulary":
        texts = [arrays[f"{prefix}.{part}"] for part in ("names", "plain_names")]
        names, plain_names = (each.tobytes().decode().split("\n")[:-1] for each in texts)
        hashes = arrays[f"{prefix}.key_hashes"], arrays[f"{prefix}.run_together"]
        return cls(names, plain_names, *hashes)

    def arrays(self, prefix: str) -> dict[str, np.ndarray]:
        return {
            f"{prefix}.names": np.frombuffer(_lines(self.names).encode(), np.uint8),
            f"{prefix}.plain_names": np.frombuffer(_lines(self.plain_names).encode(), np.uint8),
            f"{prefix}.key_hashes": self.key_hashes,
            f"{prefix}.run_together": self.run_together_hashes,
        }

    def __len__(self) -> int:
        return len(self.names)

    def updated(self, names: Mapping[int, str]) -> "Vocabulary":
        news = {tag: name for tag, name in names.items() if self.names[tag : tag + 1] != [name]}
        if not news:
            return self
        more = max(max(news) + 1 - len(self), 0)
        texts = self.names + [""] * more, self.plain_names + [""] * more
        hashes = np.pad(self.key_hashes, (0, more)), np.pad(self.run_together_hashes, (0, more))
        updated = Vocabulary(*texts, *hashes)
        for tag, name in news.items():
            updated.names[tag] = name
            updated.plain_names[tag] = plain_text(name)
            updated.key_hashes[tag] = hash_of(tag_key(name))
            updated.run_together_hashes[tag] = hash_of(updated.plain_names[tag].replace(" ", ""))
        return updated

    def named(self, name: str) -> list[int]:
        return np.flatnonzero(self.key_hashes == hash_of(tag_key(name))).tolist()

    def spelt_like(self, plain_name: str) -> list[int]:
        """Return the tags that differ from this only in accents, spaces and punctuation."""
        wanted = hash_of(plain_name.replace(" ", ""))
        return np.flatnonzero(self.run_together_hashes == wanted).tolist() if plain_name else []

    def containing(self, *parts: str) -> NDArray[np.int64]:
        """Return the tags whose plain name, with a space at each end, contains one of the parts."""
        text, starts = self._searchable
        found = [match.start() for part in parts for match in re.finditer(re.escape(part), text)]
        return np.unique(np.searchsorted(starts, found, "right") - 1)

    @cached_property
    def _searchable(self) -> tuple[str, NDArray[np.int64]]:
        lengths = np.fromiter(map(len, self.plain_names), np.int64, len(self)) + 3
        return " " + " \n ".join(self.plain_names) + " ", np.cumsum(lengths) - lengths


def _lines(names: list[str]) -> str:
    return "\n".join([*names, ""])
