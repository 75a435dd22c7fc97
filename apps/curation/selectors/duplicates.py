"""Pairs of tags that probably mean the same. docs/methods/tidying.md gives the method."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np
from django.db.models import TextChoices
from django.utils.translation import gettext_lazy as _
from numpy.typing import NDArray
from rapidfuzz import process
from rapidfuzz.distance import OSA

from apps.accounts.models import Member
from apps.curation.models import DistinctTags
from apps.engine.pictures.vectors import Vectors
from apps.photos.models import TagRule
from apps.photos.tags import key_of
from apps.search.scope import Scope, scope_of
from apps.search.words import number_forms
from apps.vision.selectors import current_sight

MOST_USED = 2000  # tags among which meanings are compared, and for which slips are sought
SHORTEST_WITH_A_SLIP = 5
RARE_SLIP_FROM_LENGTH = 7
RARE_SLIP_RATIO = 10
COMPANY_FROM_USES = 10  # any two tags of one photo keep the same company
NAME_WEIGHT = 0.7
NAME_ALONE_COSTS = 0.05
SAME_MEANING = 0.8
SAME_COMPANY = 0.95
SLIP_MEANING = 0.7


class Reason(TextChoices):
    """From the surest to the least sure."""

    SPELLING = "spelling", _("differ only in accents, spaces or punctuation")
    PLURAL = "plural", _("singular and plural")
    SLIP = "typo", _("one letter apart")
    MEANING = "meaning", _("close in meaning")
    COMPANY = "company", _("used with the same other tags")


Pair = tuple[int, int, Reason]


@dataclass(frozen=True)
class Duplicate:
    """`name` is the less used of the two, and so the one to merge into `into`."""

    name: str
    count: int
    into: str
    into_count: int
    reason: Reason


_kept: WeakKeyDictionary[Scope, tuple[str, list[Duplicate]]] = WeakKeyDictionary()


def likely_duplicates(admin: Member) -> list[Duplicate]:
    """Leave out the pairs that an admin has kept apart, or has linked by a rule."""
    scope, seeing = scope_of(admin), current_sight()
    version = seeing.version if seeing else ""
    if scope not in _kept or _kept[scope][0] != version:
        _kept[scope] = version, duplicates_in(scope, seeing.tags if seeing else None)
    decided = {
        *map(frozenset, DistinctTags.objects.values_list("first", "second")),
        *map(frozenset, TagRule.objects.values_list("key", "target_key")),
    }
    return [
        pair for pair in _kept[scope][1] if {key_of(pair.name), key_of(pair.into)} not in decided
    ]


def duplicates_in(scope: Scope, names: Vectors | None) -> list[Duplicate]:
    """`names` holds the picture model's reading of each tag's name."""
    counts = scope.tag_counts
    tags = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
    plain_names = scope.index.vocabulary.plain_names
    words = {tag: plain_names[tag] for tag in tags.tolist() if plain_names[tag]}
    # Numbers tell tags apart: f/2.8 from f/28, 2007 from 2008, one camera from the next.
    words = {tag: text for tag, text in words.items() if not any(map(str.isdigit, text))}
    meanings = _Meanings(scope, names)
    found: dict[frozenset[int], Duplicate] = {}
    for source in (_spelt_alike(words), _slips(words, counts, meanings), meanings.pairs(words)):
        for a, b, reason in source:
            less, more = sorted((a, b), key=lambda tag: (counts[tag], -tag))
            pair = Duplicate(
                scope.names[less], int(counts[less]), scope.names[more], int(counts[more]), reason
            )
            found.setdefault(frozenset((a, b)), pair)
    order = {reason: place for place, reason in enumerate(Reason)}
    return sorted(found.values(), key=lambda pair: (order[pair.reason], -pair.count))


def _spelt_alike(words: dict[int, str]) -> Iterator[Pair]:
    """Pair each tag with the most used of its spelling, and those with their plurals."""
    leaders: dict[str, int] = {}
    for tag, text in words.items():
        if (leader := leaders.setdefault(text.replace(" ", ""), tag)) != tag:
            yield tag, leader, Reason.SPELLING
    for tag in leaders.values():
        *first, last = words[tag].split()
        for form in number_forms(last)[1:]:
            if (other := leaders.get("".join([*first, form]))) is not None:
                yield tag, other, Reason.PLURAL


def _slips(words: dict[int, str], counts: NDArray, meanings: "_Meanings") -> Iterator[Pair]:
    """`house` and `horse` are one letter apart too, so meaning or rarity must agree."""
    by_length: dict[int, list[int]] = defaultdict(list)
    for tag, text in words.items():
        if len(text) >= SHORTEST_WITH_A_SLIP:
            by_length[len(text)].append(tag)
    common = set(list(words)[:MOST_USED])
    for length, group in by_length.items():
        wanted = [tag for tag in group if tag in common]
        near = [tag for size in (length - 1, length, length + 1) for tag in by_length.get(size, ())]
        distances = process.cdist(
            [words[tag] for tag in wanted],
            [words[tag] for tag in near],
            scorer=OSA.distance,
            score_cutoff=1,
            dtype=np.uint8,
        )
        for row, column in zip(*np.nonzero(distances == 1), strict=True):
            tag, slip = wanted[row], near[column]
            is_rare = counts[slip] <= 2 and counts[tag] >= RARE_SLIP_RATIO * counts[slip]
            if (is_rare and length >= RARE_SLIP_FROM_LENGTH) or (
                meanings.between(np.array([tag, slip]))[0, 1] >= SLIP_MEANING
            ):
                yield tag, slip, Reason.SLIP


class _Meanings:
    """Company alone puts `cat` beside `dog`, and names alone put `sunset` beside `sunrise`."""

    def __init__(self, scope: Scope, names: Vectors | None) -> None:
        self.model, self.names = scope.model, names

    def between(self, tags: NDArray[np.int64]) -> NDArray[np.float32]:
        has_company = tags < self.model.size
        has_company[has_company] = self.model.uses[tags[has_company]] >= COMPANY_FROM_USES
        company = self._cosines(has_company, self.model.vectors[tags[has_company]])
        if self.names is None:
            return company
        names = self._cosines(*self.names.find(tags))
        blend = NAME_WEIGHT * names + (1 - NAME_WEIGHT) * company
        return np.where(np.outer(has_company, has_company), blend, names - NAME_ALONE_COSTS)

    def pairs(self, words: dict[int, str]) -> Iterator[Pair]:
        """Yield the tags that are each other's closest, and close."""
        tags = np.array(list(words)[:MOST_USED], np.int64)
        closeness = self.between(tags)
        np.fill_diagonal(closeness, -1)
        least, reason = (
            (SAME_COMPANY, Reason.COMPANY) if self.names is None else (SAME_MEANING, Reason.MEANING)
        )
        closest = closeness.argmax(axis=1) if len(tags) else tags
        for one, other in enumerate(closest):
            if one < other and closest[other] == one and closeness[one, other] >= least:
                yield int(tags[one]), int(tags[other]), reason

    @staticmethod
    def _cosines(is_known: NDArray[np.bool_], known: NDArray[np.float32]) -> NDArray[np.float32]:
        vectors = np.zeros((len(is_known), known.shape[1]), np.float32)
        vectors[is_known] = known
        return vectors @ vectors.T
