"""A camera, its lens and its settings, as a photographer names them."""

import math
import re
from fractions import Fraction

_COMPANY = re.compile(
    r"(?i)[ ,]+(corporation|corp|company|co|ltd|inc|ag|gmbh|imaging|optical|camera|computer"
    r"|electronics|techwin|digital)\b.*"
)
_NO_NAME = re.compile(r"(?i)[\W0]*|unknown.*|n/a|none|0(\.0)? ?mm.*")
_NUMBER = r"(\d{1,6}(?:\.\d{1,6})?)"
_SETTINGS = re.compile(
    rf"(?:(1/[1-9]\d{{0,6}}|{_NUMBER}) s)?(?:, )?(?:f/{_NUMBER})?(?:, )?(?:ISO {_NUMBER})?(?:, )?"
    rf"(?:{_NUMBER} mm)?"
)


def camera_of(make: str, model: str) -> str:
    """Name the brand once: `NIKON CORPORATION` and `NIKON Z 6` give `NIKON Z 6`."""
    brand, model = _COMPANY.sub("", known(make)), known(model)
    is_in_model = not set(brand.lower().split()).isdisjoint(re.split("[ _-]", model.lower()))
    return (
        model
        if is_in_model or model.lower().startswith(brand.lower())
        else f"{brand} {model}".strip()
    )


def known(name: str) -> str:
    """A camera writes dashes or zeros for a lens that has no contacts."""
    return "" if _NO_NAME.fullmatch(name := name[:500]) else name


def exposure_of(time: object, aperture: object, iso: object, focal_length: object) -> str:
    """Return those settings that are known, as in `1/250 s, f/2.8, ISO 400, 50 mm`."""
    seconds, *others = map(_amount, (time, aperture, iso, focal_length))
    shutter = f"1/{1 / seconds:.0f}" if 0 < seconds <= 0.25 else f"{round(seconds, 1):g}"
    forms = zip(["f/{:g}", "ISO {:g}", "{:g} mm"], others, strict=True)
    settings = [
        form.format(round(amount, 2 if amount < 1 else 1)) for form, amount in forms if amount
    ]
    return ", ".join([f"{shutter} s", *settings] if seconds else settings)


def settings_in(exposure: str) -> list[str]:
    """Return what `exposure_of` was given, as XMP writes it. Other text gives nothing."""
    found = _SETTINGS.fullmatch(exposure)
    time, _decimal, aperture, iso, length = found.groups("") if found else [""] * 5
    ratios = [
        each and "{}/{}".format(*Fraction(each).as_integer_ratio())
        for each in (time, aperture, length)
    ]
    return [*ratios[:2], iso, ratios[2]]


def _amount(value: object) -> float:
    """Take a number, a list that starts with one, or XMP's `28/10`. Anything else is 0."""
    if not value:
        return 0
    above, _slash, below = str(value[0] if isinstance(value, tuple) else value).partition("/")
    try:
        amount = float(above) / float(below or 1)
    except (ValueError, ZeroDivisionError):
        return 0
    return amount if math.isfinite(amount) and 1e-6 < amount < 1e6 else 0
