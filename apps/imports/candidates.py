"""A file on its way in, with all that its companions say about it."""

from dataclasses import dataclass, field

import xxhash

from apps.files.entries import Entry
from apps.files.metadata import Metadata
from apps.imports.models import Line, Outcome
from apps.imports.options import Options
from apps.imports.said import Layer, Said
from apps.photos.models import Visibility


@dataclass(slots=True)
class Candidate:
    entry: Entry
    layers: dict[str, Metadata] = field(default_factory=dict)
    sidecar: Entry | None = None
    visibility: str = ""
    is_private_by_default: bool = False
    turn: int = 0
    row: int = 0  # in the manifest of an export, whose photos are added in that order
    filename: str = ""
    owner: str = ""
    remark: str = ""
    # Set when the file is not to be opened at all.
    verdict: tuple[Outcome, str] | None = None

    @property
    def key(self) -> str:
        """Names the file's place, at a length that any database can index."""
        return digest(self.entry.location)

    def tell(self, layer: Layer, metadata: Metadata, visibility: str = "") -> None:
        """Take what a source says. Where two name a visibility, the narrower holds."""
        earlier = self.layers.get(layer)
        self.layers[layer] = Metadata.merged(earlier, metadata) if earlier else metadata
        named = filter(None, [self.visibility, visibility])
        self.visibility = min(named, key=Visibility.width, default="")

    def said(self, options: Options) -> Said:
        """What is known before the file and its XMP sidecar are opened."""
        batch = {Layer.BATCH.value: Metadata(keywords=options.tags)} if options.tags else {}
        is_forced = options.visibility == Visibility.PRIVATE
        asked = options.visibility if is_forced else self.visibility
        usual = Visibility.PRIVATE.value if self.is_private_by_default else options.visibility
        return Said(self.layers | batch, asked, asked or usual)

    def fingerprint(self, options: Options) -> str:
        """Changes whenever importing the file again could give something new."""
        files = [(entry.size, entry.stamp) for entry in (self.entry, self.sidecar) if entry]
        return digest(repr([files, self.said(options)]))

    def line(self, outcome: Outcome, reason: str = "", **values: object) -> Line:
        return Line(key=self.key, name=self.entry.name, outcome=outcome, reason=reason, **values)


def digest(data: str | bytes) -> str:
    return xxhash.xxh3_128_hexdigest(data if isinstance(data, bytes) else ascii(data).encode())
