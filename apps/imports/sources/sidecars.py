"""XMP sidecars. They are only paired here, and are read with their pictures."""

from collections import defaultdict

from django.utils.translation import gettext as _

from apps.core.errors import RefusedError
from apps.files.entries import Entry
from apps.files.sidecars import Sidecars
from apps.files.xmp import MAX_XMP_BYTES, read_sidecar
from apps.imports.candidates import Scan


def apply(scan: Scan, files: list[Entry]) -> None:
    at = defaultdict(list)
    for entry in files:
        at[entry.location].append(entry)
    sidecars = Sidecars(at)
    for candidate in scan.candidates:
        for location in sidecars.of(candidate.entry.location):
            own = candidate.entry.namesakes
            candidate.sidecars += sorted(at[location], key=lambda entry: entry.namesakes != own)
        scan.used.update(entry.place for entry in candidate.sidecars)
    # The picture of a sidecar that is left over may be here under another name.
    hiding = {entry.folder: entry for entry in scan.unused(files) if _may_say_private(entry)}
    for candidate in scan.candidates:
        if not candidate.sidecars and (spare := hiding.get(candidate.entry.folder)):
            reason = _("%s has no picture of its name and may say that this one is private.")
            candidate.keep_private(reason % spare.filename)


def _may_say_private(entry: Entry) -> bool:
    try:
        return read_sidecar(entry.read(MAX_XMP_BYTES)).is_private
    except RefusedError:
        return True
