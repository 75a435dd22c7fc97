"""Pairs of tags that probably mean the same. docs/methods/tidying.md gives the method."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np
from django.db.models import TextChoices
from django.utils.translation import gettext_lazy as _
from numpy.typing import NDArray
from rapidfuzz import process
from rapidfuzz.distance import OSA

from apps.accounts.models import Member, Role
from apps.core.batches import batched
from apps.curation.models import DistinctTags
from apps.index import cooccurrence
from apps.index.visible import VisibleIndex, index_for
from apps.index.words import number_forms
from apps.jobs.published import Arrays, ModelStore
from apps.photos.models import TagRule
from apps.vision.selectors import active_encoder
from tagsite.methods.pictures.vectors import Vectors

COMPARED_AT_ONCE = 256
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


REASONS = list(Reason)

# By admin, since each sees their own private tags: rows of two tags and a place in `REASONS`.
store: ModelStore[Arrays] = ModelStore(
    "duplicate-tags", format=1, build=lambda arrays, facts: arrays
)


def is_stale() -> bool:
    inputs = _inputs()
    return bool(inputs["tags"] and inputs["admins"]) and inputs != store.facts()


def find() -> None:
    inputs, active = _inputs(), active_encoder()
    names = active.tags if active else None
    admins = Member.objects.filter(pk__in=inputs["admins"])
    store.publish({str(each.pk): pairs_in(index_for(each), names) for each in admins}, **inputs)


def _inputs() -> dict[str, Any]:
    model, active = cooccurrence.store.latest(), active_encoder()
    admins = Member.objects.filter(role=Role.ADMIN, is_active=True).order_by("pk")
    return {
        "tags": model and model.folder,
        "names": active and f"{active.model.key}-{active.model.last_tag_vector}",
        "admins": list(admins.values_list("pk", flat=True)),
    }


class Duplicates:
    """Pairs with their counts as of now, the surest and most used first, for a paginator."""

    def __init__(self, index: VisibleIndex, pairs: NDArray[np.int64]) -> None:
        uses = index.tag_counts[pairs[:, :2]].min(axis=1)
        order = np.lexsort((-uses, pairs[:, 2]))
        self._photos_to_check, self._pairs = index, pairs[order[uses[order] > 0]]

    def __len__(self) -> int:
        return len(self._pairs)

    def __getitem__(self, places: slice) -> list[Duplicate]:
        return [self._described(*pair) for pair in self._pairs[places].tolist()]

    def _described(self, a: int, b: int, reason: int) -> Duplicate:
        names, counts = self._photos_to_check.names, self._photos_to_check.tag_counts
        less, more = sorted((a, b), key=lambda tag: (counts[tag], -tag))
        sides = names[less], int(counts[less]), names[more], int(counts[more])
        return Duplicate(*sides, REASONS[reason])


def likely_duplicates(admin: Member) -> Duplicates:
    """Leave out the pairs that an admin has kept apart, or has linked by a rule."""
    index = index_for(admin)
    pairs = (store.current() or {}).get(str(admin.pk), np.zeros((0, 3), np.int64))
    pairs = pairs[pairs[:, :2].max(axis=1) < len(index.names)]
    decided = set(map(frozenset, DistinctTags.objects.values_list("first", "second")))
    decided.update(map(frozenset, TagRule.objects.values_list("tag", "target")))
    is_open = [frozenset(pair) not in decided for pair in pairs[:, :2].tolist()]
    return Duplicates(index, pairs[np.array(is_open, bool)])


def pairs_in(index: VisibleIndex, names: Vectors | None) -> NDArray[np.int64]:
    """`names` holds the picture model's reading of each tag's name."""
    counts = index.tag_counts
    tags = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
    plain_names = index.snapshot.vocabulary.plain_names
    words = {tag: plain_names[tag] for tag in tags.tolist() if plain_names[tag]}
    # Numbers tell tags apart: f/2.8 from f/28, 2007 from 2008, one camera from the next.
    words = {tag: text for tag, text in words.items() if not any(map(str.isdigit, text))}
    meanings = _Meanings(index, names)
    found: dict[frozenset[int], tuple[int, int, int]] = {}
    for a, b, reason in chain(
        _spelt_alike(words), _slips(words, counts, meanings), meanings.pairs(words)
    ):
        found.setdefault(frozenset((a, b)), (a, b, REASONS.index(reason)))
    return np.array(list(found.values()), np.int64).reshape(-1, 3)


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
        for tag, slip in _one_edit_apart(words, wanted, near):
            is_rare = counts[slip] <= 2 and counts[tag] >= RARE_SLIP_RATIO * counts[slip]
            if (is_rare and length >= RARE_SLIP_FROM_LENGTH) or (
                meanings.between(np.array([tag, slip]))[0, 1] >= SLIP_MEANING
            ):
                yield tag, slip, Reason.SLIP


def _one_edit_apart(
    words: dict[int, str], tags: list[int], others: list[int]
) -> Iterator[tuple[int, int]]:
    texts = [words[tag] for tag in others]
    for some in batched(tags, COMPARED_AT_ONCE):
        rows = [words[tag] for tag in some]
        distances = process.cdist(rows, texts, scorer=OSA.distance, score_cutoff=1, dtype=np.uint8)
        for row, column in zip(*np.nonzero(distances == 1), strict=True):
            yield some[row], others[column]


class _Meanings:
    """Company alone puts `cat` beside `dog`, and names alone put `sunset` beside `sunrise`."""

    def __init__(self, index: VisibleIndex, names: Vectors | None) -> None:
        self.model, self.names = index.model, names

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
        least = SAME_COMPANY if self.names is None else SAME_MEANING
        reason = Reason.COMPANY if self.names is None else Reason.MEANING
        closest = closeness.argmax(axis=1) if len(tags) else tags
        for one, other in enumerate(closest):
            if one < other and closest[other] == one and closeness[one, other] >= least:
                yield int(tags[one]), int(tags[other]), reason

    @staticmethod
    def _cosines(is_known: NDArray[np.bool_], known: NDArray[np.float32]) -> NDArray[np.float32]:
        vectors = np.zeros((len(is_known), known.shape[1]), np.float32)
        vectors[is_known] = known
        return vectors @ vectors.T
