"""A file on its way in, with all that its companions say about it.

One rule keeps hidden photos hidden. A companion is anything that may say "private": a sidecar, a
manifest or an export's data. If one cannot be read, its files are not imported (`hold_back`). If
one is missing or cannot be paired, its files are private, and are not offered for sharing
(`keep_private`).
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

import xxhash
from django.utils.translation import gettext as _

from apps.files.entries import Entry
from apps.files.formats import MEDIA_SUFFIXES
from apps.files.metadata import Metadata
from apps.imports.metadata import Layer, SourceMetadata
from apps.imports.models import Line, Outcome
from apps.imports.options import Options
from apps.photos.access import Visibility, width
from apps.photos.details import in_name

# Raise this when a release reads more from the same files, so that each is read once more.
READER_VERSION = 3


@dataclass(slots=True)
class Candidate:
    entry: Entry
    layers: dict[str, Metadata] = field(default_factory=dict)
    # The first gives the details. Any of them can make the photo private.
    sidecars: list[Entry] = field(default_factory=list)
    visibility: str = ""
    is_private_by_default: bool = False
    turn: int = 0
    row: int = 0  # in the manifest of an export, whose photos are added in that order
    filename: str = ""
    owner: str = ""
    # The keys of the files in its folder that have its stem, and of the one that a manifest names.
    siblings: Sequence[str] = ()
    part_of: str = ""
    remark: str = ""
    unread: str = ""  # why a companion could not be read
    # Set when the file is not to be opened at all.
    verdict: tuple[Outcome, str] | None = None

    @property
    def key(self) -> str:
        """Names the file's place, at a length that any database can index."""
        return digest(self.entry.place)

    @property
    def is_named_as_photo(self) -> bool:
        return self.entry.suffix in MEDIA_SUFFIXES

    def tell(self, layer: Layer, metadata: Metadata, visibility: str = "") -> None:
        """Take what a source says. Where two name a visibility, the narrower holds."""
        earlier = self.layers.get(layer)
        self.layers[layer] = Metadata.merged(earlier, metadata) if earlier else metadata
        named = filter(None, [self.visibility, visibility])
        self.visibility = min(named, key=width, default="")

    def hold_back(self, cause: object) -> None:
        self.unread = self.unread or str(cause)

    def keep_private(self, reason: str) -> None:
        self.is_private_by_default, self.remark = True, reason

    @property
    def why_held_back(self) -> str:
        advice = _("That may say that the photo is private, so it was not imported.")
        return f"{self.unread.rstrip('.')}. {advice}"

    def metadata(self, options: Options) -> SourceMetadata:
        """What is known before the file and its XMP sidecars are opened."""
        batch = {Layer.BATCH.value: Metadata(keywords=options.tags)} if options.tags else {}
        asked = options.visibility if options.is_private else self.visibility
        usual = Visibility.PRIVATE.value if self.is_private_by_default else options.visibility
        name = in_name(self.entry.filename, self.entry.name.rpartition("/")[0])
        return SourceMetadata(self.layers | batch | {Layer.NAME.value: name}, asked, asked or usual)

    def fingerprint(self, options: Options) -> str:
        """Changes whenever importing the file again could give something new."""
        files = [(entry.size, entry.stamp) for entry in (self.entry, *self.sidecars)]
        return digest(repr([READER_VERSION, files, self.metadata(options)]))

    def line(self, outcome: Outcome, reason: str = "", **values: object) -> Line:
        return Line(key=self.key, name=self.entry.name, outcome=outcome, reason=reason, **values)


@dataclass
class Scan:
    """An import's files, as the readers of companions work through them."""

    candidates: list[Candidate]
    documents: list[Entry]  # the JSON files
    tables: list[Entry]
    used: set[str] = field(default_factory=set)  # the places of companions that were understood
    # Lines of the report for what is no picture, such as a row that names no file.
    problems: list[Candidate] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def unused(self, companions: list[Entry]) -> list[Entry]:
        return [entry for entry in companions if entry.place not in self.used]

    def report(self, entry: Entry, outcome: Outcome, reason: object) -> None:
        self.used.add(entry.place)
        self.problems.append(Candidate(entry, verdict=(outcome, str(reason))))


def digest(data: str | bytes) -> str:
    return xxhash.xxh3_128_hexdigest(data if isinstance(data, bytes) else ascii(data).encode())
