"""Carrying over to a photo what another program changed in one of its files."""

from dataclasses import replace
from itertools import chain

from apps.files.metadata import Metadata
from apps.files.sidecars import SUFFIX
from apps.imports.merging import merged_values
from apps.imports.metadata import Layer, SourceMetadata
from apps.photos.access import Visibility
from apps.photos.details import Details, details_of
from apps.photos.models import Photo
from apps.photos.tags import distinct, keys_of, tag_key
from apps.photos.writing import Values


def layer_of(sidecar: str, picture: str) -> str:
    """A picture can have both `a.jpg.xmp` and `a.xmp`, each kept by another program."""
    is_own = sidecar[: -len(SUFFIX)].casefold() == picture.casefold()
    return (Layer.SIDECAR if is_own else Layer.STEM_SIDECAR).value


def visibility_of(metadata: SourceMetadata) -> str:
    return Visibility.PRIVATE.value if _hiding(metadata) else metadata.given


def changed_values(photo: Photo, before: SourceMetadata, now: SourceMetadata) -> Values:
    """Return what the photo should have. What the files did not change stays as the site has it."""
    values = _changed_fields(before, now)
    if _hiding(now) - _hiding(before):
        values["visibility"] = Visibility.PRIVATE.value
    old, new = _with_changed_tags(before, now)
    if old != new:
        values = merged_values(photo, old, new, [], [], may_remove=True) | values
    values.pop("folder", None)  # It is that of the main file, whatever any other says.
    return values


def _hiding(metadata: SourceMetadata) -> set[str]:
    """Return the sources that ask for privacy. Each is obeyed once: the owner may overrule it."""
    layers = {name for name, layer in metadata.layers.items() if layer.is_private}
    return layers | {"given"} if metadata.given == Visibility.PRIVATE else layers


def _changed_fields(before: SourceMetadata, now: SourceMetadata) -> Values:
    """A value that a program has just written is the newest, wherever it wrote it."""
    values: Values = {}
    for name in (Layer.FILE, Layer.STEM_SIDECAR, Layer.SIDECAR):
        if name in before.layers and before.layers[name] != now.layers[name]:
            old, new = (details_of(Metadata(), each.layers[name]).fields for each in (before, now))
            values |= {
                field: value for field, value in new.items() if value and value != old[field]
            }
    return values


def _with_changed_tags(before: SourceMetadata, now: SourceMetadata) -> tuple[Details, Details]:
    """Programs edit the picture or one sidecar, and leave the old keywords in the other places.

    So a keyword has come or gone if it did so in any one place.
    """
    old, new = before.details(), now.details()
    known = distinct(chain(old.tags, *map(_tags_in, before.layers.values())))
    added, dropped = [], set[str]()
    for name, layer in now.layers.items():
        had = keys_of(_tags_in(before.layers[name]) if name in before.layers else known)
        added += [tag for tag in _tags_in(layer) if tag_key(tag) not in had]
        dropped |= had - keys_of(_tags_in(layer)) if name in before.layers else set()
    news = keys_of(added)
    wanted = (keys_of(known) - dropped) | news
    old.fields["folder"] = new.fields["folder"]
    old_tags = [tag for tag in known if tag_key(tag) not in news]
    new_tags = [tag for tag in distinct([*new.tags, *known, *added]) if tag_key(tag) in wanted]
    return replace(old, tags=old_tags), replace(new, tags=new_tags)


def _tags_in(layer: Metadata) -> list[str]:
    return details_of(Metadata(), layer).tags if layer.keywords or layer.paths else []
