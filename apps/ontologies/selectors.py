"""Reading ontologies, for pages and for the apps that build on them."""

from collections.abc import Collection, Iterable, Iterator
from typing import Any

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from apps.accounts.models import Member
from apps.core.batches import batched
from apps.core.errors import RefusedError
from apps.ontologies.graph import Graph, graph_from, successor
from apps.ontologies.models import Link, LinkKind, Name, Ontology, TermChange, Upload, header_of
from apps.ontologies.names import Resolution, name_key, resolve_among
from apps.ontologies.records import STATE_FIELDS, Document, Record, TermState

BATCH = 5000


def in_batches(rows: QuerySet, column: str, values: Iterable[Any]) -> Iterator[Any]:
    """Filter by any number of values; a database limits the parameters of one query."""
    for batch in batched(values, BATCH):
        yield from rows.filter(**{f"{column}__in": batch})


def ontology_named(slug: str) -> Ontology:
    ontology = Ontology.objects.filter(slug=slug).first()
    if ontology is None:
        known = ", ".join(Ontology.objects.values_list("slug", flat=True))
        message = _("There is no ontology named “%(name)s”. There are: %(known)s.")
        raise RefusedError(message % {"name": slug, "known": known})
    return ontology


def records_of(ontology: Ontology, codes: Iterable[str] | None = None) -> dict[str, Record]:
    """Return the terms with these ids, or all of them, retired ones included."""
    terms = ontology.terms.values_list("code", "label", "obsolete", "details")
    rows = terms.order_by("pk") if codes is None else in_batches(terms, "code", codes)
    return {code: Record(code, label, obsolete=old, **rest) for code, label, old, rest in rows}


def graph_of(ontology: Ontology) -> Graph:
    """Return the whole graph. It is current for at least `ontology.revision`."""
    return graph_from(records_of(ontology))


def resolve(ontology: Ontology, texts: Collection[str]) -> Resolution:
    """Return the live term that each id, alternative id, label or synonym means."""
    names = Name.objects.filter(ontology=ontology).values_list("term__code", flat=True)
    named = set(in_batches(names, "key", set(map(name_key, texts))))
    return resolve_among(_with_replacements(ontology, named), texts)


def codes_of(ontology: Ontology, texts: Collection[str], kept: Iterable[str] = ()) -> list[str]:
    """Return the id of each live term named, or refuse. The ids in `kept` pass as they are."""
    resolution = resolve(ontology, set(texts) - set(kept))
    if resolution.problems:
        raise RefusedError(" ".join(sorted(resolution.problems.values())))
    return [resolution.found[text].code if text in resolution.found else text for text in texts]


def current_terms(ontology: Ontology, codes: Iterable[str]) -> dict[str, Record]:
    """Return, for each id, the term that replaces it, or else its own."""
    codes = set(codes)
    terms = _with_replacements(ontology, codes)
    return {code: terms[successor(code, terms.get) or code] for code in codes & terms.keys()}


def _with_replacements(ontology: Ontology, codes: set[str]) -> dict[str, Record]:
    terms: dict[str, Record] = {}
    while found := records_of(ontology, codes):
        terms |= found
        codes = {code for term in found.values() for code in term.replaced_by} - terms.keys()
    return terms


def document_of(ontology: Ontology) -> Document:
    terms = records_of(ontology)
    return Document(terms, ontology.title, ontology.description, **header_of(ontology))


def pointing_at(ontology: Ontology, codes: Iterable[str], *kinds: LinkKind) -> set[str]:
    """Return the ids of the terms that have a link of these kinds to any of `codes`."""
    links = Link.objects.filter(ontology=ontology, kind__in=kinds)
    return set(in_batches(links.values_list("term__code", flat=True), "target", codes))


def touched_by(ontology: Ontology, edits: Iterable[tuple[str, TermState, TermState]]) -> set[str]:
    """Return the ids that get another label, meaning or ancestor by these (id, before, after)."""
    moved, changed = set(), set()
    for code, before, after in edits:
        differing = {name for name in STATE_FIELDS if before.get(name) != after.get(name)}
        if differing & {"parents", "obsolete"}:
            moved.add(code)
        elif differing & {"label", "associations", "replaced_by"}:
            changed.add(code)
    touched = changed | _leading_to(ontology, moved, LinkKind.IS_A)
    return _leading_to(ontology, touched, LinkKind.REPLACED_BY)


def last_parents(ontology: Ontology, code: str) -> list[str]:
    """Return the parents that a retired term had."""
    entries = TermChange.objects.filter(term__ontology=ontology, term__code=code).order_by("-pk")
    states = entries.values_list("before", flat=True)
    return next((state["parents"] for state in states if "parents" in state), [])


def touched_since(ontology: Ontology, revision: int) -> set[str]:
    entries = TermChange.objects.filter(change__ontology=ontology, change__revision__gt=revision)
    return touched_by(ontology, entries.values_list("term__code", "before", "after"))


def _leading_to(ontology: Ontology, codes: Iterable[str], kind: LinkKind) -> set[str]:
    """Return these ids and those of all the terms that lead to them by links of one kind."""
    found, level = set[str](), set(codes)
    while level:
        found |= level
        level = pointing_at(ontology, level, kind) - found
    return found


def uploads_of(member: Member) -> QuerySet[Upload]:
    return Upload.objects.filter(author=member).defer("data")
