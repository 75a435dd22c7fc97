"""Reading the data of other services, whose shapes nobody has promised."""

import json
from datetime import datetime
from typing import Any

from django.utils import timezone
from django.utils.translation import gettext as _

from apps.core.errors import RefusedError
from apps.files.dates import first_time
from apps.files.entries import Entry
from apps.files.places import position_of

MAX_DOCUMENT_BYTES = 20 * 2**20


def read_document(entry: Entry) -> dict[str, Any]:
    try:
        document = json.loads(entry.read(MAX_DOCUMENT_BYTES), strict=False)
    except (ValueError, RecursionError, RefusedError) as error:
        message = _("%(name)s cannot be read: %(cause)s")
        raise RefusedError(message % {"name": entry.filename, "cause": error}) from error
    return document if isinstance(document, dict) else {}


def site_time(instant: datetime) -> str:
    """Services keep the instant but not the camera's zone, so the site's zone stands in."""
    return first_time(instant.astimezone(timezone.get_default_timezone()).isoformat())


def text_in(value: Any, *keys: str) -> str:
    """Return the text or number under the keys, or nothing if the shape is another."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    text = str(value).strip() if isinstance(value, str | int) else ""
    return text.encode(errors="ignore").decode().replace("\0", "")


def position_in(value: Any, parts_of_a_degree: int = 1) -> str:
    """A service may count in parts of a degree, and then writes whole numbers."""
    try:
        texts = [str(value[name]) for name in ("latitude", "longitude")]
        unit = 1 if "." in "".join(texts) else parts_of_a_degree
        return position_of(*(float(text) / unit for text in texts))
    except (TypeError, KeyError, ValueError):
        return ""


def list_in(value: Any, key: str) -> list[Any]:
    items = value.get(key) if isinstance(value, dict) else None
    return items if isinstance(items, list) else []
