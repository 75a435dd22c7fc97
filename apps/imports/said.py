"""What each source says about a photo. They are kept apart, so that a change in one shows."""

from dataclasses import asdict, dataclass, field
from enum import StrEnum
from typing import Any, Self

from apps.files.metadata import Metadata
from apps.photos.details import Details, details_of


class Layer(StrEnum):
    """From the most trusted to the least."""

    EXPORT = "export"  # a tagsite export's manifest, which is the whole truth
    MANIFEST = "manifest"
    SERVICE = "service"  # Flickr's or Google's JSON
    BATCH = "batch"  # tags given for the whole import
    SIDECAR = "sidecar"
    FILE = "file"
    GUESS = "guess"


STATED = (Layer.EXPORT, Layer.MANIFEST, Layer.SERVICE, Layer.BATCH)


@dataclass(frozen=True)
class Said:
    layers: dict[str, Metadata] = field(default_factory=dict)
    asked: str = ""  # the visibility, if a person or a source named one
    given: str = ""  # the visibility for a new photo

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        layers = {name: Metadata(**values) for name, values in data["layers"].items()}
        return cls(layers, data["asked"], data["given"])

    def to_json(self) -> dict[str, Any]:
        layers = {
            name: {key: value for key, value in asdict(metadata).items() if value}
            for name, metadata in self.layers.items()
        }
        return {"layers": layers, "asked": self.asked, "given": self.given}

    def details(self) -> Details:
        names = [name for name in Layer if name in self.layers]
        stated = Metadata.merged(*(self.layers[name] for name in names if name in STATED))
        found = [self.layers[name] for name in names if name not in STATED]
        return details_of(stated) if Layer.EXPORT in names else details_of(stated, *found)
