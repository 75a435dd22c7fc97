"""The slow part of importing a file, in three steps. Threads run `fetch` and `decode`."""

import io
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
from django.core.files.storage import default_storage
from django.utils.translation import gettext as _
from PIL import Image

from apps.core.errors import RefusedError
from apps.files import isolation
from apps.files.entries import unreadable
from apps.files.formats import HEAD_BYTES, NotAPictureError, kind_of
from apps.files.local import hash_file
from apps.files.media import Media, read_media
from apps.files.metadata import Metadata
from apps.files.xmp import MAX_XMP_BYTES, read_sidecar
from apps.imports.candidates import READER_VERSION, Candidate, digest
from apps.imports.metadata import Layer, SourceMetadata
from apps.imports.models import Import, KnownFile
from apps.imports.options import Options
from apps.photos import linked_twins, renditions
from apps.photos.models import Photo, PhotoFile
from apps.photos.services import adding

# How far the grey levels of two thumbnails may differ if one is the other, compressed again.
RESAVED_MEAN_DIFFERENCE, RESAVED_LARGEST_DIFFERENCE = 2, 16


@dataclass
class Reading:
    candidate: Candidate
    held: ExitStack = field(default_factory=ExitStack)  # keeps a file from a zip on the disk
    refusal: RefusedError | None = None
    path: Path = Path()
    sha256: str = ""
    layers: dict[str, Metadata] = field(default_factory=dict)
    look: str = ""
    turn: int = 0
    # What stood at this place before, if that was other bytes, and whether it is the same picture.
    earlier: KnownFile | None = None
    is_resaved: bool = False
    needs_files: bool = True
    original: adding.Original | None = None

    @contextmanager
    def noting_refusal(self) -> Iterator[None]:
        """What goes wrong with this one file must not stop the others."""
        try:
            yield
        except RefusedError as error:
            self.refusal = error
        except FileNotFoundError as error:
            if self.path.exists():
                raise
            self.refusal = RefusedError(unreadable(error))


def fetch(reading: Reading, options: Options) -> None:
    """Hash the file and read its sidecars."""
    candidate = reading.candidate
    entry = candidate.entry
    with entry.open() as file:
        is_media = kind_of(file.read(HEAD_BYTES)) is not None
    if not is_media and not candidate.is_named_as_photo:
        raise NotAPictureError(_("It is not a picture or video of a kind that the site reads."))
    adding.check_size(entry.size)
    _read_sidecars(reading)
    if candidate.unread and not options.is_private:
        raise RefusedError(candidate.why_held_back)
    reading.path = reading.held.enter_context(entry.on_disk())
    try:
        reading.sha256 = hash_file(reading.path)
    except OSError as error:
        raise RefusedError(unreadable(error)) from error


def _read_sidecars(reading: Reading) -> None:
    found = []
    for entry in reading.candidate.sidecars:
        try:
            found.append(read_sidecar(entry.read(MAX_XMP_BYTES)))
        except RefusedError as error:
            reading.candidate.hold_back(f"{entry.filename}: {error}")
    if found:
        is_private = any(each.is_private for each in found)
        reading.layers[Layer.SIDECAR] = replace(found[0], is_private=is_private)


def never_seen(readings: list[Reading], record: Import) -> set[str]:
    """Return the keys of the files that are plainly new. Asking for many at once saves queries."""
    hashes = Counter(reading.sha256 for reading in readings)
    keys = [reading.candidate.key for reading in readings]
    sources = KnownFile.objects.filter(owner=record.owner)
    seen = {
        *sources.filter(key__in=keys).values_list("key", flat=True),
        *sources.filter(sha256__in=hashes).values_list("sha256", flat=True),
        *PhotoFile.objects.filter(sha256__in=hashes).values_list("sha256", flat=True),
        *(sha256 for sha256, count in hashes.items() if count > 1),
    }
    return {key for key, r in zip(keys, readings, strict=True) if not {key, r.sha256} & seen}


def plan(readings: list[Reading], record: Import, options: Options) -> None:
    """Work out how much decoding each file needs."""
    linked_twins.hash_twins(record.owner, (each.path for each in readings if each.sha256))
    new = never_seen(readings, record)
    for reading in readings:
        reading.turn = reading.candidate.turn
        if reading.refusal is None and reading.candidate.key not in new:
            _plan_known(reading, record, options)


def _plan_known(reading: Reading, record: Import, options: Options) -> None:
    sources = KnownFile.objects.filter(owner=record.owner).select_related("photo")
    twin = sources.filter(sha256=reading.sha256).first()
    copies = dict(Photo.objects.with_file(reading.sha256).values_list("owner", "turn"))
    reading.turn = next(iter(copies.values()), reading.candidate.turn)
    reading.needs_files = record.owner_id not in copies
    if twin is not None:
        reading.needs_files &= _is_to_be_added_again(twin, options)
        # Without its look the file is read again, which gives more if the reader has changed.
        is_wanted = options.include_deleted or not twin.was_deleted
        is_outdated = is_wanted and twin.metadata.get("reader") != READER_VERSION
        reading.look = "" if is_outdated else twin.look
        reading.layers[Layer.FILE] = SourceMetadata.from_json(twin.metadata).layers[Layer.FILE]
    elif reading.needs_files:
        reading.earlier = sources.filter(key=reading.candidate.key).first()


def decode(reading: Reading, options: Options) -> None:
    """Read the file's own metadata, and store it with its renditions if they are needed."""
    if reading.look and not reading.needs_files:
        return
    earlier = reading.earlier
    if earlier is not None or options.dry_run or not reading.needs_files:
        media = isolation.run(read_media, reading.path.absolute(), renditions.BOXES, reading.turn)
        _take(reading, adding.Original(reading.path, reading.sha256, media))
        reading.is_resaved = earlier is not None and _is_same_picture(earlier, reading.look, media)
        if earlier and reading.is_resaved and earlier.was_deleted and not options.include_deleted:
            reading.needs_files = False
    if reading.needs_files and not options.dry_run:
        _take(reading, adding.store_files(reading.path, reading.sha256, reading.turn))


def _take(reading: Reading, original: adding.Original) -> None:
    reading.original = original
    reading.layers[Layer.FILE] = original.media.metadata
    reading.look = digest(original.media.jpegs[0] + repr(original.media.duration).encode())


def _is_to_be_added_again(source: KnownFile, options: Options) -> bool:
    return source.photo is None and (options.include_deleted or not source.was_deleted)


def _is_same_picture(earlier: KnownFile, look: str, media: Media) -> bool:
    """Tell a file saved again with other metadata from another photo under the same name."""
    if earlier.look == look:
        return True
    photo = earlier.photo
    if photo is None or photo.is_video or (photo.width, photo.height) != media.size:
        return False
    before = SourceMetadata.from_json(earlier.metadata).layers[Layer.FILE]
    name = renditions.Rendition.THUMBNAIL.path(photo.rendition_key)
    is_retagged = before != media.metadata and before.taken == media.metadata.taken
    if not is_retagged or not default_storage.exists(name):
        return False
    with default_storage.open(name) as stored:
        old, new = _grey(stored.read()), _grey(media.jpegs[-1])
    if old.shape != new.shape:
        return False
    gaps = np.abs(old - new)
    return bool(gaps.mean() < RESAVED_MEAN_DIFFERENCE and gaps.max() < RESAVED_LARGEST_DIFFERENCE)


def _grey(jpeg: bytes) -> np.ndarray:
    return np.asarray(Image.open(io.BytesIO(jpeg)).convert("L").reduce(2), dtype=np.int16)
