"""A Google Takeout: a JSON file beside each picture, though perhaps in another of its zips.

Google translates the names of its folders and of an album's JSON, so both are known by content.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import PurePosixPath
from typing import Any

from django.utils.translation import gettext as _

from apps.core.errors import RefusedError
from apps.files.entries import Entry
from apps.files.metadata import Metadata, people_of
from apps.imports.candidates import Candidate, Scan
from apps.imports.metadata import Layer
from apps.imports.models import Outcome
from apps.imports.sources.documents import list_in, position_in, read_document, site_time, text_in
from apps.photos.access import Visibility

NAME_LENGTH = 46  # before `.json`
# A part may hold pictures only, and is then known by its names.
_TAKEOUT_PATH = re.compile(r"/Takeout[^/]*/[^/]*Google|/takeout-[^/]*\.(zip|tgz|tar|tar\.gz)/")
_NO_ALBUM = re.compile(r"(Photos from |Fotos von |Photos de |Fotos del? )\d{4}|[\d\- #]{10,}")
# The word for "edited" is translated, so any word after a hyphen is tried.
_EDITED = re.compile(r"-[^\d\-_]*$")
_COPY = re.compile(r"\(\d+\)$")
_CLIP = re.compile(r"(?i)\.(mov|mp4|m[pv](~\d+)?)")


@dataclass(frozen=True, slots=True)
class _Document:
    entry: Entry
    problem: str = ""
    is_of_photo: bool = False
    title: str = ""  # an album's, or the name under which the photo was uploaded
    description: str = ""
    taken: str = ""
    people: str = ""
    coordinates: str = ""
    is_locked: bool = False
    is_binned: bool = False


def apply(scan: Scan) -> None:
    pictures, documents = defaultdict(list), defaultdict(list)
    for candidate in scan.candidates:
        pictures[candidate.entry.folder_key].append(candidate)
    for entry in scan.unused(scan.documents):
        if entry.folder_key in pictures:
            documents[entry.folder_key].append(_read(entry))
    exported = {key for key, some in documents.items() if any(each.is_of_photo for each in some)}
    # The folder above an album is the whole of Google Photos, but only inside a Takeout.
    tops = {key[:-1] for key in exported if "/Takeout" in documents[key][0].entry.folder}
    for key, candidates in pictures.items():
        is_in_takeout = key[:-1] in tops and "/Takeout" in candidates[0].entry.folder
        is_exported = key in exported or is_in_takeout
        _apply_to_folder(scan, candidates, documents[key], is_exported)


def _apply_to_folder(
    scan: Scan, candidates: list[Candidate], documents: list[_Document], is_exported: bool
) -> None:
    by_name, by_title = defaultdict(list), defaultdict(list)
    for document in documents:
        if document.is_of_photo or document.problem:
            by_name[document.entry.filename.casefold()].append(document)
            by_title[document.title.casefold()].append(document)
    albums = [each for each in documents if each.title and not each.is_of_photo]
    titles = [each.title for each in albums if not _NO_ALBUM.fullmatch(each.title)]
    for candidate in candidates:
        entry = candidate.entry
        names = map(str.casefold, _document_names(entry.filename) if by_name else ())
        named = next(filter(None, map(by_name.get, names)), [])
        titled = by_title.get(entry.filename.casefold(), [])
        # Long names are clipped alike, so a document under this name may be another picture's.
        is_anothers = titled and all(each.title and each not in titled for each in named)
        own = titled if is_anothers else named
        # Two exports can both have a file of this name. Otherwise each document has its say.
        for document in [each for each in own if each.entry.folder == entry.folder] or own:
            _describe(candidate, document)
            scan.used.add(document.entry.place)
        if not (is_exported or _TAKEOUT_PATH.search(entry.location)):
            continue
        candidate.is_private_by_default = True
        if not own:
            candidate.keep_private(_("Google's data for it is missing, so it stays private."))
        if titles:
            candidate.tell(Layer.GUESS, Metadata(keywords=list(dict.fromkeys(titles))))
    if any(candidate.is_private_by_default for candidate in candidates):
        scan.used.update(each.entry.place for each in albums)


def _document_names(filename: str) -> Iterator[str]:
    """Yield the names that a picture's JSON can have, the surest first."""
    name = PurePosixPath(filename)
    stem = _COPY.sub("", name.stem)
    copy = name.stem[len(stem) :]
    unedited = _EDITED.sub("", stem)
    of_copies = (stem + name.suffix, stem, unedited + name.suffix)
    originals = [(filename, ""), *((each, copy) for each in of_copies)]
    # The clip of a live or motion photo, and an edited HEIC, share the JSON of the still.
    for still in (".heic", ".jpg", ".jpeg"):
        originals += [(stem + still, copy)] if _CLIP.fullmatch(name.suffix) else []
        originals += [(unedited + still, copy)] if unedited != stem else []
        originals.append((filename + still, ""))
    for original, number in dict.fromkeys(originals):
        for whole in (f"{original}.supplemental-metadata", original):
            yield f"{whole}{number}.json"
            yield f"{whole[:NAME_LENGTH]}{number}.json"


def _read(entry: Entry) -> _Document:
    try:
        data = read_document(entry)
    except RefusedError as error:
        return _Document(entry, problem=str(error))
    return _Document(
        entry,
        is_of_photo="photoTakenTime" in data or "creationTime" in data,
        title=text_in(data, "title") or text_in(data, "albumData", "title"),
        description=text_in(data, "description"),
        taken=_taken(data),
        people=people_of(text_in(person, "name") for person in list_in(data, "people")),
        coordinates=position_in(data.get("geoData")) or position_in(data.get("geoDataExif")),
        is_locked=data.get("inLockedFolder") is True,
        is_binned=data.get("trashed") is True,
    )


def _describe(candidate: Candidate, document: _Document) -> None:
    if document.problem:
        candidate.hold_back(document.problem)
        return
    if document.is_binned:
        candidate.verdict = Outcome.SKIPPED, _("It was in the bin of Google Photos.")
    visibility = Visibility.PRIVATE.value if document.is_locked else ""
    said = Metadata(
        description=document.description, people=document.people, coordinates=document.coordinates
    )
    candidate.tell(Layer.SERVICE, said, visibility)
    candidate.tell(Layer.CORRECTION, Metadata(taken=document.taken))


def _taken(data: dict[str, Any]) -> str:
    with suppress(ValueError, OverflowError, OSError):
        if seconds := int(text_in(data, "photoTakenTime", "timestamp")):
            return site_time(datetime.fromtimestamp(seconds, UTC))
    return ""
