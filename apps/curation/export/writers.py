"""The two forms of an export."""

import shutil
import tempfile
import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path

from django.http import StreamingHttpResponse
from django.utils import timezone
from django.utils.cache import patch_cache_control
from django.utils.http import content_disposition_header
from django.utils.translation import gettext as _

from apps.core.errors import RefusedError
from apps.curation.export.contents import Entry, Export
from apps.files.zipping import StreamedZip

CHUNK_BYTES = 2**20
YEARS_IN_A_ZIP = range(1980, 2108)


def write_folder(entries: Iterable[Entry], folder: Path) -> None:
    """Fill a new or empty folder, wholly or not at all."""
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if any(path.name[0] != "." and path.name != "lost+found" for path in folder.iterdir()):
            message = _("%(folder)s is not empty. Export into a new folder.")
            raise RefusedError(message % {"folder": folder})
        with tempfile.TemporaryDirectory(prefix=".unfinished-", dir=folder) as aside:
            for entry in entries:
                target = Path(aside, entry.path)
                target.parent.mkdir(parents=True, exist_ok=True)
                with entry.file as source, target.open("xb") as copy:
                    shutil.copyfileobj(source, copy, CHUNK_BYTES)
            for path in sorted(Path(aside).iterdir()):
                path.rename(folder / path.name)
    except OSError as error:
        raise RefusedError(f"{folder}: {error.strerror or error}") from error


def zipped(entries: Iterable[Entry]) -> Iterator[bytes]:
    """Yield a zip as it is made. Pictures are compressed already, so nothing is."""
    now = timezone.localtime()
    with StreamedZip() as archive:
        for entry in entries:
            moment = entry.taken if entry.taken and entry.taken.year in YEARS_IN_A_ZIP else now
            info = zipfile.ZipInfo(str(entry.path), moment.timetuple()[:6])
            info.file_size, info.external_attr = entry.file.size, 0o100644 << 16
            with entry.file as source, archive.open(info, "w") as member:
                for chunk in source.chunks(CHUNK_BYTES):
                    member.write(chunk)
                    if archive.bytes_held >= CHUNK_BYTES:
                        yield archive.take()
    yield archive.take()


def zip_response(export: Export) -> StreamingHttpResponse:
    response = StreamingHttpResponse(zipped(export.entries()), content_type="application/zip")
    filename = f"photos-{timezone.localdate().isoformat()}.zip"
    response["Content-Disposition"] = content_disposition_header(True, filename) or ""
    patch_cache_control(response, private=True, no_store=True)
    return response
