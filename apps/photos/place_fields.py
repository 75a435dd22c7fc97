"""The two kinds of detail that say where a photo was taken."""

import math
from typing import Any

from django.db import models
from django.utils.translation import gettext as _

from apps.core.errors import RefusedError
from apps.core.text import clean_line
from apps.files.places import LEVEL_MARK, LEVELS, pair_in, place_of, position_of
from apps.photos import gazetteer
from apps.photos.fields import Detail, Text


class Place(Text):
    """A place that someone wrote, with a name for each of `places.LEVELS`."""

    kind = "place"

    def tidy(self, text: str) -> str:
        """Typed names run from the narrowest to the widest, and their levels have to be guessed."""
        if text.count(LEVEL_MARK) == len(LEVELS) - 1:
            return place_of(map(clean_line, text.split(LEVEL_MARK)))
        names = [name.strip() for name in clean_line(text).split(",") if name.strip()]
        has_country = names and names[-1].casefold() in gazetteer.country_names()
        country = names.pop() if has_country else ""
        has_state = len(names) > 2 or (len(names) == 2 and gazetteer.is_region(names[1], country))
        state = names.pop() if has_state else ""
        return place_of([", ".join(names[:-1]), "".join(names[-1:]), state, country])

    def fit(self, value: str) -> str:
        text, most = self.tidy(value), self.max_length // len(LEVELS) - 1
        is_long = len(text) > self.max_length
        return place_of(name[:most] for name in text.split(LEVEL_MARK)) if is_long else text

    def in_words(self, value: str) -> str:
        return ", ".join(dict.fromkeys(filter(None, value.split(LEVEL_MARK))))

    in_json = as_typed = in_words

    def in_xmp(self, value: str) -> dict[str, str]:
        names = value.split(LEVEL_MARK) if value else [""] * len(LEVELS)
        return dict(zip(self.xmp, names, strict=True))

    def parts(self, text: str) -> list[str]:
        return [name.strip() for name in text.replace(";", ",").split(",") if name.strip()]


class Position(Detail[str]):
    """Coordinates with the place that is near them, as in `60.3975, 5.3246 (Bergen, Norway)`.

    In one value, the two always change together, and whoever may not see one gets neither.
    """

    kind = "position"

    def column(self) -> models.Field:
        return models.TextField(blank=True, db_default="", default="")

    def clean(self, value: str | dict[str, float] | None) -> str:
        if not value:
            return ""
        pair: tuple[float, float] | None
        if isinstance(value, dict):
            pair = value.get("latitude", math.nan), value.get("longitude", math.nan)
        else:
            pair = pair_in(self.as_typed(clean_line(value)).strip("()"))
        if pair is None or not (position_of(*pair) or pair == (0, 0)):
            message = _("Those are not coordinates. Write north and east, as in 60.397, 5.324.")
            raise RefusedError(message)
        return self.fit(position_of(*pair))

    def fit(self, value: str) -> str:
        near = value and gazetteer.place_near(*degrees_of(value))
        return f"{self.as_typed(value)} ({near})" if near else value

    def in_json(self, value: str) -> dict[str, Any] | None:
        return (
            dict(zip(["latitude", "longitude"], degrees_of(value), strict=True)) if value else None
        )

    def in_words(self, value: str) -> str:
        """Return the place that is near."""
        return value.partition(" (")[2][:-1]

    def as_typed(self, value: str) -> str:
        return value.partition(" (")[0]

    def in_xmp(self, value: str) -> dict[str, str]:
        angles = map(_in_minutes, degrees_of(value), ["NS", "EW"]) if value else ["", ""]
        return dict(zip(self.xmp, angles, strict=True))


def degrees_of(position: str) -> tuple[float, float]:
    if not position:
        return math.nan, math.nan
    north, east = position.partition(" (")[0].split(", ")
    return float(north), float(east)


def _in_minutes(angle: float, directions: str) -> str:
    degrees, fraction = divmod(abs(angle), 1)
    return f"{degrees:.0f},{fraction * 60:.6f}{directions[angle < 0]}"
