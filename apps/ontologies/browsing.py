"""Selectors for people: search, the tree, a term's neighbours and the history."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from django.db.models import Case, Count, Exists, F, Min, OuterRef, Q, QuerySet, Subquery, When
from django.db.models.functions import Coalesce, Length, Lower

from apps.ontologies.differences import codes_named_in, differences
from apps.ontologies.models import TOP, Link, LinkKind, Name, Ontology, Term, TermChange
from apps.ontologies.names import Kind, name_key
from apps.ontologies.records import short
from apps.ontologies.selectors import in_batches, resolve

BRANCH_SIZE = 100
MAX_OPEN_LEVELS = 30
MAX_SEARCH_WORDS = 10


def ontologies() -> QuerySet[Ontology]:
    live = Term.objects.filter(ontology=OuterRef("pk"), obsolete=False).values("ontology")
    count = Subquery(live.annotate(count=Count("pk")).values("count"))
    return Ontology.objects.annotate(live_terms=Coalesce(count, 0)).prefetch_related("curators")


def holding(column: str, word: str) -> Q:
    """A single Latin letter must start a word, as nearly every name has it somewhere."""
    if len(word) > 1 or not word.isascii():
        return Q((f"{column}__contains", word))
    return Q((f"{column}__startswith", word)) | Q((f"{column}__contains", f" {word}"))


def codes_holding(ontology: Ontology, word: str) -> Iterable[str]:
    """Ids are not searched: every IRI would match "http"."""
    names = Name.objects.filter(holding("key", word), ontology=ontology, kind__gte=Kind.LABEL)
    return names.values_list("term__code", flat=True)


def search(ontology: Ontology, text: str) -> QuerySet[Term]:
    """Return the terms with a name that holds every word, the closest first.

    The live term that the whole text stands for leads, even if only a retired one has the name.
    """
    key = name_key(text)
    matches = Q()
    for word in key.split()[:MAX_SEARCH_WORDS]:
        matches &= holding("names__key", word)
    if not any(character.isdigit() for character in key):
        # Otherwise "org" would find every term whose id is an IRI.
        matches &= Q(names__kind__gte=Kind.LABEL) | Q(names__key=key)
    meant = resolve(ontology, [text]).found.get(text)
    # Every condition is on the names, whose index then does the whole scan.
    is_meant = Q(names__term__in=ontology.terms.filter(code=meant.code if meant else TOP))
    closeness = Case(
        When(is_meant, then=0),
        When(names__key=key, then=10),
        When(names__key__startswith=key, then=20),
        When(names__key__contains=f" {key}", then=30),
        default=40,
    )
    return (
        Term.objects.filter(matches | is_meant, names__ontology=ontology)
        .annotate(rank=Min(closeness + F("names__kind")))
        .order_by("obsolete", "rank", Length("label"), "pk")
    )


def linked_to(ontology: Ontology, code: str, kind: LinkKind = LinkKind.IS_A) -> QuerySet[Term]:
    """Return the terms that point at an id, by default its children, in alphabetical order."""
    links = Link.objects.filter(ontology=ontology, target=code, kind=kind)
    return Term.objects.filter(pk__in=links.values("term")).order_by(Lower("label"), "pk")


def with_children(ontology: Ontology, codes: Iterable[str]) -> set[str]:
    below = Link.objects.filter(ontology=ontology, kind=LinkKind.IS_A, target=OuterRef("code"))
    terms = ontology.terms.filter(Exists(below), obsolete=False)
    return set(in_batches(terms.values_list("code", flat=True), "code", codes))


def labels_of(ontology: Ontology, codes: Iterable[str]) -> dict[str, str]:
    return dict(in_batches(ontology.terms.values_list("code", "label"), "code", codes))


def path_to(term: Term) -> list[Term]:
    """Return one line of descent that ends in a live term, from as high as a page can show."""
    path = [] if term.obsolete else [term]
    live = term.ontology.terms.filter(obsolete=False).order_by("code")
    while path and len(path) < MAX_OPEN_LEVELS:
        parent = live.filter(code__in=path[0].record.parents[:BRANCH_SIZE]).first()
        if parent is None:
            break
        path.insert(0, parent)
    return path


@dataclass
class Branch:
    """One page of a term's children."""

    code: str
    nodes: list["Node"]
    next_offset: int | None


