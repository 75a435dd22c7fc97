"""What is said about a photo, in one shape for every source."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Self

# The first releases neither read nor exported these.
LATER_FIELDS = ("headline", "label", "people", "place", "coordinates", "camera", "lens", "exposure")
SINGLE_FIELDS = (
    "title", "description", "taken", "creator", "copyright", "rating", *LATER_FIELDS, "folder",
)  # fmt: skip
BEST_RATING = 5


@dataclass(frozen=True)
class Metadata:
    title: str = ""
    description: str = ""
    taken: str = ""  # see `dates`
    creator: str = ""
    copyright: str = ""
    rating: int = 0  # stars; 0 is none
    headline: str = ""
    label: str = ""  # a colour, as in Lightroom
    people: str = ""  # see `people_of`
    place: str = ""  # see `places.place_of`
    coordinates: str = ""  # see `places.position_of`
    camera: str = ""
    lens: str = ""
    exposure: str = ""
    folder: str = ""
    keywords: list[str] = field(default_factory=list)
    paths: list[list[str]] = field(default_factory=list)  # each with its most general level first
    # Any other detail by its name, and any other XMP property as in `photoshop:City`.
    other: dict[str, Any] = field(default_factory=dict, compare=False)
    # As the sidecar of an export says:
    is_private: bool = False
    is_complete: bool = False  # what it lacks was removed, so less trusted sources are not heard
    knows_later_fields: bool = False  # or else they are still heard on those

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
        """Take each field from the first source that has it, and the keywords and people of all."""
        last = next((at for at, source in enumerate(sources) if source.is_complete), len(sources))
        sources, unheard = sources[: last + 1], sources[last + 1 :]
        if unheard and not sources[-1].knows_later_fields:
            sources += tuple(cls(**{n: getattr(each, n) for n in LATER_FIELDS}) for each in unheard)
        said = {
            name: value for each in sources[::-1] for name, value in vars(each).items() if value
        }
        fields = {name: said[name] for name in SINGLE_FIELDS if name in said}
        if "people" in fields:
            fields["people"] = people_of(n for each in sources for n in each.people.split(";"))
        keywords = dict.fromkeys(word for source in sources for word in source.keywords)
        paths = dict.fromkeys(tuple(path) for source in sources for path in source.paths)
        return cls(
            **fields,
            keywords=list(keywords),
            paths=[list(path) for path in paths],
            other={k: v for source in reversed(sources) for k, v in source.other.items() if v},
            is_private=any(source.is_private for source in sources),
        )


def people_of(names: Iterable[str]) -> str:
    """Return each name once, as in `Ann Lee; Bob Ray`."""
    distinct: dict[str, str] = {}
    for name in filter(None, (" ".join(each.replace(";", ",").split()) for each in names)):
        distinct.setdefault(name.casefold(), name)
    return "; ".join(distinct.values())


def stars(value: object) -> int:
    """Read a rating. Lightroom's -1, for a rejected photo, is none."""
    try:
        rating = round(float(str(value)))
    except (ValueError, OverflowError):
        return 0
    return rating if 0 <= rating <= BEST_RATING else 0
