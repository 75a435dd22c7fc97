"""The query language: text in, a tree of clauses out. docs/search.md describes it."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from django.utils.translation import gettext as _
from lark import Lark, Token, Transformer, UnexpectedInput

from apps.core.errors import RefusedError
from apps.core.text import clean_line

MAX_LENGTH = 2000
MAX_TERMS = 60

_GRAMMAR = r"""
    ?either: every (_OR every)*
    ?every: run (_AND run)*
    run: term+
    ?term: WORD | PHRASE -> phrase | FILTER -> filter
        | (_NOT | _MINUS) term -> negation | "(" either ")"

    _OR.3: /OR(?![^\s("“])/
    _AND.3: /AND(?![^\s("“])/
    _NOT.3: /NOT(?![^\s("“])/
    _MINUS.3: /-(?=[^\s)])/
    FILTER.2: /[a-zA-Z]+:/ (PHRASE | /[^\s()"“][^\s()]*/)
    PHRASE: /"(\\.|[^"\\])*"/ | /[“„][^“”"]*[“”"]/
    WORD: /(?![a-zA-Z]+:["“])[^\s()"“„][^\s()]*/
    %ignore " "
"""


@dataclass(frozen=True)
class Words:
    """Adjacent bare words: the only clause that forgives and infers."""

    words: tuple[str, ...]

    def __str__(self) -> str:
        return " ".join(self.words)


@dataclass(frozen=True)
class Phrase:
    text: str

    def __str__(self) -> str:
        return '"' + re.sub(r'(["\\])', r"\\\1", self.text) + '"'


@dataclass(frozen=True)
class Filter:
    name: str
    value: str

    def __str__(self) -> str:
        needs_quotes = re.search(r'[\s()"“„]|^$', self.value)
        return f"{self.name}:{Phrase(self.value) if needs_quotes else self.value}"


@dataclass(frozen=True)
class Not:
    clause: "Clause"

    def __str__(self) -> str:
        is_one_term = isinstance(self.clause, Phrase | Filter) or " " not in str(self.clause)
        return f"-{self.clause}" if is_one_term else f"-({self.clause})"


@dataclass(frozen=True)
class And:
    """With no clauses, this is every photo."""

    clauses: tuple["Clause", ...]

    def __str__(self) -> str:
        parts = []
        for before, clause in zip((None, *self.clauses), self.clauses, strict=False):
            if isinstance(before, Words) and isinstance(clause, Words):
                parts.append("AND")
            is_inner = isinstance(clause, Or | And) and len(self.clauses) > 1
            parts.append(f"({clause})" if is_inner else str(clause))
        return " ".join(parts)


@dataclass(frozen=True)
class Or:
    clauses: tuple["Clause", ...]

    def __str__(self) -> str:
        return " OR ".join(map(str, self.clauses))


Clause = Words | Phrase | Filter | Not | And | Or


class _Builder(Transformer):
    def either(self, clauses: list[Clause]) -> Clause:
        return Or(tuple(clauses))

    def every(self, clauses: list[Clause]) -> Clause:
        return And(tuple(part for clause in clauses for part in parts_of(clause)))

    def run(self, terms: list[Clause | Token]) -> Clause:
        clauses: list[Clause] = []
        for before, term in zip([None, *terms], terms, strict=False):
            if not isinstance(term, Token):
                clauses += parts_of(term)
            elif isinstance(before, Token) and isinstance(clauses[-1], Words):
                clauses[-1] = Words((*clauses[-1].words, str(term)))
            else:
                clauses.append(Words((str(term),)))
        return clauses[0] if len(clauses) == 1 else And(tuple(clauses))

    def negation(self, terms: list[Clause | Token]) -> Clause:
        return Not(self.run(terms))

    def phrase(self, tokens: list[Token]) -> Clause:
        return Phrase(_unquoted(tokens[0]))

    def filter(self, tokens: list[Token]) -> Clause:
        name, value = tokens[0].split(":", 1)
        return Filter(name.lower(), _unquoted(value))


_parser = Lark(_GRAMMAR, start="either", parser="lalr", lexer="basic", transformer=_Builder())


def parse(text: str) -> And:
    """Return the clauses that must all hold, or refuse with what to change."""
    if len(text) > MAX_LENGTH:
        message = _("A search can be at most %(most)d characters long.")
        raise RefusedError(message % {"most": MAX_LENGTH})
    text = clean_line(text)
    if not text:
        return And(())
    try:
        if sum(1 for _token in _parser.lex(text)) > MAX_TERMS:
            message = _("A search can have at most %(most)d words, operators and brackets.")
            raise RefusedError(message % {"most": MAX_TERMS})
        return And(parts_of(_parser.parse(text)))  # type: ignore[arg-type]
    except UnexpectedInput as error:
        raise RefusedError(_explain(error, text)) from error


def parts_of(clause: Clause) -> tuple[Clause, ...]:
    return clause.clauses if isinstance(clause, And) else (clause,)


def narrowed(query: And, clause: Clause) -> And:
    return query if clause in query.clauses else And((*query.clauses, clause))


def split_off(query: And, name: str) -> tuple[And, Filter | None]:
    """Return a query without the last filter of this name that must hold, and that filter."""
    named = [each for each in query.clauses if isinstance(each, Filter) and each.name == name]
    last = named[-1] if named else None
    return And(tuple(each for each in query.clauses if each != last)), last


def wanted_words(clause: Clause) -> list[Words]:
    """Return the bare-word clauses that are not negated."""
    if isinstance(clause, And | Or):
        return [words for part in clause.clauses for words in wanted_words(part)]
    return [clause] if isinstance(clause, Words) else []


def with_filters(clause: Clause, changed: Callable[[Filter], Filter]) -> Clause:
    """Return the clause with each of its filters passed through a function."""
    match clause:
        case Filter():
            return changed(clause)
        case Not(inner):
            return Not(with_filters(inner, changed))
        case And(parts) | Or(parts):
            return type(clause)(tuple(with_filters(part, changed) for part in parts))
    return clause


def _unquoted(text: str) -> str:
    if text[0] == '"':
        return re.sub(r'\\(["\\])', r"\1", text[1:-1])
    return text[1:-1] if text[0] in "“„" else str(text)


def _explain(error: UnexpectedInput, text: str) -> str:
    token = getattr(error, "token", None)
    if token is None:
        return _("The quote near character %(at)d is never closed.") % {"at": error.column}
    if token.type != "$END":
        message = _("“%(token)s” at character %(at)d is out of place.")
        return message % {"token": token, "at": error.column}
    if text.count("(") > text.count(")"):
        return _("A bracket is opened and never closed.")
    return _("“%(token)s” needs something after it.") % {"token": text.split()[-1]}
