"""Publishing the index, and keeping this process's copy of it up to the last write."""

import threading
import zlib
from dataclasses import dataclass

from apps.index import cooccurrence
from apps.index.batch import CATEGORIES, COLUMNS, SEARCHED_TEXTS, Batch
from apps.index.cooccurrence import TagModel
from apps.index.snapshot import Snapshot
from apps.jobs.published import ModelStore
from apps.photos.changes import changed_since, current_revision, last_purge
from apps.photos.models import Photo

NAMED_AT_MOST = 1000
# Every process reads the changes since the last publication itself, which is cheap up to this many.
LONGEST_TAIL = 500

# Declaring another detail changes what the index holds, and so its format.
_FORMAT = 5 + zlib.crc32(repr([SEARCHED_TEXTS, CATEGORIES, *COLUMNS]).encode()) % 30_000
store: ModelStore[Snapshot] = ModelStore("index", format=_FORMAT, build=Snapshot.load)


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
        published = store.current()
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
    facts = store.facts()
    revision = facts.get("revision", 0)
    is_behind = current_revision() - revision > (LONGEST_TAIL if facts else 0)
    has_old_model = facts.get("tag_model", "") != _tag_model_version()
    return is_behind or has_old_model or last_purge() > revision


def rebuild() -> None:
    version = _tag_model_version()
    has_purged_names = last_purge() > store.facts().get("revision", 0)
    snapshot = _read_all(cooccurrence.current())
    facts = {"revision": snapshot.revision, "columns": list(snapshot.columns)}
    store.publish(snapshot.arrays(), **facts, tag_model=version)
    if has_purged_names:
        store.withdraw(keep=1)


def _read_all(model: TagModel) -> Snapshot:
    revision = current_revision()
    return Snapshot.of(Batch.read(Photo.objects.all()), model, revision)


def _tag_model_version() -> str:
    latest = cooccurrence.store.latest()
    return latest.folder if latest else ""
