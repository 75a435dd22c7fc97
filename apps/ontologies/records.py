"""An ontology as plain values, the same whether it comes from a file or from the database."""

import re
from dataclasses import dataclass, field, fields
from typing import Any

from django.utils.translation import gettext as _

from apps.core.errors import TooLargeError

MAX_ID_LENGTH = 500
MAX_TITLE_LENGTH = 200
MAX_TERMS = 500_000
# A site's own terms get ids with this prefix, which no release uses.
LOCAL_PREFIX = "LOCAL:"
# How a synonym relates to the label, where it does not mean the same.
SCOPES = ("related", "broad", "narrow")
DEFAULT_RELATION = "related"

TermState = dict[str, Any]


@dataclass(slots=True)
class Record:
    """One term. It names other terms by id, and those need not be declared."""

    code: str  # the source's own id, such as HP:0001250
    label: str = ""
    definition: str = ""
    comment: str = ""
    synonyms: list[str] = field(default_factory=list)
    scopes: dict[str, str] = field(default_factory=dict)  # by synonym, for the inexact ones
    alt_ids: list[str] = field(default_factory=list)
    xrefs: list[str] = field(default_factory=list)
    parents: list[str] = field(default_factory=list)
    associations: list[list[str]] = field(default_factory=list)  # [relation, target]
    obsolete: bool = False
    replaced_by: list[str] = field(default_factory=list)
    consider: list[str] = field(default_factory=list)  # suggestions, which cases do not follow

    @property
    def short_code(self) -> str:
        return short(self.code)

    @property
    def scoped_synonyms(self) -> list[tuple[str, str]]:
        return [(text, self.scopes.get(text, "")) for text in self.synonyms]

    @property
    def links(self) -> set[str]:
        """The ids of its parents and of its associations' targets."""
        return {*self.parents, *(target for _, target in self.associations)}

    def state(self) -> TermState:
        """Return what is filled in, as JSON. `Record(code, **state)` is the same record."""
        return {name: value for name in STATE_FIELDS if (value := getattr(self, name))}

    def add_synonym(self, text: str, scope: str = "") -> None:
        self.synonyms.append(text)
        if scope in SCOPES:
            self.scopes[text] = scope


STATE_FIELDS = tuple(each.name for each in fields(Record))[1:]


@dataclass
class Document:
    terms: dict[str, Record] = field(default_factory=dict)  # by id
    title: str = ""
    description: str = ""
    version: str = ""
    licence: str = ""
    prefixes: dict[str, str] = field(default_factory=dict)  # what "SYMP" in an id stands for
    relations: dict[str, str] = field(default_factory=dict)  # the label of each, by id
    imports: list[str] = field(default_factory=list)  # listed, never fetched
    warnings: list[str] = field(default_factory=list)

    def term(self, code: str) -> Record:
        """Return the term with this id, declaring it if it is new."""
        if code not in self.terms:
            if len(self.terms) == MAX_TERMS:
                message = _("The file has more than the limit of %(most)d terms.")
                raise TooLargeError(message % {"most": MAX_TERMS})
            self.terms[code] = Record(code)
        return self.terms[code]


def short(code: str) -> str:
    """Return the last part of an id that is an IRI, and any other id as it is."""
    return re.split("[/#]", code.rstrip("/#"))[-1] if "://" in code else code
