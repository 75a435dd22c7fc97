"""A Google Takeout: a JSON file beside each picture, though perhaps in another of its zips."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import PurePosixPath
from typing import Any

from django.utils import timezone
from django.utils.translation import gettext as _

from apps.core.errors import RefusedError
from apps.files.entries import Entry
from apps.files.metadata import Metadata, first_time
from apps.imports.candidates import Candidate
from apps.imports.models import Outcome
from apps.imports.said import Layer
from apps.imports.sources.documents import read_document, text_in
from apps.photos.models import Visibility

NAME_LENGTH = 46  # before `.json`
_TAKEOUT_FOLDER = re.compile(r"/Takeout[^/]*/Google[^/]*(/|$)")
_ALBUM_DOCUMENT = re.compile(r"(?i)(metadat[aei]n?|metadatos|metadados|métadonnées)\.json")
_NO_ALBUM = re.compile(r"(Photos from |Fotos von |Photos de |Fotos del? )\d{4}|[\d\- #]{10,}")
# The word for "edited" is translated, so any word after a hyphen is tried.
_EDITED = re.compile(r"-[^\d\-_]*$")
_COPY = re.compile(r"\(\d+\)$")


def apply(candidates: list[Candidate], documents: list[Entry]) -> set[str]:
    """Return the documents that were used."""
    by_name = {(_album_key(entry), entry.filename.casefold()): entry for entry in documents}
    used: set[str] = set()
    folders = set()
    for candidate in candidates if documents else []:
        folder = _album_key(candidate.entry)
        names = (name.casefold() for name in _sidecar_names(candidate.entry.filename))
        entry = next((by_name[folder, name] for name in names if (folder, name) in by_name), None)
        if entry is not None and _describe(candidate, entry):
            used.add(entry.location)
            folders.add(folder)
    album_documents = [
        entry
        for entry in documents
        if _ALBUM_DOCUMENT.fullmatch(entry.filename)
        and (_album_key(entry) in folders or _TAKEOUT_FOLDER.search(entry.folder))
    ]
    albums = {_album_key(entry): _album_title(entry) for entry in album_documents}
    for candidate in candidates:
        folder = _album_key(candidate.entry)
        if folder in folders or _TAKEOUT_FOLDER.search(candidate.entry.folder):
            candidate.is_private_by_default = True
            if albums.get(folder):
                candidate.tell(Layer.GUESS, Metadata(keywords=[albums[folder]]))
    return used | {entry.location for entry in album_documents}


def _album_key(entry: Entry) -> str:
    """The folder, named the same in every part of one Takeout."""
    start = _TAKEOUT_FOLDER.search(entry.folder)
    return entry.folder[start.end() :] if start else entry.folder


def _sidecar_names(filename: str) -> Iterator[str]:
    """Yield the names that a picture's JSON can have, the surest first."""
    name = PurePosixPath(filename)
    stem = _COPY.sub("", name.stem)
    copy = name.stem[len(stem) :]
    originals = [(name.stem + name.suffix, ""), (stem + name.suffix, copy)]
    originals.append((_EDITED.sub("", stem) + name.suffix, copy))
    # The clip of a live photo, and an edited HEIC, share the JSON of the still.
    for still in (".heic", ".jpg"):
        originals += [(stem + still, copy), (_EDITED.sub("", stem) + still, copy)]
    for original, number in dict.fromkeys(originals):
        for whole in (f"{original}.supplemental-metadata", original):
            yield f"{whole[:NAME_LENGTH]}{number}.json"
    yield f"{stem[:NAME_LENGTH]}{copy}.json"


def _describe(candidate: Candidate, entry: Entry) -> bool:
    """Return whether the document is Google's."""
    try:
        document = read_document(entry)
    except RefusedError as error:
        is_googles = ".supp" in entry.filename or bool(_TAKEOUT_FOLDER.search(entry.folder))
        if is_googles:
            candidate.remark = str(error)
        return is_googles
    if "photoTakenTime" not in document and "creationTime" not in document:
        return False
    if document.get("trashed") is True:
        candidate.verdict = Outcome.SKIPPED, _("It was in the bin of Google Photos.")
    is_hidden = document.get("inLockedFolder") is True
    candidate.tell(
        Layer.SERVICE,
        Metadata(description=text_in(document, "description")),
        Visibility.PRIVATE.value if is_hidden else "",
    )
    candidate.tell(Layer.GUESS, Metadata(taken=_taken(document)))
    return True


def _taken(document: dict[str, Any]) -> str:
    """Google keeps the instant but not the camera's zone, so the site's zone stands in."""
    with suppress(ValueError, OverflowError, OSError):
        if seconds := int(text_in(document, "photoTakenTime", "timestamp")):
            moment = datetime.fromtimestamp(seconds, timezone.get_default_timezone())
            return first_time(moment.isoformat())
    return ""


def _album_title(entry: Entry) -> str:
    with suppress(RefusedError):
        document = read_document(entry)
        title = text_in(document, "title") or text_in(document, "albumData", "title")
        return "" if _NO_ALBUM.fullmatch(title) else title
    return ""
