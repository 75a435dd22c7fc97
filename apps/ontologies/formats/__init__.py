"""Ontology files. Reading goes by content, writing by the format's name."""

import gzip
import io
import re
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from bs4.dammit import EncodingDetector
from django.conf import settings
from django.utils.translation import gettext as _

from apps.core.errors import RefusedError, TooLargeError
from apps.files.tables import OLD_EXCEL_START, ZIP_START
from apps.files.text import text_of
from apps.ontologies.formats import obo, rdf_reading, rdf_writing, table
from apps.ontologies.records import Document
from apps.ontologies.tidying import tidy

GZIP_START = b"\x1f\x8b"
_COMMENTS = r"(?:\s|[#!][^\n\r]*+)*+"
_XML = re.compile(r"\s*<(?:\?xml|!|[\w.-]+(?::[\w.-]+)?\s|html>)")
_TURTLE = re.compile(
    _COMMENTS + r"(?:@prefix|@base|(?i:prefix\s+\S*:|base\s+<)|<[^>\s]*>|_:|\[\s*\])"
)
_OBO = re.compile(
    _COMMENTS
    + r"(?:format-version\s*:|(?:[\w-]+:[^\n\r]*+"
    + _COMMENTS
    + r")*+\[T(?:erm|ypedef)\])"
)
_OTHER_SYNTAX = re.compile(_COMMENTS + r"(?:(?:Prefix|Ontology)\s*(?:\(|:\s*\S*\s*<)|\[?\s*\{)")


@dataclass(frozen=True)
class Format:
    label: str
    endings: tuple[str, ...]
    media_type: str


FORMATS = {
    "obo": Format("OBO", (".obo",), "text/plain; charset=utf-8"),
    "owl": Format("OWL (RDF/XML)", (".owl", ".rdf", ".xml"), "application/rdf+xml"),
    "ttl": Format("OWL (Turtle)", (".ttl",), "text/turtle"),
    "skos": Format("SKOS (Turtle)", (".skos.ttl", ".skos"), "text/turtle"),
    "skos-xml": Format("SKOS (RDF/XML)", (".skos.rdf", ".skos.xml"), "application/rdf+xml"),
    "csv": Format("CSV", (".csv",), "text/csv; charset=utf-8"),
}


def read_file(path: Path) -> Document:
    try:
        with path.open("rb") as file:
            return read(within_limit(file))
    except (OSError, RefusedError) as error:
        raise RefusedError(f"{path}: {getattr(error, 'strerror', None) or error}") from error


def read(data: bytes) -> Document:
    if data.startswith(GZIP_START):
        try:
            data = within_limit(gzip.GzipFile(fileobj=io.BytesIO(data)))
        except (OSError, EOFError, zlib.error) as error:
            raise RefusedError(_("The gzip file is damaged: %s") % error) from error
    return tidy(_parse(data))


def within_limit(file: IO[bytes] | gzip.GzipFile) -> bytes:
    data = file.read(settings.MAX_ONTOLOGY_BYTES + 1)
    if len(data) > settings.MAX_ONTOLOGY_BYTES:
        message = _("The ontology is over the limit of %(most)d MB.")
        raise TooLargeError(message % {"most": settings.MAX_ONTOLOGY_BYTES >> 20})
    return data


def _parse(data: bytes) -> Document:
    if data.startswith((ZIP_START, OLD_EXCEL_START)):
        return table.read(data)
    text = text_of(data, EncodingDetector.find_declared_encoding(data) or "windows-1252")
    if not text.strip():
        raise RefusedError(_("The file is empty."))
    if _XML.match(text):
        return rdf_reading.read_xml(text)
    if _TURTLE.match(text):
        return rdf_reading.read_turtle(text)
    if _OBO.match(text):
        return obo.read(text)
    if _OTHER_SYNTAX.match(text):
        raise rdf_reading.unread_syntax(_("JSON, or OWL's functional or Manchester syntax"))
    return table.read(data)


def format_named_by(path: Path) -> str:
    endings = {ending: name for name, format in FORMATS.items() for ending in format.endings}
    fitting = [ending for ending in endings if path.name.lower().endswith(ending)]
    if not fitting:
        raise RefusedError(_("End the file's name with one of: %s.") % ", ".join(endings))
    return endings[max(fitting, key=len)]


def write(document: Document, slug: str, format: str) -> bytes:
    if format == "obo":
        return obo.write(document, slug)
    if format == "csv":
        return table.write(document)
    media_type = FORMATS[format].media_type
    return rdf_writing.write(document, slug, media_type, as_skos=format.startswith("skos"))
