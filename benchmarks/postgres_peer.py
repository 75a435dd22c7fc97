"""Tag search as a PostgreSQL expert would set it up: one row a photo, an array, a GIN index."""

from collections.abc import Iterator
from contextlib import contextmanager

import psycopg

from benchmarks.collection import VIEWER, Collection
from tests.support.servers import Postgres

TUNING = [
    "shared_buffers = '2GB'",
    "work_mem = '256MB'",
    "maintenance_work_mem = '1GB'",
    "random_page_cost = 1.1",
    "jit = off",
    "max_parallel_workers_per_gather = 1",  # with the leader, both cores
    "default_statistics_target = 1000",
]
MATCHES = f"FROM photo WHERE tags @> ARRAY[%(tag)s::int] AND (NOT private OR owner = {VIEWER})"
TAG_FACETS = f"""
    SELECT tag, count(*) FROM (SELECT unnest(tags) AS tag {MATCHES}) AS each
    GROUP BY tag ORDER BY 2 DESC, tag LIMIT 30
"""


@contextmanager
def tuned_postgres() -> Iterator[psycopg.Connection]:
    with Postgres(is_durable=False) as server:
        url = server.new_database()
        with psycopg.connect(url, autocommit=True) as database:
            for setting in TUNING:
                database.execute(f"ALTER SYSTEM SET {setting}")
        server.stop()
        server.start()
        # Never prepared: a plan made for a rare tag is wrong for a common one.
        with psycopg.connect(url, autocommit=True, prepare_threshold=None) as database:
            yield database


@contextmanager
def postgres_holding(collection: Collection) -> Iterator[psycopg.Connection]:
    with tuned_postgres() as database:
        _load(database, collection)
        yield database


def _load(database: psycopg.Connection, collection: Collection) -> None:
    database.execute(
        "CREATE TABLE photo"
        " (id int, owner int, private bool, year smallint, taken timestamp, tags int[])"
    )
    with database.cursor().copy("COPY photo FROM STDIN") as copy:
        for row, taken in enumerate(collection.taken):
            owner, is_private = int(collection.owners[row]), bool(collection.is_private[row])
            tags = "{" + ",".join(map(str, collection.tags_of(row))) + "}"
            copy.write_row((row + 1, owner, is_private, taken[:4], taken, tags))
    database.execute("CREATE INDEX ON photo USING gin (tags)")
    database.execute("CREATE INDEX ON photo (taken DESC, id DESC)")
    database.execute("VACUUM (FREEZE, ANALYZE) photo")
