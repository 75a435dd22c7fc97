"""Positions and the names of places, as files and people write them."""

import re
from collections.abc import Iterable

# A written place keeps each name at its level, so that an export can put it back there.
LEVELS = ("sublocation", "city", "state", "country")
LEVEL_MARK = "|"

_NUMBER = r"\d{1,3}(?:\.\d*)?"
_ANGLE = (
    rf"([-+NSEW]?) ?({_NUMBER})(?: ?(?:°|deg|,| ) ?({_NUMBER})(?: ?['′’, ] ?({_NUMBER}))?)?"
    r"[ °'′’\"″”]*([NSEW]?)"
)
_HALVES = (r"(.*?\d.*?[NS])[ ,;]*(.+)", r"(.+?)(?:;|, )(.+)", r"([^,]+),([^,]+)", r"(\S+) (\S+)")


def place_of(names: Iterable[str]) -> str:
    """Take one name, which may be empty, for each of the `LEVELS`."""
    names = [name.replace(LEVEL_MARK, "/").strip() for name in names]
    return LEVEL_MARK.join(names) if any(names) else ""


def position_of(latitude: float | None, longitude: float | None) -> str:
    """Return degrees north and east, as in `60.3975, 5.3246`, or nothing if that is nowhere.

    A receiver that has no fix writes 0, 0.
    """
    if latitude is None or longitude is None or not (abs(latitude) <= 90 and abs(longitude) <= 180):
        return ""
    north, east = (f"{each:z.7f}".rstrip("0").rstrip(".") for each in (latitude, longitude))
    return "" if north == east == "0" else f"{north}, {east}"


def degrees_in(text: str) -> float | None:
    """Read `-33.86`, `-33,86`, XMP's `33,51.6S` or `33° 51′ 36″ S`."""
    text = text.strip().upper().replace("DEG", "deg").replace("−", "-")
    if re.fullmatch(r"[-+]?\d+,\d+", text):
        text = text.replace(",", ".")
    if not (found := re.fullmatch(_ANGLE, re.sub(r"(?<=\d) (?=[NSEW]$)", "", text), re.ASCII)):
        return None
    before, degrees, minutes, seconds, after = found.groups()
    if (minutes and "." in degrees) or max(float(minutes or 0), float(seconds or 0)) > 60:
        return None
    size = float(degrees) + float(minutes or 0) / 60 + float(seconds or 0) / 3600
    return -size if {before, after} & {"-", "S", "W"} else size


def pair_in(text: str) -> tuple[float, float] | None:
    """Read a latitude and a longitude, as a map shows them."""
    for pattern in _HALVES if len(text) < 100 else ():
        if found := re.fullmatch(pattern, text.strip(), re.IGNORECASE):
            north, east = map(degrees_in, found.groups())
            if north is not None and east is not None and not re.search("(?i)[EW]$", found[1]):
                return north, east
    return None
