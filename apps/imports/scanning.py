"""From a list of files to candidates: each picture paired with what speaks about it."""

from collections.abc import Iterable

from django.utils.translation import gettext as _

from apps.files.entries import Entry
from apps.files.sidecars import Sidecars
from apps.imports.candidates import Candidate
from apps.imports.models import Outcome
from apps.imports.sources import flickr, manifests, takeout


def scan(entries: Iterable[Entry], manifest: Entry | None = None) -> list[Candidate]:
    """Return a candidate for each file that is not some other file's companion."""
    by_place = {entry.location: entry for entry in entries}
    if manifest is not None:
        by_place.pop(manifest.location, None)
    companions = [entry for entry in by_place.values() if entry.suffix in (".xmp", ".json")]
    candidates = [
        Candidate(entry) for entry in by_place.values() if entry.suffix not in (".xmp", ".json")
    ]
    documents = [entry for entry in companions if entry.suffix == ".json"]
    used = _pair_sidecars(candidates, companions) | takeout.apply(candidates, documents)
    used_by_flickr, without_picture = flickr.apply(candidates, documents)
    used_by_manifests, without_file = manifests.apply(candidates, manifest)
    used |= used_by_flickr | used_by_manifests
    unused = Outcome.SKIPPED, _("It belongs to no picture here.")
    spare = [Candidate(entry, verdict=unused) for entry in companions]
    found = [*candidates, *spare]
    return [
        *(candidate for candidate in found if candidate.entry.location not in used),
        *without_picture,
        *without_file,
    ]


def _pair_sidecars(candidates: list[Candidate], companions: list[Entry]) -> set[str]:
    by_place = {entry.location: entry for entry in companions}
    sidecars, used = Sidecars(by_place), set()
    for candidate in candidates:
        if places := sidecars.of(candidate.entry.location):
            candidate.sidecar = by_place[places[0]]
            used.update(places)
    return used
