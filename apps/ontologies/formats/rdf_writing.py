"""Writing OWL and SKOS. What SKOS has no word for is said in the OBO Foundry's."""

from collections.abc import Iterator
from functools import cache

from pyoxigraph import BlankNode, Literal, NamedNode, RdfFormat, Triple, serialize

from apps.ontologies.formats import iris
from apps.ontologies.formats.iris import DCTERMS, OBO, OBO_IN_OWL, OWL, RDF, RDFS, SKOS
from apps.ontologies.records import DEFAULT_RELATION, SCOPES, Document, Record

_PREFIXES = {
    "dcterms": DCTERMS, "obo": OBO, "oboInOwl": OBO_IN_OWL, "owl": OWL, "rdfs": RDFS, "skos": SKOS,
}  # fmt: skip
_SYNONYMS = {scope: f"{OBO_IN_OWL}has{scope.title()}Synonym" for scope in ("exact", *SCOPES)}
_ID = OBO_IN_OWL + "id"
_ALT_ID = OBO_IN_OWL + "hasAlternativeId"
_XREF = OBO_IN_OWL + "hasDbXref"
_CONSIDER = OBO_IN_OWL + "consider"
_ANNOTATIONS = (
    *_SYNONYMS.values(), _ID, _ALT_ID, _XREF, _CONSIDER, iris.DEFINITION, iris.REPLACED_BY,
    DCTERMS + "title", DCTERMS + "description", DCTERMS + "license",
)  # fmt: skip

Statement = tuple[str, str | NamedNode | BlankNode | Literal]  # a bare string is text


def write(document: Document, slug: str, media_type: str, *, as_skos: bool) -> bytes:
    writer = (_Skos if as_skos else _Owl)(document, slug)
    syntax = RdfFormat.from_media_type(media_type)
    return serialize(writer.triples(), format=syntax, prefixes=_PREFIXES) or b""


def _about(subject: NamedNode | BlankNode, *statements: Statement) -> Iterator[Triple]:
    for predicate, value in statements:
        if value != "":
            node = Literal(value) if isinstance(value, str) else value
            yield Triple(subject, NamedNode(predicate), node)


def _a(kind: str) -> Statement:
    return RDF + "type", NamedNode(kind)


class _Writer:
    def __init__(self, document: Document, slug: str) -> None:
        self.document = document
        self.itself = NamedNode(f"https://tagsite.invalid/ontology/{slug}")
        self.node = cache(self._node)
        terms = document.terms.values()
        self.relations = sorted({relation for term in terms for relation, _ in term.associations})

    def _node(self, code: str) -> NamedNode:
        prefix, _, number = code.partition(":")
        if code in self.document.terms and prefix in self.document.prefixes:
            iri = self.document.prefixes[prefix] + number
            if iris.is_valid(iri):
                return NamedNode(iri)
        return NamedNode(iris.iri_of(code))

    def header(self) -> Iterator[Statement]:
        document = self.document
        yield DCTERMS + "title", document.title
        yield DCTERMS + "description", document.description
        yield DCTERMS + "license", document.licence
        yield OWL + "versionInfo", document.version
        for iri in filter(iris.is_valid, document.imports):
            yield OWL + "imports", NamedNode(iri)

    def bookkeeping(self, term: Record) -> Iterator[Statement]:
        if self.node(term.code).value != term.code:
            yield _ID, term.code
        yield from ((_ALT_ID, code) for code in term.alt_ids)
        yield from ((_XREF, code) for code in term.xrefs)
        yield from ((_CONSIDER, code) for code in term.consider)
        if term.obsolete:
            yield OWL + "deprecated", Literal(True)

    def relation_label(self, relation: str) -> Statement:
        return RDFS + "label", self.document.relations.get(relation, "")


class _Owl(_Writer):
    def triples(self) -> Iterator[Triple]:
        yield from _about(self.itself, _a(OWL + "Ontology"), *self.header())
        for iri in _ANNOTATIONS:
            yield from _about(NamedNode(iri), _a(OWL + "AnnotationProperty"))
        for name in self.relations:
            label = self.relation_label(name)
            yield from _about(self.node(name), _a(OWL + "ObjectProperty"), label)
        for term in self.document.terms.values():
            yield from self.term(term)

    def term(self, term: Record) -> Iterator[Triple]:
        restrictions = [BlankNode() for _ in term.associations]
        yield from _about(
            self.node(term.code),
            _a(OWL + "Class"),
            (RDFS + "label", term.label),
            (iris.DEFINITION, term.definition),
            (RDFS + "comment", term.comment),
            *((_SYNONYMS[term.scopes.get(text, "exact")], text) for text in term.synonyms),
            *((RDFS + "subClassOf", self.node(code)) for code in term.parents),
            *((RDFS + "subClassOf", restriction) for restriction in restrictions),
            *((iris.REPLACED_BY, self.node(code)) for code in term.replaced_by),
            *self.bookkeeping(term),
        )
        for restriction, (relation, target) in zip(restrictions, term.associations, strict=True):
            on = OWL + "onProperty", self.node(relation)
            some = OWL + "someValuesFrom", self.node(target)
            yield from _about(restriction, _a(OWL + "Restriction"), on, some)


class _Skos(_Writer):
    def triples(self) -> Iterator[Triple]:
        yield from _about(self.itself, _a(SKOS + "ConceptScheme"), *self.header())
        for name in self.relations:
            if name != DEFAULT_RELATION:
                below = (RDFS + "subPropertyOf", NamedNode(SKOS + "related"))
                yield from _about(self.node(name), below, self.relation_label(name))
        for term in self.document.terms.values():
            yield from self.term(term)

    def term(self, term: Record) -> Iterator[Triple]:
        is_top = not term.parents and not term.obsolete
        return _about(
            self.node(term.code),
            _a(SKOS + "Concept"),
            (SKOS + ("topConceptOf" if is_top else "inScheme"), self.itself),
            (SKOS + "prefLabel", term.label),
            (SKOS + "definition", term.definition),
            (SKOS + "scopeNote", term.comment),
            *((SKOS + "altLabel", text) for text in term.synonyms),
            *((_SYNONYMS[scope], text) for text, scope in term.scopes.items()),
            *((SKOS + "broader", self.node(code)) for code in term.parents),
            *((self.predicate(name), self.node(code)) for name, code in term.associations),
            *((DCTERMS + "isReplacedBy", self.node(code)) for code in term.replaced_by),
            *self.bookkeeping(term),
        )

    def predicate(self, relation: str) -> str:
        return SKOS + "related" if relation == DEFAULT_RELATION else self.node(relation).value
