"""What a video's container says about it."""

import re

from apps.files.dates import first_time
from apps.files.embedded import Embedded
from apps.files.metadata import Metadata

APPLE = "com.apple.quicktime."


def metadata_of(tags: dict[str, str]) -> Metadata:
    def first(*names: str) -> str:
        found = (tags.get(prefix + name) for name in names for prefix in (APPLE, ""))
        return next(filter(None, found), "")

    embedded = Embedded()
    embedded.attempt(embedded.add_xmp, lambda: tags.get("xmp"))
    keywords = map(str.strip, re.split("[,;]", first("keywords")))
    own = Metadata(
        title=first("title", "displayname"),
        description=first("description", "comment"),
        # Only the first is surely the camera's clock. The last is UTC on most phones.
        taken=first_time(first("creationdate"), first("date"), first("creation_time")),
        creator=first("author", "artist"),
        copyright=first("copyright"),
        keywords=list(filter(None, keywords)),
    )
    return Metadata.merged(embedded.metadata(), own)
