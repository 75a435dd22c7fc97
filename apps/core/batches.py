from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from operator import attrgetter
from typing import Any, TypeVar

from django.db import connection, connections
from django.db.models import (
    BooleanField,
    CharField,
    Field,
    FloatField,
    IntegerField,
    Model,
    TextField,
)

Item = TypeVar("Item")


def batched(items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    """`itertools.batched`, which Python 3.11 lacks."""
    rest = iter(items)
    while batch := list(islice(rest, size)):
        yield batch


def insert(model: type[Model], columns: Sequence[str], rows: Iterable[Any], end: str = "") -> None:
    """Insert plain rows. Model instances would take most of the time of a large write."""
    names = ", ".join(map(connection.ops.quote_name, columns))
    marks = ", ".join(["%s"] * len(columns))
    statement = f"INSERT INTO {model._meta.db_table} ({names}) VALUES ({marks}) {end}"
    with connection.cursor() as cursor:
        cursor.executemany(statement, list(rows))


def update(model: type[Model], names: Sequence[str], rows: list[list[Any]]) -> None:
    """Give each row its own values of these fields. Its id follows them.

    `bulk_update` would spend far longer on its CASE expression than the database on the rows.
    """
    fields = [each for name in names for each in model._meta.fields if each.name == name]
    columns = ", ".join(f"{connection.ops.quote_name(str(each.column))} = %s" for each in fields)
    statement = f"UPDATE {model._meta.db_table} SET {columns} WHERE id = %s"
    with connection.cursor() as cursor:
        cursor.executemany(statement, _prepared(fields, rows))


def update_all(objects: Sequence[Model], names: Sequence[str]) -> None:
    if objects:
        rows = [[*map(each.serializable_value, names), each.pk] for each in objects]
        update(type(objects[0]), names, rows)


def insert_all(objects: Sequence[Model]) -> None:
    """A quicker `bulk_create`, for a table into which nobody else can be inserting.

    The objects get their ids, which are read back in order.
    """
    if not objects:
        return
    model, alias = type(objects[0]), connection.alias
    fields = [each for each in model._meta.concrete_fields if not each.primary_key]
    rows = [list(row) for row in map(attrgetter(*(each.attname for each in fields)), objects)]
    insert(model, [str(each.column) for each in fields], _prepared(fields, rows))
    newest = model._base_manager.order_by("-pk").values_list("pk", flat=True)[: len(rows)]
    for each, pk in zip(reversed(objects), newest, strict=True):
        each.pk, each._state.adding, each._state.db = pk, False, alias


def is_plain(field: Field) -> bool:
    """Whether both databases take a field's values as Python and JSON have them."""
    kinds = (BooleanField, CharField, FloatField, IntegerField, TextField)
    return isinstance(getattr(field, "target_field", field), kinds)


def _prepared(fields: Sequence[Field], rows: list[list[Any]]) -> list[list[Any]]:
    database = connections[connection.alias]
    for at, field in enumerate(fields):
        for row in () if is_plain(field) else rows:
            row[at] = field.get_db_prep_save(row[at], database)
    return rows
