"""The files of an export, one after another."""

import io
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from itertools import chain
from pathlib import PurePosixPath

from django.core.files import File
from django.core.files.storage import default_storage
from django.utils.translation import gettext as _

from apps.accounts.models import Member
from apps.core.batches import batched
from apps.core.errors import RefusedError
from apps.curation.export.naming import Namer, with_media_suffix
from apps.curation.export.sidecars import sidecar_of
from apps.curation.models.selections import Ids
from apps.files.tables import write_table
from apps.photos import renditions
from apps.photos.models import Photo
from apps.photos.rules import Rules
from apps.photos.tags import key_of

MANIFEST = "manifest.csv"
PROBLEMS = "problems.txt"
COLUMNS = [
    "file", "tags", "title", "description", "visibility", "taken", "creator", "copyright",
    "rating", "keyword_paths", "filename", "owner", "rotation",
]  # fmt: skip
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

    def entries(self) -> Iterator[Entry]:
        return chain(chain.from_iterable(self.photo_entries()), self.closing_entries())

    def photo_entries(self) -> Iterator[list[Entry]]:
        """Yield each photo's files. Who may see what is asked again for each batch."""
        allowed = Photo.objects.visible_to(self.viewer) if self.viewer else Photo.objects.live()
        for batch in map(allowed.for_showing, batched(self.ids, PHOTOS_AT_ONCE)):
            photos = [batch[pk] for pk in sorted(batch)]
            levels = {level for photo in photos for path in photo.keyword_paths for level in path}
            rules = Rules(map(key_of, levels))
            for photo in photos:
                yield self._entries_of(photo, _paths(photo, rules))

    def closing_entries(self) -> Iterator[Entry]:
        yield _made(PurePosixPath(MANIFEST), b"".join([*write_table(COLUMNS, []), *self.lines]))
        if self.problems:
            yield _made(PurePosixPath(PROBLEMS), "\n".join([*self.problems, ""]).encode())

    def _entries_of(self, photo: Photo, paths: list[list[str]]) -> list[Entry]:
        tags = photo.tag_names
        is_original = self.viewer is None or photo.is_editable_by(self.viewer)
        try:
            file, filename = _original(photo) if is_original else _rendition(photo)
        except (OSError, RefusedError):
            self.problems.append(
                _("%(name)s (photo %(id)d) is left out: its stored file cannot be read.")
                % {"name": photo.filename, "id": photo.pk}
            )
            return []
        path = self._namer.path_for(
            f"photos/{photo.taken[:4] or 'undated'}", with_media_suffix(filename, photo.media_type)
        )
        row = [
            str(path), tags, photo.title, photo.description, photo.visibility, photo.taken,
            photo.creator, photo.copyright, photo.rating, ["|".join(each) for each in paths],
            filename, photo.owner.username, photo.turn if is_original else 0,
        ]  # fmt: skip
        _headings, line = write_table(COLUMNS, [row])
        self.lines.append(line)
        sidecar = sidecar_of(photo, tags, paths)
        names = [path.with_name(f"{path.name}.xmp")]
        if path.suffix.lower() not in _EMBEDDING_SUFFIXES:
            names.append(path.with_suffix(".xmp"))
        return [Entry(path, file, photo.taken_at), *(_made(name, sidecar) for name in names)]


def _paths(photo: Photo, rules: Rules) -> list[list[str]]:
    """Spell each level as its tag is spelt now. A bar would read back as two levels."""
    if not photo.keyword_paths:
        return []
    names = {key_of(name): name for name in photo.tag_names if "|" not in name}
    current = (
        dict.fromkeys(key_of(rules.current_name(level)) for level in path)
        for path in photo.keyword_paths
    )
    paths = dict.fromkeys(tuple(names[key] for key in keys if key in names) for keys in current)
    return [list(path) for path in paths if len(path) > 1]


def _original(photo: Photo) -> tuple[File, str]:
    return default_storage.open(renditions.original_path(photo.sha256)), photo.filename


def _rendition(photo: Photo) -> tuple[File, str]:
    stem = PurePosixPath(photo.filename).stem or "photo"
    if photo.has_playback:
        suffix = photo.playback_type.removeprefix("video/")
        return renditions.open_playback(photo.sha256), f"{stem}.{suffix}"
    return renditions.open_rendition(photo.sha256, renditions.Rendition.PREVIEW), f"{stem}.jpg"


def _made(path: PurePosixPath, data: bytes) -> Entry:
    return Entry(path, File(io.BytesIO(data)))