@dataclass
class Node:
    term: Term
    has_children: bool
    branch: Branch | None = None  # if it is open


def branch_of(
    ontology: Ontology, code: str = TOP, offset: int = 0, opened: Iterable[Term] = ()
) -> Branch:
    """Return a term's children, with the line of descent in `opened` unfolded below them."""
    terms = list(linked_to(ontology, code)[offset : offset + BRANCH_SIZE + 1])
    next_offset = offset + BRANCH_SIZE if len(terms) > BRANCH_SIZE else None
    terms, line = terms[:BRANCH_SIZE], list(opened)
    if line and line[0] not in terms:
        terms.append(line[0])
    parents = with_children(ontology, [term.code for term in terms])
    nodes = [Node(term, term.code in parents) for term in terms]
    for node in nodes:
        if line and node.term == line[0] and node.has_children:
            node.branch = branch_of(ontology, node.term.code, opened=line[1:])
    return Branch(code, nodes, next_offset)


def top_of(ontology: Ontology) -> Branch:
    """Return the top of the tree, with a sole top term unfolded."""
    top = linked_to(ontology, TOP)[:2]
    return branch_of(ontology, opened=top if len(top) == 1 else [])


@dataclass(frozen=True)
class Neighbour:
    id: str
    label: str
    relation: str = ""
    declared: bool = True


@dataclass
class Neighbourhood:
    parents: list[Neighbour]
    associations: list[Neighbour]
    replaced_by: list[Neighbour]
    consider: list[Neighbour]
    # These three hold the first BRANCH_SIZE.
    children: list[Neighbour] = field(default_factory=list)
    associated_from: list[Neighbour] = field(default_factory=list)
    replaces: list[Neighbour] = field(default_factory=list)
    children_count: int = 0
    associated_from_count: int = 0


def neighbourhood_of(term: Term) -> Neighbourhood:
    ontology, record = term.ontology, term.record
    labels = labels_of(ontology, codes_named_in([record.state()]))

    def named(code: str, relation: str = "") -> Neighbour:
        return Neighbour(code, labels.get(code, short(code)), wording(relation), code in labels)

    def wording(relation: str) -> str:
        return ontology.relations.get(relation) or short(relation).replace("_", " ")

    children, sources, replaced = (linked_to(ontology, term.code, kind) for kind in LinkKind)
    return Neighbourhood(
        parents=[named(code) for code in record.parents],
        associations=[named(code, relation) for relation, code in record.associations],
        replaced_by=[named(code) for code in record.replaced_by],
        consider=[named(code) for code in record.consider],
        children=[Neighbour(child.code, child.label) for child in children[:BRANCH_SIZE]],
        associated_from=[
            Neighbour(source.code, source.label, wording(relation))
            for source in sources[:BRANCH_SIZE]
            for relation, target in source.record.associations
            if target == term.code
        ],
        replaces=[Neighbour(old.code, old.label) for old in replaced[:BRANCH_SIZE]],
        children_count=children.count(),
        associated_from_count=sources.count(),
    )


def changes_of(ontology: Ontology, code: str = "") -> QuerySet:
    changes = ontology.changes.select_related("author")
    if code:
        entries = TermChange.objects.filter(term__ontology=ontology, term__code=code)
        changes = changes.filter(pk__in=entries.values("change"))
    return changes.annotate(term_count=Count("terms")).order_by("-revision")


def described(ontology: Ontology, entries: Iterable[TermChange]) -> list[dict[str, Any]]:
    """Return what some changes did to each term. The entries must come with their terms."""
    entries = list(entries)
    states = (state for entry in entries for state in (entry.before, entry.after))
    labels = labels_of(ontology, codes_named_in(states))
    return [
        {
            "id": entry.term.code,
            "label": entry.after["label"],
            "differences": differences(
                entry.before, entry.after, lambda code: labels.get(code, code)
            ),
        }
        for entry in entries
    ]
