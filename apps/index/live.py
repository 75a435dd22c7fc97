"""Publishing the index, and keeping this process's copy of it up to the last write."""

import threading
from dataclasses import dataclass

from apps.index import cooccurrence
from apps.index.batch import Batch
from apps.index.cooccurrence import TagModel
from apps.index.snapshot import Snapshot
from apps.jobs.published import Shelf
from apps.photos.changes import changed_since, current_revision
from apps.photos.models import Photo

NAMED_AT_MOST = 1000

shelf: Shelf[Snapshot] = Shelf("index", format=3, build=Snapshot.load)


@dataclass
class _Kept:
    published: Snapshot | None
    latest: Snapshot


_kept: _Kept | None = None
_lock = threading.Lock()


def current() -> tuple[Snapshot, TagModel]:
    """Return an index that holds every write committed before this call."""
    global _kept
    model = cooccurrence.current()
    with _lock:
        published = shelf.current()
        # With none published, what this process already has is better than starting over.
        if _kept is None or published not in (None, _kept.published):
            _kept = _Kept(published, published or _read_all(model))
        revision = current_revision()
        if revision != _kept.latest.revision:
            changed = changed_since(_kept.latest.revision)
            # Ids first: a photo that changes in between is then replaced, never dropped.
            ids = list(changed)
            # Given the subquery, PostgreSQL may expect many rows and read every tagging.
            wanted = ids if len(ids) <= NAMED_AT_MOST else changed
            batch = Batch.read(Photo.objects.filter(pk__in=wanted))
            _kept.latest = _kept.latest.updated(ids, batch, model, revision)
        return _kept.latest, model


def forget() -> None:
    """Drop this process's copy, after the database was replaced under it."""
    global _kept
    _kept = None


def is_stale() -> bool:
    facts = shelf.facts()
    return (facts.get("revision", 0), facts.get("tag_model", "")) != (
        current_revision(),
        _tag_model_version(),
    )


def rebuild() -> None:
    version = _tag_model_version()
    snapshot = _read_all(cooccurrence.current())
    shelf.publish(
        snapshot.arrays(),
        revision=snapshot.revision,
        columns=list(snapshot.columns),
        tag_model=version,
    )


def _read_all(model: TagModel) -> Snapshot:
    revision = current_revision()
    return Snapshot.of(Batch.read(Photo.objects.all()), model, revision)


def _tag_model_version() -> str:
    latest = cooccurrence.shelf.latest()
    return latest.folder if latest else ""
