"""What is said about a photo, in one shape for every source."""

from dataclasses import dataclass, field
from typing import Any, Self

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
    # Any other detail by its name, and any other XMP property as in `photoshop:City`.
    other: dict[str, Any] = field(default_factory=dict, compare=False)
    # As the sidecar of an export says:
    is_private: bool = False
    is_complete: bool = False  # what it lacks was removed, so less trusted sources are not heard

    @classmethod
    def of(cls, details: dict[str, Any], **more: Any) -> Self:
        other = {name: value for name, value in details.items() if name not in SINGLE_FIELDS}
        return cls(**{name: details[name] for name in details.keys() - other}, other=other, **more)

    def value_of(self, *names: str) -> Any:
        """Return the first of these details or XMP properties that is there."""
        values = (getattr(self, n) if n in SINGLE_FIELDS else self.other.get(n) for n in names)
        return next(filter(None, values), None)

    @classmethod
    def merged(cls, *sources: Self) -> Self:
        """Take each field from the first source that has it, and the keywords of all."""
        last = next((at for at, source in enumerate(sources) if source.is_complete), len(sources))
        sources = sources[: last + 1]
        values = ((name, getattr(each, name)) for each in sources[::-1] for name in SINGLE_FIELDS)
        fields = {name: value for name, value in values if value}
        keywords = dict.fromkeys(word for source in sources for word in source.keywords)
        paths = dict.fromkeys(tuple(path) for source in sources for path in source.paths)
        return cls(
            **fields,
            keywords=list(keywords),
            paths=[list(path) for path in paths],
            other={k: v for source in reversed(sources) for k, v in source.other.items() if v},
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
