"""Reading OWL, RDFS and SKOS. Real files mix them, so one reader knows all three."""

import re
from collections import Counter, defaultdict
from functools import cache
from typing import NamedTuple

import pyoxigraph
from django.conf import settings
from django.utils.translation import gettext as _

from apps.core.errors import RefusedError, TooLargeError
from apps.ontologies.formats import iris
from apps.ontologies.formats.entities import with_plain_entities
from apps.ontologies.formats.iris import DC, DCTERMS, OBO, OBO_IN_OWL, OWL, RDF, RDFS, SKOS, SKOS_XL
from apps.ontologies.records import DEFAULT_RELATION, SCOPES, Document, Record, short

_TERM_TYPES = {OWL + "Class", RDFS + "Class", OWL + "DeprecatedClass", SKOS + "Concept"}
_TOPS = {iris.THING, OWL + "Nothing", RDFS + "Resource", OBO_IN_OWL + "ObsoleteClass"}
_PARENTS = (RDFS + "subClassOf", SKOS + "broader")
_LABELS = (SKOS + "prefLabel", SKOS_XL + "prefLabel", "preferred_name", RDFS + "label")
_DEFINITIONS = (iris.DEFINITION, SKOS + "definition", "definition")
_SYNONYMS = {
    **dict.fromkeys([SKOS + "altLabel", SKOS + "hiddenLabel", SKOS_XL + "altLabel"], ""),
    **dict.fromkeys([OBO_IN_OWL + "hasExactSynonym", OBO + "IAO_0000118", "synonym"], ""),
    **{f"{OBO_IN_OWL}has{scope.title()}Synonym": scope for scope in SCOPES},
}
_ID_LISTS = {
    OBO_IN_OWL + "hasAlternativeId": "alt_ids",
    OBO_IN_OWL + "hasDbXref": "xrefs",
    OBO_IN_OWL + "consider": "consider",
    iris.REPLACED_BY: "replaced_by",
    DCTERMS + "isReplacedBy": "replaced_by",
}
# Many ontologies coin properties of their own for these. They are known by their last part.
_BY_LAST_PART = {
    **dict.fromkeys(["synonym", "acronym", "abbrev", "alternative_term"], "synonym"),
    **{name: name for name in ("preferred_name", "definition", "deprecated")},
}
_AXIOM_PARTS = {OWL + f"annotated{part}" for part in ("Source", "Property", "Target")}
# The parser frees nested RDF 1.2 triples by recursion, which a long enough run would overflow.
_MAX_QUOTED_TRIPLES = 1000


class Value(NamedTuple):
    text: str
    language: str | None  # None for a resource, "" for untagged text


Properties = dict[str, list[Value]]


def read_xml(text: str) -> Document:
    if re.match(r"\s*<(!doctype )?html", text, re.IGNORECASE):
        raise RefusedError(_("This is a web page. Download the ontology's own file."))
    data, root = with_plain_entities(text)
    if RDF not in root.values() or re.search(rb"<(\w+:)?(Prefix|Declaration)\b", data[:20_000]):
        raise unread_syntax(_("OWL/XML, or other XML that is not RDF"))
    _limit_quoting(len(re.findall(r"""parseType\s*=\s*["']Triple""", text)))
    return _Reader(_statements(data, pyoxigraph.RdfFormat.RDF_XML)).document()


def read_turtle(text: str) -> Document:
    _limit_quoting(text.count("<<") + text.count("{|"))
    return _Reader(_statements(text.encode(), pyoxigraph.RdfFormat.TURTLE)).document()


def unread_syntax(name: str) -> RefusedError:
    message = _(
        "This is %s, which is not read. Download the ontology as RDF/XML, Turtle or OBO, "
        "or open it in Protégé and choose File, Save as, RDF/XML Syntax."
    )
    return RefusedError(message % name)


def _limit_quoting(count: int) -> None:
    if count > _MAX_QUOTED_TRIPLES:
        raise TooLargeError(_("The file has over %d quoted triples.") % _MAX_QUOTED_TRIPLES)


