"""XML entities as Protégé writes them, short names for IRIs, and no others."""

import re
from typing import Any, NoReturn
from xml.parsers import expat
from xml.sax.saxutils import escape

from django.conf import settings
from django.utils.translation import gettext as _

from apps.core.errors import RefusedError, TooLargeError

MAX_ENTITIES = 1000
MAX_ENTITY_LENGTH = 1000
_REFERENCE = re.compile(r"&([^\s&;#]{1,200});")
_PREDEFINED = {"amp": "&", "lt": "<", "gt": ">", "quot": '"', "apos": "'"}


class _RootReachedError(Exception):
    pass


def with_plain_entities(text: str) -> tuple[bytes, dict[str, str]]:
    """Return well-formed XML whose entities are safe to expand, and its root's attributes.

    The RDF parser sets no limit on expansion, so it gets a prologue written here.
    """
    data = text.lstrip().encode()
    entities, root, start = _prologue(data)
    # The RDF parser would honour a declaration even in the middle of the document.
    if data.find(b"<!ENTITY", start) >= 0:
        raise RefusedError(_("An entity is declared outside the file's DOCTYPE."))
    added = sum(len(entities.get(match[1], "")) for match in _REFERENCE.finditer(text))
    if added > _most_expansion(data):
        _refuse_expansion()
    quoted = {name: escape(value, {'"': "&quot;"}) for name, value in entities.items()}
    declarations = "".join(f'<!ENTITY {name} "{value}">' for name, value in quoted.items())
    # The same number of lines, so that a message names the right one.
    blank_lines = "\n" * data.count(b"\n", 0, start)
    safe = f"<!DOCTYPE RDF [{declarations}]>{blank_lines}".encode() + data[start:]
    # Nor would it notice that a download broke off between two terms.
    _parse(expat.ParserCreate("utf-8"), safe)
    return safe, root


def _prologue(data: bytes) -> tuple[dict[str, str], dict[str, str], int]:
    """Return the expanded entities, the root's attributes and where the root starts."""
    entities: dict[str, str] = {}
    parser = expat.ParserCreate("utf-8")

    def declare(name: str, is_parameter: bool, value: str | None, *source: Any) -> None:
        if is_parameter or value is None:
            message = _("The entity “%s” is not plain text. Nothing outside the file is read.")
            raise RefusedError(message % name[:60])
        entities[name] = _expanded(value, entities)

    def stop(name: str, attributes: dict[str, str]) -> None:
        raise _RootReachedError(attributes, parser.CurrentByteIndex)

    parser.EntityDeclHandler, parser.StartElementHandler = declare, stop
    try:
        _parse(parser, data)
    except _RootReachedError as reached:
        attributes, start = reached.args
        return entities, attributes, start
    raise AssertionError("XML without a root does not parse.")


def _parse(parser: expat.XMLParserType, data: bytes) -> None:
    try:
        parser.Parse(data, True)
    except expat.ExpatError as error:
        message = _("The XML is damaged or ends early: %s.")
        raise RefusedError(message % error) from error


def _expanded(value: str, entities: dict[str, str]) -> str:
    def meaning(reference: re.Match[str]) -> str:
        text = _PREDEFINED.get(reference[1], entities.get(reference[1]))
        if text is None:
            raise RefusedError(_("The entity “%s” is used before it is declared.") % reference[1])
        return text

    if len(value) > MAX_ENTITY_LENGTH or len(entities) == MAX_ENTITIES:
        _refuse_expansion()
    value = _REFERENCE.sub(meaning, value)
    if len(value) > MAX_ENTITY_LENGTH:
        _refuse_expansion()
    return value


def _most_expansion(data: bytes) -> int:
    return min(10 * len(data) + 2**20, settings.MAX_ONTOLOGY_BYTES)


def _refuse_expansion() -> NoReturn:
    raise TooLargeError(
        _("The file's XML entities expand too far. They may only abbreviate IRIs and short texts.")
    )
