"""The files of an export, one after another."""

import io
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from itertools import chain, zip_longest
from pathlib import PurePosixPath

from django.core.files import File
from django.utils.translation import gettext as _

from apps.accounts.models import Member
from apps.core.batches import batched
from apps.core.errors import RefusedError
from apps.curation.export.naming import Namer, with_media_suffix
from apps.curation.models.selections import Ids
from apps.files.places import LEVEL_MARK, LEVELS
from apps.files.tables import write_table
from apps.photos import playback, renditions
from apps.photos.fields import DETAILS, Reaches, reaches_of
from apps.photos.models import Photo
from apps.photos.tags import current_paths
from apps.photos.xmp import sidecar_of

MANIFEST = "manifest.csv"
PROBLEMS = "problems.txt"
# Spreadsheets rely on the order of these, so any other detail follows them.
_FIRST_COLUMNS = [
    "file", "tags", "title", "description", "visibility", "taken", "creator", "copyright",
    "rating", "keyword_paths", "filename", "owner", "rotation",
]  # fmt: skip
COLUMNS = list(dict.fromkeys([*_FIRST_COLUMNS, *DETAILS, *LEVELS, "near", "part_of"]))
# A rendition is handed on without these, and so is its sidecar.
CAMERA_DATA = ("camera", "lens", "exposure")
PHOTOS_AT_ONCE = 500
# Lightroom keeps the details of these inside the file, and those of all others in `stem.xmp`.
_EMBEDDING_SUFFIXES = {".jpg", ".jpeg", ".png", ".gif", ".webp", ".mp4", ".mov", ".webm"}


@dataclass(frozen=True)
class Entry:
    path: PurePosixPath
    file: File  # open; whoever takes the entry closes it
    taken: datetime | None = None


class Export:
    """Photos in the order in which they were added. With no `viewer`, all as originals."""

    def __init__(self, ids: Ids, viewer: Member | None) -> None:
        self.ids, self.viewer = sorted(ids.tolist()), viewer
        self.problems: list[str] = []
        self.lines: list[bytes] = []  # of the manifest: a fraction of the size of their cells
        self._namer = Namer()
        self._reaches: Reaches = {}

    def entries(self) -> Iterator[Entry]:
        return chain(chain.from_iterable(self.photo_entries()), self.closing_entries())

    def photo_entries(self) -> Iterator[list[Entry]]:
        """Yield each photo's files. Who may see what is asked again for each batch."""
        allowed = Photo.objects.visible_to(self.viewer) if self.viewer else Photo.objects.live()
        for batch in map(allowed.for_showing, batched(self.ids, PHOTOS_AT_ONCE)):
            photos = [batch[pk] for pk in sorted(batch)]
            self._reaches = reaches_of(self.viewer) if self.viewer else {}
            yield from map(self._entries_of, photos)

    def closing_entries(self) -> Iterator[Entry]:
        yield _made(PurePosixPath(MANIFEST), b"".join([*write_table(COLUMNS, []), *self.lines]))
        if self.problems:
            yield _made(PurePosixPath(PROBLEMS), "\n".join([*self.problems, ""]).encode())

    def _entries_of(self, photo: Photo) -> list[Entry]:
        tags, details = photo.tag_names, photo.details_within(self._reaches)
        # A bar in a level would read back as two levels.
        paths = current_paths(photo.keyword_paths, [name for name in tags if "|" not in name])
        is_original = self.viewer is None or photo.is_editable_by(self.viewer)
        if not is_original:
            details |= dict.fromkeys(CAMERA_DATA, "")
        row = {name: DETAILS[name].as_typed(value) for name, value in details.items()} | {
            **dict(zip_longest(LEVELS, details["place"].split(LEVEL_MARK))),
            "near": DETAILS["coordinates"].in_words(details["coordinates"]),
            "tags": tags, "visibility": photo.visibility, "owner": photo.owner.username,
            "keyword_paths": ["|".join(each) for each in paths],
            "rotation": photo.turn if is_original else 0, "part_of": "",
        }  # fmt: skip
        entries: list[Entry] = []
        for file, filename, media_type in self._opened(photo, is_original):
            name = with_media_suffix(filename, media_type)
            if entries:
                path = self._namer.path_beside(entries[0].path, name)
            else:
                path = self._namer.path_for(f"photos/{photo.taken[:4] or 'undated'}", name)
            cells = row | {"file": str(path), "filename": filename}
            _headings, line = write_table(COLUMNS, [[cells[name] for name in COLUMNS]])
            self.lines.append(line)
            entries.append(Entry(path, file, photo.taken_at))
            row |= {"part_of": str(entries[0].path), "rotation": 0}
        sidecar = sidecar_of(details, tags, paths, photo.visibility)
        names = dict.fromkeys(name for entry in entries for name in _sidecars_of(entry.path))
        return [*entries, *(_made(name, sidecar) for name in names)]

    def _opened(self, photo: Photo, is_original: bool) -> Iterator[tuple[File, str, str]]:
        """Yield each file that can be read, with its name and media type."""
        for file in photo.shot_files if is_original else photo.shot_files[:1]:
            try:
                opened = (file.open(), file.filename) if is_original else _rendition(photo)
            except (OSError, RefusedError):
                message = _("%(name)s (photo %(id)d) is left out: its file cannot be read.")
                self.problems.append(message % {"name": file.filename, "id": photo.pk})
            else:
                yield *opened, file.media_type


def _sidecars_of(path: PurePosixPath) -> Iterator[PurePosixPath]:
    yield path.with_name(f"{path.name}.xmp")
    if path.suffix.lower() not in _EMBEDDING_SUFFIXES:
        yield path.with_suffix(".xmp")


def _rendition(photo: Photo) -> tuple[File, str]:
    stem = PurePosixPath(photo.filename).stem or "photo"
    if photo.is_video and (opened := playback.open_playback(photo.main_file)):
        return opened[0], f"{stem}.{opened[1]}"
    return renditions.open_rendition(photo, renditions.Rendition.PREVIEW), f"{stem}.jpg"


def _made(path: PurePosixPath, data: bytes) -> Entry:
    return Entry(path, File(io.BytesIO(data)))
