"""The OBO flat file format, versions 1.2 and 1.4."""

import re
from collections.abc import Iterator

from django.utils.translation import gettext as _

from apps.core.errors import RefusedError
from apps.ontologies.records import Document, Record
from apps.ontologies.tidying import warn

_ESCAPE = re.compile(r"\\(.)")
_ESCAPED = {"n": "\n", "t": "\t", "W": " "}
_QUOTED = re.compile(r'"((?:[^"\\]+|\\.)*+)"\s*(\w*)')
# A value ends at " ! comment", and may close with {name="value"} modifiers.
_COMMENT = re.compile(r"\s!(?:\s|$)")
_MODIFIERS = re.compile(r'\s\{[^{}="]++=(?:[^{}"]|"(?:[^"\\]|\\.)*+")*+\}$')
_MAX_MODIFIERS_LENGTH = 2000  # The search is quadratic in this.
# Such a link holds only under a condition, or says that there is none.
_NO_PLAIN_LINK = re.compile(r'[{,] ?(gci_relation ?=|(maxC|c)ardinality ?= ?"?0\b)')
_DESCRIPTION = re.compile(r'(?<!\\)\s"')
_WORD = re.compile(r"(?:[^\s\\!]+|\\.)++")
_TO_ESCAPE = str.maketrans(
    {"\n": "\\n", "\t": "\\t"} | {character: f"\\{character}" for character in '\\"!{}'}
)

_ID_LISTS = {
    "is_a": "parents",
    "alt_id": "alt_ids",
    "replaced_by": "replaced_by",
    "consider": "consider",
    "xref": "xrefs",
}
_OLD_SYNONYMS = {f"{scope}_synonym": scope for scope in ("exact", "related", "broad", "narrow")}
_PROPERTIES = {"title": "title", "description": "description", "license": "licence"}


def read(text: str) -> Document:
    document, qualified = Document(), list[str]()
    for kind, line, pairs in _stanzas(text):
        if kind == "":
            _read_header(document, pairs)
        elif kind == "[Typedef]":
            tags = dict(pairs)
            document.relations[_plain(tags.get("id", ""))] = _plain(tags.get("name", ""))
        elif kind == "[Term]":
            codes = [word for tag, value in pairs if tag == "id" for word in _words(value)[:1]]
            if len(codes) != 1:
                raise RefusedError(_("Line %(line)d: a [Term] needs one id.") % {"line": line})
            plain = [pair for pair in pairs if not _is_qualified_link(*pair)]
            qualified += codes if len(plain) < len(pairs) else []
            _read_term(document.term(codes[0]), plain)
    warn(document, _("Terms with links left out, as conditional or denied"), qualified)
    return document


def _is_qualified_link(tag: str, value: str) -> bool:
    return tag in ("is_a", "relationship", "intersection_of") and bool(_NO_PLAIN_LINK.search(value))


def _stanzas(text: str) -> Iterator[tuple[str, int, list[tuple[str, str]]]]:
    kind, start, pairs = "", 1, list[tuple[str, str]]()
    for number, line in enumerate(text.replace("\r\n", "\n").replace("\r", "\n").split("\n"), 1):
        line = line.strip()
        if not line or line[0] == "!":
            continue
        if line[0] == "[":
            yield kind, start, pairs
            kind, start, pairs = line.partition("]")[0] + "]", number, []
            continue
        tag, colon, value = line.partition(":")
        if not colon:
            raise RefusedError(_("Line %(line)d is not “tag: value”.") % {"line": number})
        pairs.append((tag.rstrip(), value.lstrip()))
    yield kind, start, pairs


def _read_header(document: Document, pairs: list[tuple[str, str]]) -> None:
    for tag, value in pairs:
        words = _words(value)
        if tag == "data-version":
            document.version = _plain(value)
        elif tag == "import":
            document.imports += words[:1]
        elif tag == "idspace" and len(words) > 1:
            document.prefixes[words[0]] = words[1]
        elif tag == "property_value" and len(words) > 1:
            name, quoted = re.split("[:/]", words[0])[-1], _QUOTED.match(value, value.find('"'))
            if name in _PROPERTIES:
                setattr(document, _PROPERTIES[name], _unescape(quoted[1]) if quoted else words[1])


