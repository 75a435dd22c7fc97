"""What is said about a photo, in one shape for every source."""

from dataclasses import dataclass, field
from typing import Self

from apps.files.dates import clock_time

SINGLE_FIELDS = ("title", "description", "taken", "creator", "copyright", "rating")
BEST_RATING = 5


@dataclass(frozen=True)
class Metadata:
    title: str = ""
    description: str = ""
    taken: str = ""  # the camera's clock as ISO text, with no time zone
    creator: str = ""
    copyright: str = ""
    rating: int = 0  # stars; 0 is none
    keywords: list[str] = field(default_factory=list)
    paths: list[list[str]] = field(default_factory=list)  # each with its most general level first
    # As the sidecar of an export says:
    is_private: bool = False
    is_complete: bool = False  # what it lacks was removed, so less trusted sources are not heard

    @classmethod
    def merged(cls, *sources: Self) -> Self:
        """Take each field from the first source that has it, and the keywords of all."""
        last = next((at for at, source in enumerate(sources) if source.is_complete), len(sources))
        sources = sources[: last + 1]
        fields = {
            name: getattr(source, name)
            for source in reversed(sources)
            for name in SINGLE_FIELDS
            if getattr(source, name)
        }
        keywords = dict.fromkeys(word for source in sources for word in source.keywords)
        paths = dict.fromkeys(tuple(path) for source in sources for path in source.paths)
        return cls(
            **fields,
            keywords=list(keywords),
            paths=[list(path) for path in paths],
            is_private=any(source.is_private for source in sources),
        )


def first_time(*texts: str) -> str:
    return next((moment.isoformat() for moment in map(clock_time, texts) if moment), "")


def stars(value: object) -> int:
    """Read a rating. Lightroom's -1, for a rejected photo, is none."""
    try:
        rating = round(float(str(value)))
    except (ValueError, OverflowError):
        return 0
    return rating if 0 <= rating <= BEST_RATING else 0
