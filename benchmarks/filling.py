"""Writing a generated collection straight into the configured site's database."""

import hashlib
from collections.abc import Iterable

import numpy as np
from django.core.management.color import no_style
from django.db import connection, models, transaction

from apps.accounts.models import Role
from apps.accounts.services import add_member
from apps.core.commands import migrate
from apps.photos.models import Photo, PhotoFile, Revision, Tag, Tagging
from benchmarks.collection import OWNERS, Collection


def fill_site(collection: Collection) -> None:
    """Photos get rows but no files. A site that has photos already is left as it is."""
    migrate()
    if Photo.objects.exists():
        return
    lists = collection.lists
    photos = np.repeat(lists.ids, np.diff(lists.offsets))
    positions = np.arange(len(photos)) - lists.offsets[photos - 1]
    with transaction.atomic():
        add_member(name="admin", role=Role.ADMIN)
        for number in range(2, OWNERS + 1):
            add_member(name=f"member{number}")
        insert(
            Tag(),
            ["id", "name", "key"],
            ((pk, name, name) for pk, name in collection.names.items()),
        )
        insert(
            Photo(media_type="image/jpeg", width=4000, height=3000),
            ["id", "owner_id", "visibility", "taken", "filename", "title", "rendition_key"],
            (_photo(collection, row) for row in range(len(collection))),
        )
        files = ((pk, f"{pk:064}") for pk in lists.ids.tolist())
        insert(PhotoFile(role="main", byte_size=3_000_000), ["photo_id", "sha256"], files)
        taggings = zip(map(int, photos), map(int, lists.tags), map(int, positions), strict=True)
        insert(Tagging(), ["photo_id", "tag_id", "position"], taggings)
        Revision.objects.update_or_create(pk=1, defaults={"number": 1, "by_field": {"added": 1}})
    with connection.cursor() as cursor:
        for statement in connection.ops.sequence_reset_sql(no_style(), [Photo, Tag]):
            cursor.execute(statement)
        if connection.vendor == "postgresql":
            cursor.execute("VACUUM ANALYZE")


def insert(template: models.Model, columns: list[str], rows: Iterable[tuple]) -> None:
    """Insert rows at the database's own speed. The other columns are as in `template`."""
    others = [
        field for field in template._meta.concrete_fields if field.column not in [*columns, "id"]
    ]
    fixed = tuple(
        field.get_db_prep_save(field.pre_save(template, True), connection) for field in others
    )
    names = ", ".join(
        map(connection.ops.quote_name, [*columns, *(field.column for field in others)])
    )
    table = template._meta.db_table
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            # The rows are consistent by construction, and checking each key takes minutes.
            cursor.execute("SET LOCAL session_replication_role = replica")
            with cursor.copy(f"COPY {table} ({names}) FROM STDIN") as copy:
                for row in rows:
                    copy.write_row(row + fixed)
        else:
            cursor.execute("PRAGMA cache_size = -1000000")
            places = ", ".join(["%s"] * (len(columns) + len(others)))
            cursor.executemany(
                f"INSERT INTO {table} ({names}) VALUES ({places})", (row + fixed for row in rows)
            )


def _photo(collection: Collection, row: int) -> tuple:
    has_title = row % 4 == 0
    title = " ".join(collection.names[tag] for tag in collection.tags_of(row)[:3]) * has_title
    return (
        row + 1,
        int(collection.owners[row]),
        collection.visibility_of(row),
        collection.taken[row],
        f"IMG_{row % 10_000:04}.jpg",
        title,
        hashlib.sha256(str(row).encode()).hexdigest(),
    )