def _read_term(term: Record, pairs: list[tuple[str, str]]) -> None:
    for tag, value in pairs:
        if tag == "xref":
            # Some databases have a space in their name. A description in quotes may follow.
            term.xrefs.append(_plain(_DESCRIPTION.split(value, maxsplit=1)[0]))
        elif tag in _ID_LISTS:
            getattr(term, _ID_LISTS[tag]).extend(_words(value)[:1])
        elif tag == "name":
            term.label = term.label or _plain(value)
        elif tag == "synonym" or tag in _OLD_SYNONYMS:
            text, scope = _quoted(value)
            term.add_synonym(text, _OLD_SYNONYMS.get(tag) or scope.lower() or "related")
        elif tag == "def":
            term.definition = _quoted(value)[0]
        elif tag == "comment":
            term.comment = _plain(value)
        elif tag == "is_obsolete":
            term.obsolete = _plain(value).lower() == "true"
        elif tag in ("relationship", "intersection_of"):
            words = _words(value.partition(" {")[0])
            if len(words) > 1:
                term.associations.append(words[:2])
            elif tag == "intersection_of":
                term.parents += words


def _unescape(text: str) -> str:
    return _ESCAPE.sub(lambda hit: _ESCAPED.get(hit[1], hit[1]), text) if "\\" in text else text


def _words(value: str) -> list[str]:
    return [_unescape(word) for word in _WORD.findall(_COMMENT.split(value, maxsplit=1)[0])]


def _plain(value: str) -> str:
    text = _COMMENT.split(value, maxsplit=1)[0].rstrip()
    modifiers = text.endswith("}") and _MODIFIERS.search(text, len(text) - _MAX_MODIFIERS_LENGTH)
    return _unescape(text[: modifiers.start()] if modifiers else text)


def _quoted(value: str) -> tuple[str, str]:
    """Return the quoted text and the word after it."""
    match = _QUOTED.match(value)
    return (_unescape(match[1]), match[2]) if match else (_plain(value), "")


def write(document: Document, slug: str) -> bytes:
    lines = ["format-version: 1.4"]
    if document.version:
        lines.append(f"data-version: {_escape(document.version)}")
    lines += [f"idspace: {prefix} {iri}" for prefix, iri in document.prefixes.items()]
    lines += [f"import: {_word(iri)}" for iri in document.imports]
    lines.append(f"ontology: {slug}")
    for name, attribute in _PROPERTIES.items():
        if text := getattr(document, attribute):
            iri = f"http://purl.org/dc/terms/{name}"
            lines.append(f'property_value: {iri} "{_escape(text)}" xsd:string')
    relations = set()
    for term in document.terms.values():
        lines += ["", "[Term]", *_term_lines(term)]
        relations |= {relation for relation, _ in term.associations}
    for relation in sorted(relations):
        lines += ["", "[Typedef]", f"id: {_word(relation)}"]
        if label := document.relations.get(relation):
            lines.append(f"name: {_escape(label)}")
    return "\n".join([*lines, ""]).encode()


def _term_lines(term: Record) -> Iterator[str]:
    yield f"id: {_word(term.code)}"
    yield f"name: {_escape(term.label)}"
    if term.definition:
        yield f'def: "{_escape(term.definition)}" []'
    if term.comment:
        yield f"comment: {_escape(term.comment)}"
    for text in term.synonyms:
        yield f'synonym: "{_escape(text)}" {term.scopes.get(text, "exact").upper()} []'
    for tag, name in _ID_LISTS.items():
        yield from (f"{tag}: {_word(code)}" for code in getattr(term, name))
    for relation, target in term.associations:
        yield f"relationship: {_word(relation)} {_word(target)}"
    if term.obsolete:
        yield "is_obsolete: true"


def _escape(text: str) -> str:
    return text.translate(_TO_ESCAPE)


def _word(text: str) -> str:
    return _escape(text).replace(" ", "\\ ").replace(",", "\\,")
