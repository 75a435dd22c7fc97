"""Turning the files that a scan has read into photos, and into changes of photos."""

import os
from collections import Counter, defaultdict
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from pathlib import Path

import numpy as np
from django.db.models import F
from django.utils.translation import gettext as _

from apps.core.batches import insert_all, update_all
from apps.core.text import clean_line
from apps.files import shots
from apps.files.formats import NotAPictureError
from apps.files.headers import look_of
from apps.files.local import hash_file
from apps.files.media import Media
from apps.files.metadata import Metadata
from apps.files.names import readable
from apps.folders.listing import Listing
from apps.folders.merging import changed_values, layer_of, visibility_of
from apps.folders.moves import Moves
from apps.folders.reading import Found
from apps.imports.metadata import Layer, SourceMetadata
from apps.imports.models import Outcome
from apps.imports.options import Options
from apps.photos import writing
from apps.photos.access import Visibility, narrower
from apps.photos.fields import DETAILS
from apps.photos.models import Event, LinkedFile, Photo, PhotoFile
from apps.photos.selectors import integer_columns
from apps.photos.writing import Cause, Values, changing_photos

Role = PhotoFile.Role
SCANNED_COLUMNS = [
    "stamp", "own_stamp", "signature", "ending", "look", "inode", "metadata", "file",
    "is_missing", "needs_reading", "is_skipped", "problem",
]  # fmt: skip


@dataclass(slots=True)
class Arrival:
    """A file that belongs to no photo yet."""

    found: Found
    media: Media
    file: PhotoFile
    metadata: SourceMetadata
    link: LinkedFile


