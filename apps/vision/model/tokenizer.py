"""Gemma's byte-pair encoding, on mapped arrays.

The `tokenizers` library gives the same ids, but holds over 300 MB for this vocabulary in every
process that uses it.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

SPACE = "▁"
NO_MERGE = np.iinfo(np.int32).max
# No token is longer, so text past this many characters for each place cannot reach the model.
LONGEST_TOKEN = 16


def tables(description: Mapping[str, Any]) -> dict[str, np.ndarray]:
    """Turn the contents of a `tokenizer.json` into the arrays of a `Tokenizer`."""
    ids, merges = description["model"]["vocab"], description["model"]["merges"]
    letters = np.full(0x110000, -1, np.int32)
    for token, number in ids.items():
        if len(token) == 1:
            letters[ord(token)] = number
    pairs, merged = np.empty(len(merges), np.int64), np.empty(len(merges), np.int32)
    for rank, merge in enumerate(merges):
        left, right = merge.split(" ") if isinstance(merge, str) else merge
        pairs[rank], merged[rank] = ids[left] << 32 | ids[right], ids[left + right]
    ranks = np.argsort(pairs, kind="stable")
    return {
        "letters": letters,
        "octets": np.array([ids.get(f"<0x{octet:02X}>", ids["<unk>"]) for octet in range(256)]),
        "pairs": pairs[ranks],
        "ranks": ranks.astype(np.int32),
        "merged": merged,
        "marks": np.array([ids["<eos>"], ids["<pad>"]]),
    }


@dataclass(frozen=True)
class Tokenizer:
    letters: np.ndarray  # token by code point, or -1
    octets: np.ndarray  # token by byte, for the letters that have none
    pairs: np.ndarray  # sorted: left token << 32 | right token
    ranks: np.ndarray  # by pair; the lowest merges first
    merged: np.ndarray  # token by rank
    marks: np.ndarray  # the end and padding tokens

    def encode(self, text: str, length: int) -> list[int]:
        """Return exactly `length` tokens: the text, cut if need be, an end mark and padding."""
        tokens: list[int] = []
        for letter in text[: length * LONGEST_TOKEN].replace(" ", SPACE):
            token = int(self.letters[ord(letter)])
            spelt = letter.encode(errors="replace")
            tokens += [token] if token >= 0 else self.octets[list(spelt)].tolist()
        end, padding = self.marks.tolist()
        return [*self._merge(tokens)[: length - 1], end, *[padding] * length][:length]

    def count(self, text: str, most: int = 64) -> int:
        return self.encode(text, most + 1).index(int(self.marks[0]))

    def _merge(self, tokens: list[int]) -> list[int]:
        while len(tokens) > 1:
            row = np.array(tokens, np.int64)
            pairs = row[:-1] << 32 | row[1:]
            places = np.searchsorted(self.pairs, pairs).clip(max=len(self.pairs) - 1)
            ranks = np.where(self.pairs[places] == pairs, self.ranks[places], NO_MERGE)
            first = int(ranks.argmin())
            if ranks[first] == NO_MERGE:
                break
            tokens[first : first + 2] = [int(self.merged[ranks[first]])]
        return tokens
