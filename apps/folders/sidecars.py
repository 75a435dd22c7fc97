"""Writing the edits made on the site into XMP sidecars. A picture is never opened for writing."""

import os
import stat
from collections.abc import Generator
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from django.db.models import Q
from django.utils.translation import gettext as _

from apps.core.batches import batched
from apps.core.errors import RefusedError
from apps.files.formats import MEDIA_SUFFIXES, RAW_TYPE
from apps.files.headers import marks_of
from apps.files.limits import check_bytes
from apps.files.metadata import Metadata
from apps.files.sidecars import SUFFIX
from apps.files.storage import flush_folder
from apps.files.xmp import MAX_XMP_BYTES, read_sidecar
from apps.files.xmp_editing import edited
from apps.folders.listing import UNFINISHED_SUFFIX, File, Listing, is_available
from apps.folders.merging import changed_values, layer_of
from apps.imports.metadata import Layer, SourceMetadata
from apps.photos import writing, xmp
from apps.photos.access import Visibility
from apps.photos.changes import current_revision, last_change
from apps.photos.details import details_of
from apps.photos.fields import DETAILS
from apps.photos.models import Event, LinkedFile, LinkedFolder, Photo, PhotoFile
from apps.photos.tags import current_paths, keys_of
from apps.photos.writing import Cause, changing_photos

WRITTEN = [name for name, detail in DETAILS.items() if detail.xmp and name != "folder"]
AT_ONCE = 200
KEYWORDS = ("dc:subject", "lr:hierarchicalSubject", "digiKam:TagsList")


def folders_behind() -> list[LinkedFolder]:
    folders = list(LinkedFolder.objects.filter(unlinked=None, writes_sidecars=True))
    last = last_change(*WRITTEN, "tags", "keyword_paths", "visibility") if folders else 0
    return [folder for folder in folders if folder.written_revision < last]


def write_edits(folder: LinkedFolder, *, again: bool = False) -> Generator[LinkedFile, None, None]:
    """Yield each file as it is dealt with. `again` adds those that could not be written before.

    Call it inside `working_on_folders`.
    """
    revision, writer = current_revision(), _Writer(folder)
    events = Event.objects.filter(pk__gt=folder.written_revision, pk__lte=revision)
    edits = events.exclude(cause=Event.Cause.SCAN).order_by("pk").values_list("pk", "photo")
    links = folder.files.filter(file__photo__trashed=None, file__isnull=False)
    links = links.exclude(file__role=PhotoFile.Role.MOTION).select_related("file").order_by("path")
    while some := list(edits.filter(pk__gt=folder.written_revision)[:AT_ONCE]):
        written = list(map(writer.write, links.filter(file__photo__in=dict(some).values())))
        folder.written_revision = some[-1][0]
        folder.save(update_fields=["written_revision"])
        yield from written
    folder.written_revision = revision
    folder.save(update_fields=["written_revision"])
    failed = links.filter(~Q(sidecar_problem="")).values_list("pk", flat=True) if again else []
    for ids in batched(list(failed), AT_ONCE):
        yield from map(writer.write, links.filter(pk__in=ids))


class _Writer:
    def __init__(self, folder: LinkedFolder) -> None:
        self.folder, self.listing = folder, Listing(folder)
        self._files_in = lru_cache(maxsize=4)(self._list)

    def write(self, link: LinkedFile) -> LinkedFile:
        try:
            self._write(link)
            link.sidecar_problem = ""
        except RefusedError as error:
            link.sidecar_problem = str(error)
        except OSError as error:
            is_there = is_available(self.folder.path)
            link.sidecar_problem = error.strerror or "" if is_there else _("The folder is absent.")
        LinkedFile.objects.filter(pk=link.pk).update(sidecar_problem=link.sidecar_problem)
        return link

    def _list(self, directory: str) -> dict[str, list[File]]:
        """Return a directory's files by their path without its suffix, in lower case."""
        by_stem: dict[str, list[File]] = {}
        for file in self.listing.files_in(directory):
            by_stem.setdefault(_stem_of(file.path), []).append(file)
        return by_stem

    def _write(self, link: LinkedFile) -> None:
        assert link.file is not None
        if marks_of(str(link.on_disk())).ending != link.ending:
            # Another picture may have taken its name, and the sidecar would be that one's.
            raise RefusedError(_("The file has changed. They will be after the next scan."))
        own, targets = self._sidecars_of(link, link.file)
        present = {path: _content_of(Path(self.listing.full_path(path))) for path in own + targets}
        # A program may have changed a sidecar since the last scan, and that must not be lost.
        said = self._take_in(link, present, is_merged=True)
        photo = Photo.objects.filter(pk=link.file.photo_id).first()
        for path in targets if photo else ():
            assert photo is not None
            content = _with_edits(present[path], photo, said, self.folder)
            if content != present[path]:
                _replace(Path(self.listing.full_path(path)), content or b"", link.full_path)
                present[path] = content
        self._take_in(link, present, is_merged=False)

    def _sidecars_of(self, link: LinkedFile, file: PhotoFile) -> tuple[list[str], list[str]]:
        """Return the sidecars that speak of a file, and those to write, which may be new.

        `a.xmp` speaks of every picture named `a`, so it is written only if they are one photo.
        """
        path = link.relative_path
        namesakes = self._files_in(path.rpartition("/")[0]).get(_stem_of(path), [])
        own = next((each.sidecars for each in namesakes if each.path == path), [])
        pictures = {f.key for f in namesakes if Path(f.path).suffix.lower() in MEDIA_SUFFIXES}
        ours = self.folder.files.filter(key__in=pictures, file__photo=file.photo_id)
        is_alone = len(pictures) < 2 or ours.count() == len(pictures)
        targets = [each for each in own if is_alone or layer_of(each, path) == Layer.SIDECAR]
        # Lightroom reads only `a.xmp`, and only beside a RAW. digiKam and darktable read this.
        is_for_lightroom = is_alone and file.media_type == RAW_TYPE
        new = (path.removesuffix(Path(path).suffix) if is_for_lightroom else path) + SUFFIX
        return own, targets or [new]

    def _take_in(
        self, link: LinkedFile, sidecars: dict[str, bytes | None], *, is_merged: bool
    ) -> SourceMetadata:
        """Remember what the sidecars say, and pass any news on to the photo if `is_merged`."""
        before = SourceMetadata.from_json(link.metadata)
        layers = {
            layer_of(path, link.relative_path): read_sidecar(content)
            for path, content in sidecars.items()
            if content is not None
        }
        now = replace(before, layers=before.layers | layers)
        if (metadata := now.to_json()) != link.metadata:
            link.metadata = metadata
            with changing_photos():
                photo = Photo.objects.filter(files=link.file).first()
                if photo and is_merged:
                    values = changed_values(photo, before, now)
                    writing.write_one(Cause(Event.Cause.SCAN, photo.owner), photo.pk, **values)
                if photo:
                    link.save(update_fields=["metadata"])
        return now


