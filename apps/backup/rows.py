"""Tables as JSON lines, in a form that SQLite and PostgreSQL can both be filled from."""

import base64
import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import IO, Any

from django.apps.registry import Apps
from django.core.management.color import no_style
from django.db import connection, connections, transaction
from django.db.models import (
    Field,
    Model,
)

from apps.core.batches import batched, is_plain

BATCH = 2_000


def models_of(registry: Apps) -> list[type[Model]]:
    every = registry.get_models(include_auto_created=True)
    return [model for model in every if model._meta.managed and not model._meta.proxy]


@contextmanager
def snapshot() -> Iterator[None]:
    """Read the database as it is at one moment, without holding up any writer."""
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            with transaction.atomic():
                cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
                yield
            return
        # `atomic` would take SQLite's write lock.
        cursor.execute("BEGIN DEFERRED")
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")


def dump(model: type[Model], file: IO[str]) -> dict[str, Any]:
    """Write a table's rows, and return what `load` needs to know about them."""
    fields = [field.attname for field in model._meta.local_concrete_fields if not field.generated]
    size, encode = 0, json.JSONEncoder(default=_as_text).encode
    for row in model._base_manager.order_by().values_list(*fields).iterator(BATCH):
        file.write(encode(row) + "\n")
        size += 1
    return {"fields": fields, "rows": size, "last_id": _last_id(model)}


def load(model: type[Model], about: dict[str, Any], lines: Iterable[bytes]) -> None:
    """Insert rows exactly as they were. The ORM would set some dates anew."""
    by_name = {field.attname: field for field in model._meta.local_concrete_fields}
    fields = [by_name[name] for name in about["fields"]]
    quote = connection.ops.quote_name
    columns = ", ".join(quote(str(field.column)) for field in fields)
    places = ", ".join(["%s"] * len(fields))
    statement = f"INSERT INTO {quote(model._meta.db_table)} ({columns}) VALUES ({places})"
    rows = _for_database(fields, lines)
    with connection.cursor() as cursor:
        for batch in batched(rows, BATCH):
            cursor.executemany(statement, batch)
    if about["last_id"]:
        _set_last_id(model, about["last_id"])


def empty(models: Iterable[type[Model]]) -> None:
    tables = [model._meta.db_table for model in models]
    connection.ops.execute_sql_flush(connection.ops.sql_flush(no_style(), tables))


def _as_text(value: Any) -> str:
    if isinstance(value, bytes | memoryview):
        return base64.b64encode(value).decode()
    return str(value)


def _for_database(fields: list[Field], lines: Iterable[bytes]) -> Iterator[list[Any]]:
    # Converting every value, through the `connection` proxy, would take most of a restore's time.
    database = connections[connection.alias]
    converted = [(at, field) for at, field in enumerate(fields) if not is_plain(field)]
    for line in lines:
        row = json.loads(line.decode())
        for at, field in converted:
            if row[at] is not None or not field.null:
                row[at] = field.get_db_prep_save(field.to_python(row[at]), database)
        yield row


# The id of a deleted row must never be given out again: logs, models and links still hold it.
def _last_id(model: type[Model]) -> int | None:
    if model._meta.auto_field is None:
        return None
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            query = "SELECT max(seq) FROM sqlite_sequence WHERE name = %s"
            cursor.execute(query, _serial(model)[:1])
        else:
            query = "SELECT pg_sequence_last_value(pg_get_serial_sequence(%s, %s))"
            cursor.execute(query, _serial(model))
        return cursor.fetchone()[0]


def _set_last_id(model: type[Model], last: int) -> None:
    table, column = _serial(model)
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("DELETE FROM sqlite_sequence WHERE name = %s", [table])
            cursor.execute("INSERT INTO sqlite_sequence VALUES (%s, %s)", [table, last])
        else:
            query = "SELECT setval(pg_get_serial_sequence(%s, %s), %s)"
            cursor.execute(query, [table, column, last])


def _serial(model: type[Model]) -> list[str]:
    return [model._meta.db_table, str(model._meta.pk.column)]
