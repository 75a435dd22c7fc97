"""What a query means: each clause is a set of photos, and the operators are set operations."""

from django.utils.translation import gettext as _

from apps.core.query import And, Clause, Filter, Not, Or, Phrase, Words
from apps.index.visible import VisibleIndex
from apps.search import filters
from apps.search.matches import Match, all_of, any_of, literal
from apps.search.ranking import exact
from apps.search.ranking.methods import Method
from apps.search.terms import term_for, terms_of


def match_query(index: VisibleIndex, query: Clause, method: Method, *, infer: bool = True) -> Match:
    """Without `infer`, bare words are as literal as quoted ones, though they may stand apart."""
    tags_only = method is exact
    match query:
        case Words() if infer:
            return method.search(index, query)
        case Words(words):
            terms = terms_of(index, words, forgiving=False, tags_only=tags_only)
            return all_of([exact.carrying(index, term) for term in terms])
        case Phrase(text):
            term = term_for(index, text, forgiving=False, tags_only=tags_only)
            return exact.carrying(index, term)
        case Filter():
            return filters.match_filter(index, query)
        case Not(clause):
            excluded = match_query(index, clause, method, infer=False).found
            return literal(index.visible & ~excluded, _("without %(clause)s") % {"clause": clause})
        case And(()):
            return literal(index.visible)
        case And(clauses) | Or(clauses):
            parts = [match_query(index, clause, method, infer=infer) for clause in clauses]
            return all_of(parts) if isinstance(query, And) else any_of(parts)
