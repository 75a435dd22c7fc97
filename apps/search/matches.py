"""What a clause finds, and how findings combine."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import reduce

import numpy as np

from apps.photos.models import Photo
from tagsite.methods.arrays import Floats, Mask, Rows


@dataclass(frozen=True)
class Match:
    """The masks have a place for each row of the index, and are true only for visible rows."""

    found: Mask
    # The photos that no literal clause rules out. Those beyond `found` are the weak results.
    possible: Mask
    # Says why a found or possible photo is there. Called only for the photos that are shown.
    explain: Callable[[int, Photo], list[str]]
    # Scores ascending rows in [0, 1]. A filter has no opinion on order, and so none.
    score: Callable[[Rows], Floats] | None = None
    # The tags that were asked for.
    tags: list[int] = field(default_factory=list)


def literal(found: Mask, reason: str = "", tags: Sequence[int] = ()) -> Match:
    return Match(found, found, lambda row, photo: [reason] if reason else [], tags=list(tags))


def all_of(matches: Sequence[Match]) -> Match:
    scorers = [match.score for match in matches if match.score]

    def mean_score(rows: Rows) -> Floats:
        return reduce(np.add, (score(rows) for score in scorers)) / np.float32(len(scorers))

    return Match(
        reduce(np.logical_and, (match.found for match in matches)),
        reduce(np.logical_and, (match.possible for match in matches)),
        lambda row, photo: [reason for match in matches for reason in match.explain(row, photo)],
        mean_score if scorers else None,
        [tag for match in matches for tag in match.tags],
    )


def any_of(matches: Sequence[Match]) -> Match:
    found = reduce(np.logical_or, (match.found for match in matches))

    def counts_for(match: Match, rows: Rows | int) -> Mask:
        """A found photo owes nothing to the alternatives that did not find it."""
        return np.where(found[rows], match.found[rows], match.possible[rows])

    def best_score(rows: Rows) -> Floats:
        scores = np.zeros(len(rows), np.float32)
        for match in matches:
            counted = np.flatnonzero(counts_for(match, rows))
            own = match.score(rows[counted]) if match.score else 1
            scores[counted] = np.maximum(scores[counted], own)
        return scores

    def explain(row: int, photo: Photo) -> list[str]:
        counted = (match for match in matches if counts_for(match, row))
        return [why for match in counted for why in match.explain(row, photo)]

    possible = reduce(np.logical_or, (match.possible for match in matches))
    score = best_score if any(match.score for match in matches) else None
    return Match(found, possible, explain, score, [tag for match in matches for tag in match.tags])
