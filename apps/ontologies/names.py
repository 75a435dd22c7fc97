"""Which term a typed id, label or synonym means."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from enum import IntEnum

from django.utils.translation import gettext as _

from apps.core.errors import RefusedError
from apps.ontologies.graph import successor
from apps.ontologies.records import MAX_ID_LENGTH, Record

_SEPARATORS = re.compile(r"[\s_:\-‐-―\0]+")
_ID_AT_END = re.compile(r" \[\[(.+)\]\]\Z")


class Kind(IntEnum):
    """The kinds of name, strongest first."""

    ID = 0
    ALT_ID = 1
    LABEL = 2
    SHORT_ID = 3
    SYNONYM = 4
    INEXACT_SYNONYM = 5


@dataclass(frozen=True)
class Resolution:
    found: dict[str, Record]  # the live term, by the text that was asked for
    problems: dict[str, str]  # why there is none, for all the other texts


def name_key(text: str) -> str:
    """Make `FINE_LINEAR`, `Fine-linear` and `fine linear` one name."""
    folded = unicodedata.normalize("NFKC", text).casefold()
    return (_SEPARATORS.sub(" ", folded).strip() or folded.strip())[:MAX_ID_LENGTH]


def as_typed(code: str, label: str) -> str:
    """Name a term in a text box: readable by its label, and unambiguous by its id."""
    return f"{label} [[{code}]]"


def typed_id(text: str) -> str:
    """Return the id in a text that `as_typed` made, and any other text as it is."""
    found = _ID_AT_END.search(text := text.strip())
    return found[1] if found else text


def check_slug(slug: str) -> None:
    """Check the short name of an ontology or a case base."""
    if not re.fullmatch(r"[A-Za-z0-9_-]{1,60}", slug):
        raise RefusedError(_("A short name has 1 to 60 letters, digits, hyphens or underscores."))


def names_of(term: Record) -> Iterator[tuple[Kind, str]]:
    yield Kind.ID, term.code
    if "://" in term.code:
        yield Kind.SHORT_ID, term.short_code
    for alt_id in term.alt_ids:
        yield Kind.ALT_ID, alt_id
    yield Kind.LABEL, term.label
    for synonym in term.synonyms:
        yield Kind.INEXACT_SYNONYM if synonym in term.scopes else Kind.SYNONYM, synonym


def resolve_among(terms: Mapping[str, Record], texts: Iterable[str]) -> Resolution:
    """Resolve texts among these terms, which must include the terms that replace them."""
    keys = {text: name_key(text) for text in texts}
    wanted = set(keys.values())
    named = defaultdict(list)
    for term in terms.values():
        for kind, name in names_of(term):
            if (key := name_key(name)) in wanted:
                named[key].append((kind, name, term))
    resolution = Resolution({}, {})
    for text, key in keys.items():
        meant = [terms[code] for code in _best(text, named[key], terms.get)]
        if len(meant) == 1:
            resolution.found[text] = meant[0]
        else:
            resolution.problems[text] = _problem(text, meant, is_known=bool(named[key]))
    return resolution


def _best(
    text: str, matches: list[tuple[Kind, str, Record]], find: Callable[[str], Record | None]
) -> list[str]:
    typed = text.strip()
    ranked = defaultdict(set)
    for kind, name, term in matches:
        if (code := successor(term.code, find)) is not None:
            rank = (kind, term.obsolete, name.casefold() != typed.casefold(), name != typed)
            ranked[rank].add(code)
    return sorted(ranked[min(ranked)]) if ranked else []


def _problem(text: str, meant: list[Record], *, is_known: bool) -> str:
    if meant:
        terms = ", ".join(f"{term.label} ({term.code})" for term in meant[:10])
        message = _("“%(text)s” names several terms: %(terms)s. Use the id.")
        return message % {"text": text, "terms": terms}
    if is_known:
        return _("“%(text)s” is retired, and no single term replaces it.") % {"text": text}
    return _("“%(text)s” is not a term of this ontology.") % {"text": text}
