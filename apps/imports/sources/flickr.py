"""A Flickr data export: pictures in some zips, and `photo_<id>.json` for each in another."""

import html
import re
from collections import defaultdict
from dataclasses import replace
from pathlib import PurePosixPath
from typing import Any

from django.utils.translation import gettext as _

from apps.core.errors import RefusedError
from apps.files.dates import first_time
from apps.files.entries import Entry
from apps.files.formats import MEDIA_SUFFIXES
from apps.files.metadata import Metadata
from apps.imports.candidates import Candidate, Scan
from apps.imports.metadata import Layer
from apps.imports.models import Outcome
from apps.imports.sources.documents import list_in, position_in, read_document, text_in
from apps.photos.access import Visibility

_PHOTO_DOCUMENT = re.compile(r"photo_(\d+)\.json")
_DOWNLOAD_FOLDER = re.compile(r"/data-download-\d+")
_LINK = re.compile(r'<a\s[^<>]*?href="([^"<>]*)"[^<>]*>([^<>]*)</a>')
_MARKUP = re.compile(r"</?(a|b|i|u|em|strong|blockquote)(\s[^<>]*)?>")


def apply(scan: Scan) -> None:
    candidates, documents = scan.candidates, scan.documents
    matches = ((_PHOTO_DOCUMENT.fullmatch(entry.filename), entry) for entry in documents)
    by_id = {found[1]: entry for found, entry in matches if found}
    folders = {entry.folder for entry in by_id.values()}
    albums = _albums(scan, documents if by_id else [])
    ids = [_id_of(candidate.entry.filename, by_id) for candidate in candidates]
    picture_folders = {c.entry.folder for c, id_ in zip(candidates, ids, strict=True) if id_}
    for candidate, photo_id in zip(candidates, ids, strict=True):
        folder = candidate.entry.folder
        if photo_id:
            _describe(candidate, by_id[photo_id], albums[photo_id])
        elif folder in picture_folders or _DOWNLOAD_FOLDER.search(folder):
            candidate.keep_private(_("Flickr's data for it is missing, so it is private."))
    for photo_id in sorted(by_id.keys() - set(ids)):
        scan.report(by_id[photo_id], Outcome.SKIPPED, _("Its picture is not among the files."))
    # The rest of the folder is the member's profile, contacts and mail. None of it is opened.
    scan.used.update(entry.place for entry in documents if entry.folder in folders)


def _id_of(filename: str, known: dict[str, Entry]) -> str:
    """Titles hold numbers too, even other photos' ids, so the usual places are tried first."""
    name = PurePosixPath(filename)
    if not known or name.suffix.lower() not in MEDIA_SUFFIXES | {".avi", ".3gp", ""}:
        return ""
    runs = re.findall(r"\d+", name.stem)
    return next((run for run in reversed(runs) if run in known and len(run) > 3), "")


def _albums(scan: Scan, documents: list[Entry]) -> dict[str, list[str]]:
    titles: dict[str, list[str]] = defaultdict(list)
    for entry in documents:
        if re.fullmatch(r"albums(_part\d+)?\.json", entry.filename):
            try:
                for album in list_in(read_document(entry), "albums"):
                    for photo in list_in(album, "photos"):
                        titles[text_in(photo)].append(_plain(text_in(album, "title")))
            except RefusedError as error:
                scan.report(entry, Outcome.FAILED, error)
            scan.used.add(entry.place)
    return titles


def _describe(candidate: Candidate, entry: Entry, albums: list[str]) -> None:
    try:
        document = read_document(entry)
    except RefusedError as error:
        candidate.hold_back(error)
        return
    metadata = _metadata(document)
    is_public = text_in(document, "privacy").lower() == "public"
    visibility = Visibility.PUBLIC.value if is_public else Visibility.PRIVATE.value
    keywords = [*metadata.keywords, *albums]
    candidate.tell(Layer.SERVICE, replace(metadata, keywords=keywords), visibility)
    # A licence is a fallback for the notice that the file itself may carry.
    candidate.tell(Layer.GUESS, Metadata(copyright=text_in(document, "license")))
    rotation = text_in(document, "rotation")
    candidate.turn = int(rotation) if rotation in ("90", "180", "270") else 0


def _metadata(document: dict[str, Any]) -> Metadata:
    tags = [text_in(tag, "tag") or text_in(tag) for tag in list_in(document, "tags")]
    albums = [text_in(album, "title") for album in list_in(document, "albums")]
    taken = text_in(document, "date_taken")
    return Metadata(
        title=_plain(text_in(document, "name")),
        description=_plain(text_in(document, "description")),
        # Where it knows no date, Flickr gives that of the upload.
        taken="" if taken == text_in(document, "date_imported") else first_time(taken),
        coordinates=position_in(next(iter(list_in(document, "geo")), document.get("geo")), 10**6),
        keywords=[*tags, *map(_plain, albums)],
    )


def _plain(text: str) -> str:
    """Flickr keeps descriptions as a little HTML."""
    text = _LINK.sub(lambda link: link[1] if link[2] in link[1] else f"{link[2]} ({link[1]})", text)
    text = _MARKUP.sub("", re.sub(r"<br ?/?>\n?", "\n", text))
    return re.sub(r"&#?\w+;", lambda entity: html.unescape(entity[0]), text)
