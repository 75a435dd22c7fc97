"""Writing terms together with their indexes. Services decide what to write."""

import json
from collections.abc import Collection, Iterator, Mapping

from django.db import connection

from apps.core.batches import insert
from apps.ontologies.models import TOP, Link, LinkKind, Name, Ontology, Term
from apps.ontologies.names import name_key, names_of
from apps.ontologies.records import Record, TermState
from apps.ontologies.selectors import in_batches, records_of


def write_terms(
    ontology: Ontology, records: Mapping[str, Record], released: Mapping[str, TermState | None]
) -> dict[str, int]:
    """Add or replace terms at the ontology's revision, and return their keys by id."""
    rows = (
        (ontology.pk, code, term.label, term.obsolete, _details(term), _json(released.get(code)),
         ontology.revision)
        for code, term in records.items()
    )  # fmt: skip
    replaced = ("label", "obsolete", "details", "released", "revision")
    updates = ", ".join(f"{column} = excluded.{column}" for column in replaced)
    on_conflict = f"ON CONFLICT (ontology_id, code) DO UPDATE SET {updates}"
    insert(Term, ("ontology_id", "code", *replaced), rows, on_conflict)
    # A term that comes or goes decides whether its children are at the top of the tree.
    links = Link.objects.filter(ontology=ontology, kind=LinkKind.IS_A).values_list("term__code")
    children = {code for (code,) in in_batches(links, "target", records)} - records.keys()
    return _index(ontology, {**records_of(ontology, children), **records})


def _index(ontology: Ontology, records: Mapping[str, Record]) -> dict[str, int]:
    terms = ontology.terms.values_list("code", "pk", "obsolete")
    wanted = {*records, *(parent for term in records.values() for parent in term.parents)}
    rows = list(in_batches(terms, "code", wanted))
    keys = {code: key for code, key, _ in rows if code in records}
    live = {code for code, _, obsolete in rows if not obsolete}
    with connection.cursor() as cursor:
        for model in (Link, Name):
            statement = f"DELETE FROM {model._meta.db_table} WHERE term_id = %s"
            cursor.executemany(statement, [(key,) for key in keys.values()])
    links = (
        (ontology.pk, keys[code], int(kind), target)
        for code, term in records.items()
        for kind, target in _links(term, live)
    )
    insert(Link, ("ontology_id", "term_id", "kind", "target"), links)
    names = (
        (ontology.pk, keys[code], name_key(name), int(kind))
        for code, term in records.items()
        for kind, name in names_of(term)
    )
    insert(Name, ("ontology_id", "term_id", "key", "kind"), names)
    return keys


def _links(term: Record, live: Collection[str]) -> Iterator[tuple[LinkKind, str]]:
    if term.obsolete:
        yield from ((LinkKind.REPLACED_BY, code) for code in term.replaced_by)
        return
    yield from ((LinkKind.IS_A, code) for code in term.parents)
    yield from {(LinkKind.ASSOCIATION, target) for _, target in term.associations}
    if not any(code in live for code in term.parents):
        yield LinkKind.IS_A, TOP


def _details(term: Record) -> str | None:
    state = term.state()
    return _json({name: state[name] for name in state if name not in ("label", "obsolete")})


def _json(value: TermState | None) -> str | None:
    return None if value is None else json.dumps(value, ensure_ascii=False)
