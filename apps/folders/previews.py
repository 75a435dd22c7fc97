"""Reading linked files in full after a scan, for their checksums and previews."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from django.db.models import QuerySet

from apps.core.errors import RefusedError
from apps.files import isolation
from apps.files.entries import unreadable
from apps.files.isolation import CORES
from apps.files.local import hash_file
from apps.files.media import Media, read_header
from apps.folders.listing import UnavailableError, is_available
from apps.photos import renditions
from apps.photos.models import LinkedFile, LinkedFolder, PhotoFile
from apps.photos.writing import changing_photos

THREADS = CORES + 1
AT_ONCE = 8 * THREADS


@dataclass
class Reading:
    link: LinkedFile
    file: PhotoFile
    sha256: str = ""
    key: str = ""
    media: Media | None = None
    error: OSError | RefusedError | None = None


def waiting() -> QuerySet[LinkedFile]:
    folders = LinkedFolder.objects.filter(unlinked=None, problem="")
    return LinkedFile.objects.filter(
        needs_reading=True, folder__in=folders, is_missing=False, file__isnull=False
    )


def read_some() -> int:
    """Read a few files, and return how many. A page has decoded those that it showed already."""
    links = waiting().select_related("folder", "file__photo").defer("metadata").order_by("-pk")
    readings = [Reading(link, link.file) for link in links[:AT_ONCE] if link.file]
    with ThreadPoolExecutor(THREADS) as pool:
        list(pool.map(_read, readings))
    with changing_photos():
        spare = [name for reading in readings for name in _store(reading)]
    renditions.delete_unused(spare)
    return len(readings)


def _read(reading: Reading) -> None:
    file, photo = reading.file, reading.file.photo
    try:
        path = reading.link.on_disk()
        reading.sha256 = hash_file(path)
        is_changed = reading.sha256 != file.sha256
        if file.role == PhotoFile.Role.MAIN and (is_changed or not photo.rendition_key):
            reading.key, reading.media = renditions.make_linked_renditions(path)
        elif is_changed and file.sha256 and file.playback:
            reading.media = isolation.run(read_header, path)
    except (OSError, RefusedError) as error:
        reading.error = error


def _store(reading: Reading) -> list[str]:
    """Return the hashes under which stored files may have become spare."""
    link, file, error = reading.link, reading.file, reading.error
    # A scan may have found a newer file meanwhile.
    row = LinkedFile.objects.filter(pk=link.pk, own_stamp=link.own_stamp, file=file)
    if error and not is_available(link.folder.path):
        LinkedFolder.objects.filter(pk=link.folder_id).update(problem=str(UnavailableError()))
    elif isinstance(error, OSError):
        # The next scan looks for it, and has it read again.
        problem = "" if isinstance(error, FileNotFoundError) else unreadable(error)
        row.update(needs_reading=False, stamp=0, own_stamp=0, problem=problem)
    elif row.update(needs_reading=False, **({"problem": str(error)} if error else {})):
        columns = {"sha256": reading.sha256}
        if reading.media and file.sha256 not in ("", reading.sha256):
            columns["playback"] = reading.media.playback.value
        PhotoFile.objects.filter(pk=file.pk).update(**columns)
        if reading.key and reading.media:
            renditions.adopt(file.photo_id, reading.key, reading.media)
        return list({file.sha256, file.photo.rendition_key} - {"", reading.sha256, reading.key})
    return []
