"""What each source says about a photo. They are kept apart, so that a change in one shows."""

from dataclasses import dataclass, field, replace
from datetime import UTC, timedelta
from enum import StrEnum
from typing import Any, Self

from django.utils import timezone

from apps.files.dates import start_of
from apps.files.metadata import Metadata
from apps.photos.access import Visibility
from apps.photos.details import OTHER_NAMES, Details, details_of

WIDEST_ZONE = timedelta(hours=14)


class Layer(StrEnum):
    """From the most trusted to the least."""

    EXPORT = "export"  # a tagsite export's manifest, which is the whole truth
    MANIFEST = "manifest"
    SERVICE = "service"  # what the export of Flickr, Google or iCloud says
    BATCH = "batch"  # tags given for the whole import
    SIDECAR = "sidecar"
    STEM_SIDECAR = "stem sidecar"  # a linked folder's `a.xmp`, which may lie beside `a.jpg.xmp`
    CORRECTION = "correction"  # Google's date, which counts only where the file's is far from it
    FILE = "file"
    GUESS = "guess"
    NAME = "name"  # the file's folder, and a date in its name


STATED = (Layer.EXPORT, Layer.MANIFEST, Layer.SERVICE, Layer.BATCH)


@dataclass(frozen=True)
class SourceMetadata:
    layers: dict[str, Metadata] = field(default_factory=dict)
    asked: str = ""  # the visibility, if a person or a source named one
    given: str = ""  # the visibility for a new photo

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        layers = {name: Metadata(**values) for name, values in data["layers"].items()}
        return cls(layers, data["asked"], data["given"])

    def to_json(self) -> dict[str, Any]:
        layers = {}
        for name, metadata in self.layers.items():
            other = {
                key: value for key, value in metadata.other.items() if key in OTHER_NAMES and value
            }
            layers[name] = {k: v for k, v in (vars(metadata) | {"other": other}).items() if v}
        return {"layers": layers, "asked": self.asked, "given": self.given}

    def details(self) -> Details:
        names = [name for name in Layer if name in self.layers]
        if Layer.CORRECTION in names and self._is_only_another_zone():
            names.remove(Layer.CORRECTION)
        stated = Metadata.merged(*(self.layers[name] for name in names if name in STATED))
        found = [self.layers[name] for name in names if name not in STATED]
        if export := self.layers.get(Layer.EXPORT):
            stated = replace(stated, is_complete=True, knows_later_fields=export.knows_later_fields)
        return details_of(stated, *found)

    def after(self, earlier: Self) -> Self:
        """Keep what a manifest, a sidecar or an earlier import's own tags said, if now left out."""
        layers = earlier.layers | self.layers
        both = (each.layers.get(Layer.BATCH) for each in (earlier, self))
        if batches := [batch for batch in both if batch is not None]:
            layers[Layer.BATCH] = Metadata.merged(*batches)
        if Layer.NAME in earlier.layers and Layer.NAME in self.layers:
            # The file has not moved, even if this import starts at another folder.
            layers[Layer.NAME] = Metadata.merged(earlier.layers[Layer.NAME], layers[Layer.NAME])
        return replace(self, layers=layers)

    def beside(self, other: Self) -> Self:
        """Return what two copies of one file say together."""
        layers = self.layers | other.layers
        for name in self.layers.keys() & other.layers.keys():
            layers[name] = Metadata.merged(self.layers[name], other.layers[name])
        return replace(self, layers=layers)

    def supersedes(self, other: Self) -> bool:
        """Whether this is a later export of the same kind, and not a barer copy of the file."""
        return other.layers.keys() - {Layer.BATCH, Layer.GUESS, Layer.NAME} <= self.layers.keys()

    @property
    def may_be_shared(self) -> bool:
        """Whether it is private only because its export has no word for who may see a photo."""
        return self.is_private_unasked and Layer.SERVICE in self.layers

    @property
    def is_private_unasked(self) -> bool:
        return self.given == Visibility.PRIVATE and not self.asked

    def _is_only_another_zone(self) -> bool:
        """A date that nobody corrected is the camera's own, seen from some time zone."""
        own = self.layers.get(Layer.FILE, Metadata()).taken
        other = self.layers.get(Layer.CORRECTION, Metadata()).taken
        if not (own and other):
            return False
        instant = start_of(other).replace(tzinfo=timezone.get_default_timezone())
        return abs(start_of(own).replace(tzinfo=UTC) - instant) <= WIDEST_ZONE