def _statements(data: bytes, syntax: pyoxigraph.RdfFormat) -> dict[str, Properties]:
    """Return what is said of each subject. A blank node is named `_:…`."""
    subjects: dict[str, Properties] = defaultdict(dict)
    # A prefix can stand for any length of text, as an entity can.
    allowance = min(50 * len(data) + 2**20, 10 * settings.MAX_ONTOLOGY_BYTES)
    name_of = cache(_name_of)
    try:
        for quad in pyoxigraph.parse(data, syntax, base_iri=iris.LOCAL, lenient=True):
            subject, value = _value(quad.subject), _value(quad.object)
            predicate = quad.predicate.value
            allowance -= len(subject.text) + len(predicate) + len(value.text)
            if allowance < 0:
                raise TooLargeError(_("The file's prefixes expand too far."))
            if predicate not in _AXIOM_PARTS:
                subjects[subject.text].setdefault(name_of(predicate), []).append(value)
    except SyntaxError as error:
        message = _("The %(syntax)s cannot be read: %(cause)s")
        raise RefusedError(message % {"syntax": syntax.name, "cause": error.msg[:300]}) from error
    return dict(subjects)


def _name_of(iri: str) -> str:
    return iri if iri.startswith(SKOS) else _BY_LAST_PART.get(short(iri).lower(), iri)


def _value(node: object) -> Value:
    if isinstance(node, pyoxigraph.NamedNode):
        return Value(node.value, None)
    if isinstance(node, pyoxigraph.Literal):
        return Value(node.value, (node.language or "").lower())
    return Value(str(node) if isinstance(node, pyoxigraph.BlankNode) else "_:", None)


