"""The vocabularies of RDF ontologies, and the way between a term's id and its IRI."""

import re
from urllib.parse import quote, unquote

from pyoxigraph import NamedNode

RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
RDFS = "http://www.w3.org/2000/01/rdf-schema#"
OWL = "http://www.w3.org/2002/07/owl#"
SKOS = "http://www.w3.org/2004/02/skos/core#"
SKOS_XL = "http://www.w3.org/2008/05/skos-xl#"
DC = "http://purl.org/dc/elements/1.1/"
DCTERMS = "http://purl.org/dc/terms/"
OBO = "http://purl.obolibrary.org/obo/"
OBO_IN_OWL = "http://www.geneontology.org/formats/oboInOwl#"
# For ids that are no IRI, such as RID5700. The domain is reserved, so it is nobody's.
LOCAL = "https://tagsite.invalid/id/"

THING = OWL + "Thing"
DEFINITION = OBO + "IAO_0000115"
REPLACED_BY = OBO + "IAO_0100001"

_OBO_IRI = re.compile(re.escape(OBO) + r"([A-Za-z][A-Za-z0-9]*)_([\w.-]+)")


def code_of(iri: str) -> str:
    if iri.startswith(LOCAL):
        return unquote(iri.removeprefix(LOCAL).removeprefix("#"))
    match = _OBO_IRI.fullmatch(iri)
    return f"{match[1]}:{match[2]}" if match else iri


def iri_of(code: str) -> str:
    """Return an IRI that `code_of` turns back into the id."""
    is_iri = "://" in code or code.startswith("urn:")
    iri = code if is_iri else OBO + code.replace(":", "_", 1)
    return iri if code_of(iri) == code and is_valid(iri) else LOCAL + quote(code, safe="")


def is_valid(iri: str) -> bool:
    try:
        NamedNode(iri)
    except ValueError:
        return False
    return True
