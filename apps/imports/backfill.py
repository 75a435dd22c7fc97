"""Giving the photos of an earlier release the details that it did not read.

Only what is empty, and what nobody has ever changed, is filled in.
"""

from collections import defaultdict
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from django.db.models import QuerySet

from apps.core.errors import RefusedError
from apps.files import isolation
from apps.files.dates import date_in_name, start_of
from apps.files.local import on_disk
from apps.files.media import read_header
from apps.files.metadata import LATER_FIELDS, Metadata
from apps.files.video_tags import from_windows
from apps.imports.metadata import Layer, SourceMetadata
from apps.imports.models import KnownFile, Line
from apps.photos import writing
from apps.photos.access import Visibility
from apps.photos.details import details_of, in_name
from apps.photos.models import Event, Photo
from apps.photos.tags import MAX_TAGS_PER_PHOTO, distinct, keys_of, tag_key
from apps.photos.writing import Cause, Values, changing_photos

PHOTOS_AT_ONCE = 50
FILLED = [*LATER_FIELDS, "folder"]


class Found(NamedTuple):
    file: Metadata = Metadata()
    windows: Metadata = Metadata()  # the part of a video's tags and rating that is news


def waiting() -> QuerySet[Photo]:
    return Photo.objects.filter(lacks_details=True)


def fill_some() -> int:
    """Fill in a few photos, the newest first, and return how many."""
    batch = waiting().order_by("-pk").prefetch_related("files")[:PHOTOS_AT_ONCE]
    found = {photo.pk: _read(photo) for photo in batch}
    with changing_photos():
        photos = waiting().filter(pk__in=found).select_related("owner")
        before = writing.read(photos, [*FILLED, "taken", "rating", "tags"])
        events, sources = _by_photo(Event, found), _by_photo(KnownFile, found)
        lines = Line.objects.filter(photo__in=found, record__options__dry_run=False)
        # Where a file was imported twice, its first name holds.
        names = dict(lines.order_by("-id").values_list("key", "name"))
        for photo in photos:
            pk, own = photo.pk, sources[photo.pk]
            paths = [names.get(source.key, "").rpartition("/") for source in own]
            folder = next((path[0] for path in paths if path[0]), "")
            if any(Layer.EXPORT in source.metadata["layers"] for source in own):
                folder = ""  # The folders of an export are the site's own.
            wanted = _news(photo, before[pk], found[pk], folder, events[pk], own)
            writing.write(Cause(Event.Cause.UPGRADE, photo.owner), before, {pk: wanted})
            for source, (parent, _slash, filename) in zip(own, paths, strict=True):
                _remember(source, found[pk], in_name(filename, parent), wanted)
        Photo.objects.filter(pk__in=found).update(lacks_details=False)
    return len(found)


def _read(photo: Photo) -> Found:
    # A file that is gone or damaged is for `verify` to report. The others must not wait for it.
    with (
        suppress(FileNotFoundError, RefusedError),
        photo.main_file.open() as file,
        on_disk(file) as path,
    ):
        metadata = isolation.run(read_header, path.absolute()).metadata
        details_of(metadata)  # It may load the gazetteer, which writers must not wait for.
        return Found(metadata, from_windows(path) if photo.is_video else Metadata())
    return Found()


def _by_photo(model: type[Event | KnownFile], photos: dict[int, Found]) -> dict[int, list]:
    rows: dict[int, list] = defaultdict(list)
    for row in model.objects.filter(photo__in=photos).order_by("pk"):
        rows[row.photo_id or 0].append(row)
    return rows


def _news(
    photo: Photo,
    stored: Values,
    found: Found,
    folder: str,
    events: list[Event],
    sources: list[KnownFile],
) -> Values:
    fields = details_of(found.file, folder=folder).fields
    news = {name: fields[name] for name in FILLED if not stored[name]}
    if stored["taken"] and fields["taken"]:
        # Earlier releases stored 1923 as its first second.
        if stored["taken"] == start_of(fields["taken"]).isoformat():
            news["taken"] = fields["taken"]
    elif not any([stored["taken"], fields["taken"], *map(_date_from, sources)]):
        news["taken"] = date_in_name(photo.filename)
    # Visitors see tags and ratings, and an upgrade must not show them more than before.
    if photo.visibility != Visibility.PUBLIC:
        news["rating"] = stored["rating"] or found.windows.rating
        once_had = keys_of(t for e in events for side in e.changes.get("tags", ()) for t in side)
        tags = [tag for tag in details_of(found.windows).tags if tag_key(tag) not in once_had]
        if tags:
            news["tags"] = distinct([*stored["tags"], *tags])[:MAX_TAGS_PER_PHOTO]
    edited = {name for e in events if not e.is_addition for name in e.changes} - {"tags"}
    return {name: value for name, value in news.items() if name not in edited}


def _date_from(source: KnownFile) -> str:
    return source.remembered.details().fields["taken"]


def _remember(source: KnownFile, found: Found, name: Metadata, filled: Values) -> None:
    """Note that the file has said this, so that importing it again undoes no later edit."""
    layers = source.remembered.layers
    said = layers.get(Layer.FILE, Metadata())
    news = [*LATER_FIELDS, *filled.keys() & {"taken", "rating"}]
    said = replace(said, **{n: getattr(found.file, n) or getattr(said, n) for n in news})
    if "tags" in filled:
        said = Metadata.merged(said, found.windows)
    now = SourceMetadata({Layer.NAME.value: name} | layers | {Layer.FILE.value: said})
    source.metadata["layers"] = now.to_json()["layers"]
    source.save(update_fields=["metadata"])