class _Reader:
    def __init__(self, subjects: dict[str, Properties]) -> None:
        self.subjects = subjects
        self.result = Document()
        # Many classes can share one long list, which would be walked once for each of them.
        self.allowance = 50 * sum(len(each) for said in subjects.values() for each in said.values())
        stated = {iri: self.text(iri, OBO_IN_OWL + "id").strip() for iri in subjects}
        counts = Counter(stated.values())
        self.stated_ids = {iri: code for iri, code in stated.items() if code and counts[code] == 1}
        self.kinds_of_related = {SKOS + "related": DEFAULT_RELATION} | {
            iri: self.relation(iri)
            for iri in subjects
            if SKOS + "related" in self.resources(iri, RDFS + "subPropertyOf")
        }

    def document(self) -> Document:
        for iri, properties in self.subjects.items():
            types = set(self.resources(iri, RDF + "type"))
            is_term = types & _TERM_TYPES or not properties.keys().isdisjoint(_PARENTS)
            if is_term and _is_named(iri):
                self.read_term(iri, self.result.term(self.code(iri)))
        for iri in self.subjects:
            self.read_inverses(iri)
        self.read_header()
        return self.result

    def read_term(self, iri: str, term: Record) -> None:
        labels = self.texts(iri, *_LABELS)
        term.label = next(iter(labels), "")
        term.synonyms += [label for label in labels if label.split() != term.label.split()]
        term.definition = self.text(iri, *_DEFINITIONS)
        term.comment = self.text(iri, RDFS + "comment", SKOS + "scopeNote")
        term.obsolete = (
            self.text(iri, "deprecated").strip().lower() in ("true", "1")
            or OWL + "DeprecatedClass" in self.resources(iri, RDF + "type")
            or OBO_IN_OWL + "ObsoleteClass" in self.resources(iri, *_PARENTS)
        )
        for name, values in self.subjects[iri].items():
            if name in _SYNONYMS:
                for text in self.texts(iri, name):
                    term.add_synonym(text, _SYNONYMS[name])
            elif name in _ID_LISTS:
                getattr(term, _ID_LISTS[name]).extend(self.ids(values))
            elif name in self.kinds_of_related:
                term.associations += [[self.kinds_of_related[name], to] for to in self.ids(values)]
        self.read_superclasses(iri, term)
        prefix, colon, number = term.code.partition(":")
        if colon and iris.code_of(iri) != term.code and iri.endswith(number):
            self.result.prefixes[prefix] = iri.removesuffix(number)

    def read_superclasses(self, iri: str, term: Record) -> None:
        """A class is below each part of an intersection that it equals or lies in."""
        equals = [node for node in self.resources(iri, OWL + "equivalentClass") if node[:2] == "_:"]
        waiting = [*self.resources(iri, *_PARENTS, OWL + "intersectionOf"), *equals]
        seen = {RDF + "nil"}
        while waiting:
            if (node := waiting.pop()) in seen:
                continue
            seen.add(node)
            if _is_named(node):
                term.parents.append(self.code(node))
            elif node.startswith("_:"):
                waiting += self.resources(node, OWL + "intersectionOf", RDF + "first", RDF + "rest")
                term.associations += [
                    [self.relation(relation), self.code(target)]
                    for relation in self.resources(node, OWL + "onProperty")[:1]
                    for target in self.resources(node, OWL + "someValuesFrom")[:1]
                    if _is_named(relation) and _is_named(target)
                ]

    def read_inverses(self, iri: str) -> None:
        terms = self.result.terms
        for child in self.resources(iri, SKOS + "narrower"):
            if self.code(child) in terms and _is_named(iri):
                terms[self.code(child)].parents.append(self.code(iri))
        for old in self.resources(iri, DCTERMS + "replaces"):
            if self.code(old) in terms and self.code(iri) in terms:
                terms[self.code(old)].replaced_by.append(self.code(iri))

    def read_header(self) -> None:
        document = self.result
        headers = self.typed(OWL + "Ontology") or self.typed(SKOS + "ConceptScheme")
        document.imports = [to for iri in headers for to in self.resources(iri, OWL + "imports")]
        # One of several schemes does not speak for the file.
        if len(headers) == 1:
            iri = headers[0]
            document.title = self.text(iri, DCTERMS + "title", DC + "title", *_LABELS)
            properties = DCTERMS + "description", DC + "description", *_DEFINITIONS
            document.description = self.text(iri, *properties, RDFS + "comment")
            document.version = self.text(iri, OWL + "versionInfo")
            licence = DCTERMS + "license"
            document.licence = self.text(iri, licence) or " ".join(self.resources(iri, licence))

    def typed(self, kind: str) -> list[str]:
        return [iri for iri in self.subjects if kind in self.resources(iri, RDF + "type")]

    def code(self, iri: str) -> str:
        return self.stated_ids.get(iri) or iris.code_of(iri)

    def relation(self, iri: str) -> str:
        self.result.relations[self.code(iri)] = self.text(iri, *_LABELS)
        return self.code(iri)

    def ids(self, values: list[Value]) -> list[str]:
        named = (each for each in values if each.text.strip() and not each.text.startswith("_:"))
        return [self.code(text) if language is None else text.strip() for text, language in named]

    def values(self, subject: str, *names: str) -> list[Value]:
        properties = self.subjects.get(subject, {})
        found = [value for name in names for value in properties.get(name, ())]
        self.allowance -= len(found)
        if self.allowance < 0:
            raise TooLargeError(_("The file's class expressions expand too far."))
        return found

    def resources(self, subject: str, *names: str) -> list[str]:
        return [text for text, language in self.values(subject, *names) if language is None]

    def texts(self, subject: str, *names: str) -> list[str]:
        """Return texts in the site's language first, then untagged ones, then any."""
        ranked = []
        for order, name in enumerate(names):
            for value in self.values(subject, name):
                is_label_node = value.language is None
                form = SKOS_XL + "literalForm"
                forms = self.values(value.text, form) if is_label_node else [value]
                ranked += [(_language_rank(tag or ""), order, text) for text, tag in forms]
        return [text for *_, text in sorted(ranked) if text.strip()]

    def text(self, subject: str, *names: str) -> str:
        return next(iter(self.texts(subject, *names)), "")


def _is_named(node: str) -> bool:
    return not node.startswith("_:") and node not in _TOPS


def _language_rank(tag: str) -> int:
    site = settings.LANGUAGE_CODE
    if tag.partition("-")[0] == site.partition("-")[0]:
        return 0 if tag == site else 1 if "-" not in tag else 2
    return 4 if tag else 3