def _with_edits(
    sidecar: bytes | None, photo: Photo, said: SourceMetadata, folder: LinkedFolder
) -> bytes | None:
    """Only edits that differ from the files are written, so an untouched photo gets no sidecar."""
    changed = _edited_fields(photo)
    own = Metadata() if sidecar is None else read_sidecar(sidecar)
    theirs, in_sidecar = said.details(), details_of(Metadata(), own)
    details = {}
    for name in WRITTEN:
        stated = in_sidecar.fields[name] or theirs.fields[name]
        if name in changed and getattr(photo, name) != stated:
            details[name] = getattr(photo, name)
    tags = photo.tag_names
    paths = current_paths(photo.keyword_paths, [name for name in tags if "|" not in name])
    properties = xmp.properties_of(details, tags, paths, photo.visibility)
    keywords = in_sidecar if in_sidecar.tags else theirs
    same_paths = sorted(paths) == sorted(current_paths(keywords.paths, tags))
    is_same = keys_of(tags) == keys_of(keywords.tags) and same_paths
    if is_same or changed.isdisjoint(["tags", "keyword_paths"]):
        properties = {name: xml for name, xml in properties.items() if name not in KEYWORDS}
    elif in_sidecar.note:
        raise RefusedError(_("Its sidecar has more or longer keywords than the site keeps."))
    is_private = photo.visibility == Visibility.PRIVATE
    if is_private == own.is_private or (is_private and folder.visibility == photo.visibility):
        del properties["tagsite:Private"]
    packet = xmp.packet_of(properties)
    if sidecar is None:
        return packet if any(properties.values()) else None
    return edited(sidecar, properties, packet) if properties else sidecar


def _edited_fields(photo: Photo) -> set[str]:
    """A value that only scans have set may differ from one file's because its files disagree."""
    fields, scanned = set[str](), dict[str, object]()
    events = Event.objects.filter(photo=photo.pk).order_by("pk")
    for cause, changes in events.values_list("cause", "changes"):
        if cause == Event.Cause.SCAN:
            scanned |= {name: new for name, (_old, new) in changes.items()}
        else:
            fields.update(changes)
    # An old edit has left the history, but its value shows it.
    now = {name: getattr(photo, name) for name in WRITTEN} | {"tags": photo.tag_names}
    return fields | {name for name in now if (now[name] or None) != (scanned.get(name) or None)}


def _stem_of(path: str) -> str:
    return path.removesuffix(Path(path).suffix).casefold()


def _content_of(path: Path) -> bytes | None:
    if path.is_symlink():
        raise RefusedError(_("Its sidecar is a symbolic link."))
    try:
        check_bytes(path.stat().st_size, MAX_XMP_BYTES)
        return path.read_bytes()
    except FileNotFoundError:
        return None


def _replace(path: Path, content: bytes, picture: Path) -> None:
    """Write aside and rename, so that the sidecar is at all times the old one or the new one."""
    model = (path if path.exists() else picture).stat()
    if path.exists() and not model.st_mode & stat.S_IWUSR:
        raise RefusedError(_("Its sidecar is read-only."))
    aside = path.with_name(UNFINISHED_SUFFIX)
    aside.unlink(missing_ok=True)
    try:
        with aside.open("xb") as file:
            file.write(content)
            file.flush()
            # Whoever could read the picture, or edit the old sidecar, can do so with this one.
            with suppress(OSError):  # Not every disk has permissions and owners.
                os.fchmod(file.fileno(), model.st_mode & 0o666 | stat.S_IWUSR)
                os.fchown(file.fileno(), model.st_uid if os.geteuid() == 0 else -1, model.st_gid)
            os.fsync(file.fileno())
        aside.replace(path)
    finally:
        aside.unlink(missing_ok=True)
    flush_folder(path.parent)
