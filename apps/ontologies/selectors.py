"""Reading ontologies, for pages and for the apps that build on them."""

from collections.abc import Collection, Iterable, Iterator
from typing import Any

from django.db.models import QuerySet

from apps.accounts.models import Member
from apps.ontologies.graph import Graph, graph_from
from apps.ontologies.models import HEADER_FIELDS, Link, LinkKind, Name, Ontology, Upload
from apps.ontologies.names import Resolution, key_of, resolve_among
from apps.ontologies.records import Document, Record

BATCH = 5000


def in_batches(rows: QuerySet, column: str, values: Iterable[Any]) -> Iterator[Any]:
    """Filter by any number of values; a database limits the parameters of one query."""
    values = list(values)
    for start in range(0, len(values), BATCH):
        yield from rows.filter(**{f"{column}__in": values[start : start + BATCH]})


def records_of(ontology: Ontology, codes: Iterable[str] | None = None) -> dict[str, Record]:
    """Return the terms with these ids, or all of them, retired ones included."""
    terms = ontology.terms.values_list("code", "label", "obsolete", "details")
    rows = terms.order_by("pk") if codes is None else in_batches(terms, "code", codes)
    return {
        code: Record(code, label, obsolete=obsolete, **details)
        for code, label, obsolete, details in rows
    }


def graph_of(ontology: Ontology) -> Graph:
    """Return the whole graph. It is current for at least `ontology.revision`."""
    return graph_from(records_of(ontology))


def resolve(ontology: Ontology, texts: Collection[str]) -> Resolution:
    """Return the live term that each id, alternative id, label or synonym means."""
    names = Name.objects.filter(ontology=ontology).values_list("term__code", flat=True)
    terms: dict[str, Record] = {}
    wanted = set(in_batches(names, "key", set(map(key_of, texts))))
    while found := records_of(ontology, wanted):
        terms |= found
        wanted = {code for term in found.values() for code in term.replaced_by} - terms.keys()
    return resolve_among(terms, texts)


def document_of(ontology: Ontology) -> Document:
    header = {name: getattr(ontology, name) for name in ("title", "description", *HEADER_FIELDS)}
    return Document(records_of(ontology), **header)


def pointing_at(ontology: Ontology, codes: Iterable[str], *kinds: LinkKind) -> set[str]:
    """Return the ids of the terms that have a link of these kinds to any of `codes`."""
    links = Link.objects.filter(ontology=ontology, kind__in=kinds)
    return set(in_batches(links.values_list("term__code", flat=True), "target", codes))


def leading_to(ontology: Ontology, codes: Iterable[str], kind: LinkKind) -> set[str]:
    """Return these ids and those of all the terms that lead to them by links of one kind."""
    found, level = set[str](), set(codes)
    while level:
        found |= level
        level = pointing_at(ontology, level, kind) - found
    return found


def uploads_of(member: Member) -> QuerySet[Upload]:
    """An upload is its author's alone: its preview counts the cases that they may see."""
    return Upload.objects.filter(author=member).defer("data")
