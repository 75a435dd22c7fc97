"""From a list of files to candidates: each picture paired with what speaks about it."""

from collections.abc import Iterable

from django.utils.translation import gettext as _

from apps.files.entries import Entry
from apps.files.sidecars import is_sidecar
from apps.imports.candidates import Candidate, Scan
from apps.imports.models import Outcome
from apps.imports.sources import flickr, icloud, manifests, sidecars, takeout


def scan(entries: Iterable[Entry], manifest: Entry | None = None) -> Scan:
    """The result has a candidate for each file that is not some other file's companion."""
    by_place = {entry.place: entry for entry in entries}
    if manifest is not None:
        by_place.pop(manifest.place, None)
    found, xmp = Scan([], [], []), []
    for entry in by_place.values():
        if is_sidecar(entry.filename):
            xmp.append(entry)
        elif entry.suffix == ".json":
            found.documents.append(entry)
        elif manifests.may_be_manifest(entry):
            found.tables.append(entry)
        else:
            found.candidates.append(Candidate(entry))
    sidecars.apply(found, xmp)
    flickr.apply(found)
    takeout.apply(found)
    icloud.apply(found)
    manifests.apply(found, manifest)
    for entry in found.unused([*xmp, *found.documents, *found.tables]):
        found.report(entry, Outcome.SKIPPED, _("It belongs to no picture here."))
    found.candidates += found.problems
    return found
