"""The change log. Every write to a photo goes through `changing_photos`.

A reader remembers `current_revision()` from before it read, and later asks what has
`changed_since`. Writers take their number under a lock that they hold until commit, so numbers
appear in commit order and a slow transaction cannot be missed.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import connection, transaction
from django.db.models import F, QuerySet

from apps.photos.models import Change, Revision

# Logged for a write that readers must hear of though it may change no photo, such as a new alias.
NO_PHOTO = 0


@contextmanager
def changing_photos() -> Iterator[set[int]]:
    """Open a transaction that other writers wait for. Add the id of each photo that it changes.

    Keep the block short: decode and store files before it.
    """
    with transaction.atomic():
        Revision.objects.select_for_update().get_or_create(pk=1)
        changed: set[int] = set()
        yield changed
        if changed:
            # A block inside this one may have raised the number since it was read.
            Revision.objects.update(number=F("number") + 1)
            _log(changed, current_revision())


def _log(photo_ids: set[int], revision: int) -> None:
    """Without an object for each, which would take a fifth of a bulk edit's time."""
    with connection.cursor() as cursor:
        cursor.executemany(
            f"INSERT INTO {Change._meta.db_table} (photo_id, revision) VALUES (%s, %s)"
            " ON CONFLICT (photo_id) DO UPDATE SET revision = excluded.revision",
            [(int(photo_id), revision) for photo_id in photo_ids],
        )


def current_revision() -> int:
    return Revision.objects.values_list("number", flat=True).first() or 0


def changed_since(revision: int) -> QuerySet[Change, int]:
    """Return the ids of the photos added, edited, trashed or purged after a revision."""
    return Change.objects.filter(revision__gt=revision).values_list("photo_id", flat=True)