class ScanWriter:
    def __init__(self, listing: Listing, moves: Moves) -> None:
        self.listing, self.folder, self.moves = listing, listing.folder, moves
        self.cause = Cause(Event.Cause.SCAN, self.folder.owner)
        self.counts: Counter[str] = Counter()
        self._photos: dict[int, Photo] = {}
        self._wanted: dict[int, Values] = defaultdict(dict)

    def write(self, batch: list[Found]) -> None:
        # Had the disk been unmounted meanwhile, every file would seem damaged.
        self.listing.check_available()
        links = self.folder.files.filter(key__in=[found.file.key for found in batch])
        known = set(links.values_list("key", flat=True))
        new = [found for found in batch if found.file.key not in known]
        twins = self._stored_twins([found for found in new if not self._is_rewritten(found)])
        with changing_photos():
            # A page can make the folder private while it is being scanned.
            self.folder.refresh_from_db(fields=["visibility"])
            self.options = Options(visibility=self.folder.visibility)
            by_key = {link.key: link for link in links.select_related("file")}
            self._fetch([link.file.photo_id for link in by_key.values() if link.file])
            rows, arrivals = [], list[Arrival]()
            for found in batch:
                key, path = found.file.key, os.fsencode(found.file.path)
                link = by_key.get(key) or LinkedFile(folder_id=self.folder.pk, path=path, key=key)
                rows.append(link)
                arrivals += filter(None, [self._settle(found, link)])
            self._add([each for each in arrivals if not self._add_as_copy(each, twins)], arrivals)
            update_all([row for row in rows if row.pk], SCANNED_COLUMNS)
            insert_all([row for row in rows if not row.pk])
            self._write_changes()

    def _is_rewritten(self, found: Found) -> bool:
        media = found.header.media
        if media is None or not self.moves.unseen:
            return False
        marks = found.header.marks.ending, look_of(media)
        return self.moves.take_rewritten(found.file, *marks, is_dated=bool(media.metadata.taken))

    def _settle(self, found: Found, link: LinkedFile) -> Arrival | None:
        """Bring a file's row up to date, and its photo if it has one."""
        file, header, media = found.file, found.header, found.header.media
        is_replaced = media and link.look != look_of(media) and link.ending != header.marks.ending
        was_deleted = link.was_deleted and not is_replaced
        link.stamp, link.inode, link.is_missing = file.stamp, file.inode, False
        if media:
            link.own_stamp, link.look = file.own_stamp, look_of(media)
            link.signature, link.ending = header.marks
        if was_deleted:
            return None
        metadata = self._metadata_of(found)
        outcome, link.problem = self._verdict_on(found)
        link.is_skipped = outcome == Outcome.SKIPPED and link.file is None
        if link.problem and not link.is_skipped:
            link.stamp = 0  # The cause may pass, so each scan tries again.
        link.needs_reading |= media is not None
        if link.file is not None:
            if is_replaced and not (media and link.file.taken == media.metadata.taken != ""):
                # The owner chose who sees the old picture, and this may be quite another.
                photo = self._photos[link.file.photo_id]
                self._change(photo, {"visibility": narrower(photo.visibility, metadata.given)})
            self._update(found, link, link.file, metadata)
        elif outcome or media is None:
            link.own_stamp, link.needs_reading = 0, False
        else:
            link.metadata = metadata.to_json()
            described = PhotoFile.described(found.candidate.entry.filename, media)
            new = PhotoFile(byte_size=file.size, is_linked=True, **described)
            return Arrival(found, media, new, metadata, link)
        return None

    def _metadata_of(self, found: Found) -> SourceMetadata:
        candidate, header = found.candidate, found.header
        layers = {Layer.FILE.value: header.media.metadata} if header.media else {}
        for path, sidecar in zip(found.file.sidecars, header.sidecars, strict=False):
            if isinstance(sidecar, Metadata):
                layers[layer_of(path, found.file.path)] = sidecar
            else:
                candidate.hold_back(f"{clean_line(readable(Path(path).name))}: {sidecar}")
        metadata = candidate.metadata(self.options)
        if candidate.verdict:  # Its export's data came late, and says that it was in the bin.
            metadata = replace(metadata, given=Visibility.PRIVATE.value)
        return replace(metadata, layers=metadata.layers | layers)

    def _verdict_on(self, found: Found) -> tuple[str, str]:
        """Return the outcome that keeps a file from being a photo, if any, and what is amiss."""
        candidate, refusal = found.candidate, found.header.refusal
        if isinstance(refusal, NotAPictureError) and not candidate.is_named_as_photo:
            return Outcome.SKIPPED, _("It is not a picture or video of a kind that the site reads.")
        if candidate.verdict or refusal:
            return candidate.verdict or (Outcome.FAILED, str(refusal))
        if candidate.unread and not self.options.is_private:
            return Outcome.FAILED, candidate.why_held_back
        return "", candidate.unread

    def _update(self, found: Found, link: LinkedFile, file: PhotoFile, now: SourceMetadata) -> None:
        before = SourceMetadata.from_json(link.metadata)
        # A sidecar that is gone, or cannot be read just now, takes nothing with it.
        now = replace(now, layers=before.layers | now.layers)
        link.metadata = now.to_json()
        if found.candidate.verdict and found.candidate.verdict[0] == Outcome.SKIPPED:
            link.stamp, link.problem = found.file.stamp, ""
        name = found.candidate.entry.filename
        columns = PhotoFile.described(name, found.header.media) if found.header.media else {}
        columns |= {"filename": clean_line(name)[-255:], "stem": shots.stem_of(name)}
        columns["byte_size"] = found.file.size
        if link.needs_reading:
            columns.pop("playback", None)  # Its copy holds unless the bytes turn out to differ.
        if any(getattr(file, column) != value for column, value in columns.items()):
            PhotoFile.objects.filter(pk=file.pk).update(**columns)
        photo = self._photos[file.photo_id]
        self._change(photo, changed_values(photo, before, now))
        if file.role == Role.MAIN:
            self._change(photo, {"filename": columns["filename"], "folder": _folder_of(found)})
        elif file.role == Role.COPY:
            self._change(photo, {"folder": _folder_of(found)})

    def _add(self, arrivals: list[Arrival], everything: list[Arrival]) -> None:
        """Make a photo of each new shot, and add the other files to the shots that are there."""
        by_directory = defaultdict(list)
        for path, file in self._neighbours(arrivals):
            by_directory[path.rpartition("/")[0]].append(file)
        for arrival in arrivals:
            by_directory[arrival.found.file.directory].append(arrival.file)
        arrival_of = {id(arrival.file): arrival for arrival in arrivals}
        new = []
        for shot in (shot for files in by_directory.values() for shot in shots.group(files)):
            own = {role: arrival_of[id(f)] for role, f in shot.items() if id(f) in arrival_of}
            old = next((file for file in shot.values() if file.pk), None)
            if own and old and self._has_room(old, own):
                self._join(old, own)
            elif shots.MAIN in own:
                new.append(own)
            else:
                new += [{shots.MAIN: arrival} for arrival in own.values()]
        photos = [self._photo_of(list(own.values())) for own in new]
        writing.create(self.cause, photos)
        for photo, own in zip(photos, new, strict=True):
            for role, arrival in own.items():
                arrival.file.photo_id, arrival.file.role = photo.pk, role
        insert_all([arrival.file for arrival in everything])
        for arrival in everything:
            arrival.link.file_id = arrival.file.pk
        self.counts["added"] += len(photos)

    def _photo_of(self, shot: list[Arrival]) -> Photo:
        main, media = shot[0], shot[0].media
        details = reduce(SourceMetadata.beside, (each.metadata for each in shot)).details()
        photo = Photo(
            owner_id=self.folder.owner_id,
            visibility=narrower(*(visibility_of(each.metadata) for each in shot)),
            keyword_paths=details.paths,
            note=" ".join(filter(None, [media.note, details.note])),
            **details.fields | _main_values(main),
        )
        photo.tag_names = details.tags
        return photo

    def _neighbours(self, arrivals: list[Arrival]) -> list[tuple[str, PhotoFile]]:
        """Return, with their paths, the files of photos that may be of one shot with these."""
        own = {each.link.key for each in arrivals}
        keys = {file.key for each in arrivals for file in each.found.namesakes} - own
        ids = {each.file.content_id for each in arrivals} - {""}
        links = self.folder.files.select_related("file").filter(
            file__stays_apart=False, file__photo__trashed=None, is_missing=False
        )
        found = links.filter(key__in=keys).in_bulk()
        found |= links.filter(file__content_id__gt="", file__content_id__in=ids).in_bulk()
        pairs = ((link.relative_path, link.file) for link in found.values())
        return [(path, file) for path, file in pairs if file and file.role != Role.COPY]

    def _has_room(self, old: PhotoFile, own: dict[str, Arrival]) -> bool:
        taken = set(PhotoFile.objects.filter(photo=old.photo_id).values_list("role", flat=True))
        if shots.MAIN in own:  # The picture takes the place of a RAW or a clip that stood alone.
            return taken == {Role.MAIN}
        return old.role == Role.MAIN and taken.isdisjoint(own)

    def _join(self, old: PhotoFile, own: dict[str, Arrival]) -> None:
        self._fetch([old.photo_id])
        photo = self._photos[old.photo_id]
        if shots.MAIN in own:
            PhotoFile.objects.filter(pk=old.pk).update(role=shots.role_of(old))
            self._change(photo, _main_values(own[shots.MAIN]))
        for role, arrival in own.items():
            arrival.file.photo_id, arrival.file.role = photo.pk, role
            self._change(photo, changed_values(photo, SourceMetadata(), arrival.metadata))

    def _stored_twins(self, new: list[Found]) -> dict[int, PhotoFile]:
        """Return, by key, the files that the owner has uploaded or imported as well."""
        live_first = F("photo__trashed").asc(nulls_first=True)
        twins, sizes = {}, [found.file.size for found in new]
        stored = PhotoFile.objects.filter(photo__owner=self.folder.owner, is_linked=False)
        for at in np.flatnonzero(np.isin(sizes, self._stored_sizes)):
            with suppress(OSError):  # Reading it later reports the cause.
                sha256 = hash_file(Path(self.listing.full_path(new[at].file.path)))
                if twin := stored.filter(sha256=sha256).order_by(live_first).first():
                    twins[new[at].file.key] = twin
        return twins

    @cached_property
    def _stored_sizes(self) -> np.ndarray:
        stored = PhotoFile.objects.filter(photo__owner=self.folder.owner, is_linked=False)
        return np.unique(integer_columns(stored, "byte_size"))

    def _add_as_copy(self, arrival: Arrival, twins: dict[int, PhotoFile]) -> bool:
        if twin := twins.get(arrival.link.key):
            self._fetch([twin.photo_id])
        if not (twin and (photo := self._photos.get(twin.photo_id))):
            return False
        if photo.trashed:
            # People delete the stored copies before they link the folder. These must outlive them.
            if photo.visibility == Visibility.PRIVATE:
                arrival.metadata = replace(arrival.metadata, given=photo.visibility)
            return False
        file, now = arrival.file, arrival.metadata
        file.photo_id, file.role, file.sha256 = photo.pk, Role.COPY, twin.sha256
        file.playback, arrival.link.needs_reading = "", False
        # The photo has had the keywords in these bytes, and may have lost some on purpose.
        before = SourceMetadata({Layer.FILE: now.layers[Layer.FILE]})
        values = changed_values(photo, before, now)
        self._change(photo, values | {"folder": _folder_of(arrival.found)})
        return True

    def _fetch(self, ids: list[int]) -> None:
        self._photos |= Photo.objects.for_showing([pk for pk in ids if pk not in self._photos])

    def _change(self, photo: Photo, values: Values) -> None:
        """Two files of one photo may both have changed, so the second sees what the first did."""
        self._wanted[photo.pk] |= values
        for name, value in values.items():
            setattr(photo, "tag_names" if name == "tags" else name, value)

    def _write_changes(self) -> None:
        fields = {name for values in self._wanted.values() for name in values}
        before = writing.read(Photo.objects.filter(pk__in=self._wanted), fields)
        events = writing.write(self.cause, before, self._wanted).values()
        edited = {*DETAILS, "tags", "visibility"} - {"folder"}
        self.counts["updated"] += sum(not edited.isdisjoint(each.changes) for each in events)
        self._photos.clear()
        self._wanted.clear()


def _main_values(main: Arrival) -> Values:
    return {
        "filename": main.file.filename,
        "folder": _folder_of(main.found),
        "media_type": main.media.media_type,
        "width": main.media.size[0],
        "height": main.media.size[1],
        "duration": main.media.duration,
    }


def _folder_of(found: Found) -> str:
    return DETAILS["folder"].fit(found.candidate.entry.name.rpartition("/")[0])
