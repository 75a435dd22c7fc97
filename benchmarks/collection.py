"""A made-up collection with the shape of a real one: topics, a long tail, several owners."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from apps.accounts.models import Member
from apps.index.batch import Batch
from apps.index.cooccurrence import TagModel
from apps.index.snapshot import Snapshot
from apps.index.visible import VisibleIndex
from apps.photos.access import Visibility
from apps.photos.selectors import TagLists

FULL_SIZE = 1_000_000
OWNERS = 8
PRIVATE_SHARE = 0.05
TAGS_IN_A_TOPIC = 200
SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
# The member who searches. Ids of members, photos and tags all start at 1.
VIEWER = 1


@dataclass(frozen=True)
class Collection:
    lists: TagLists
    names: dict[int, str]
    topics: NDArray[np.int64]
    owners: NDArray[np.int64]
    is_private: NDArray[np.bool_]
    taken: list[str]

    @classmethod
    def generate(cls, size: int, seed: int = 0) -> "Collection":
        random = np.random.default_rng(seed)
        vocabulary = max(size // 10, 2 * TAGS_IN_A_TOPIC)
        topics = _long_tail(random, vocabulary // TAGS_IN_A_TOPIC, size, 0.6)
        photo = np.repeat(np.arange(size), 1 + random.negative_binomial(4, 4 / 10.4, size))
        of_topic = random.permutation(vocabulary)[
            topics[photo] * TAGS_IN_A_TOPIC + _long_tail(random, TAGS_IN_A_TOPIC, len(photo), 1)
        ]
        general = _long_tail(random, vocabulary, len(photo), 1)
        tags = 1 + np.where(random.random(len(photo)) < 0.6, of_topic, general)
        once = np.sort(np.unique(photo * (vocabulary + 1) + tags, return_index=True)[1])
        offsets = np.searchsorted(photo[once], np.arange(size + 1))
        seconds = random.integers(20 * 365 * 86400, size=size).astype("timedelta64[s]")
        return cls(
            TagLists(np.arange(1, size + 1), offsets, tags[once].astype(np.int32)),
            {tag: _word(tag) for tag in range(1, vocabulary + 1)},
            topics,
            1 + _long_tail(random, OWNERS, size, 1),
            random.random(size) < PRIVATE_SHARE,
            (np.datetime64("2005-01-01T00:00:00") + seconds).astype(str).tolist(),
        )

    def __len__(self) -> int:
        return len(self.owners)

    def tags_of(self, row: int) -> list[int]:
        return self.lists.tags[self.lists.offsets[row] : self.lists.offsets[row + 1]].tolist()

    def visibility_of(self, row: int) -> str:
        return Visibility.PRIVATE.value if self.is_private[row] else Visibility.SHARED.value

    def rare_to_common(self, how_many: int) -> list[str]:
        """Return tags whose uses rise by equal factors, from ten photos to the most used."""
        uses = np.bincount(self.lists.tags)
        wanted = np.geomspace(10, uses.max(), how_many)
        return [self.names[int(np.abs(uses - count)[1:].argmin()) + 1] for count in wanted]

    def index(self) -> VisibleIndex:
        """Learn and index it in memory, with no database."""
        model = TagModel.learn(self.lists, self.owners)
        visibility = list(map(self.visibility_of, range(len(self))))
        fields = {"owner_id": self.owners.tolist(), "visibility": visibility, "taken": self.taken}
        batch = Batch.of(self.lists, self.names, **fields)
        return VisibleIndex(Snapshot.of(batch, model), model, Member(pk=VIEWER))


def _long_tail(
    random: np.random.Generator, kinds: int, size: int, power: float
) -> NDArray[np.int64]:
    chances = np.arange(1, kinds + 1) ** -float(power)
    return random.choice(kinds, size, p=chances / chances.sum())


def _word(number: int) -> str:
    digits = np.unravel_index(number * 7919 % len(SYLLABLES) ** 3, (len(SYLLABLES),) * 3)
    return "".join(SYLLABLES[digit] for digit in digits)
