"""What a query means: each clause is a set of photos, and the operators are set operations."""

from django.utils.translation import gettext as _

from apps.core.query import And, Clause, Filter, Not, Or, Phrase, Words
from apps.index.visible import Scope
from apps.search import filters
from apps.search.matches import Match, all_of, any_of, literal
from apps.search.ranking import exact
from apps.search.ranking.methods import Method
from apps.search.terms import term_for, terms_of


def match_query(scope: Scope, query: Clause, method: Method, *, infer: bool = True) -> Match:
    """Without `infer`, bare words are as literal as quoted ones, though they may stand apart."""
    tags_only = method is exact
    match query:
        case Words() if infer:
            return method.search(scope, query)
        case Words(words):
            terms = terms_of(scope, words, forgiving=False, tags_only=tags_only)
            return all_of([exact.carrying(scope, term) for term in terms])
        case Phrase(text):
            return exact.carrying(
                scope, term_for(scope, text, forgiving=False, tags_only=tags_only)
            )
        case Filter():
            return filters.match_filter(scope, query)
        case Not(clause):
            excluded = match_query(scope, clause, method, infer=False).found
            return literal(scope.visible & ~excluded, _("without %(clause)s") % {"clause": clause})
        case And(()):
            return literal(scope.visible)
        case And(clauses) | Or(clauses):
            parts = [match_query(scope, clause, method, infer=infer) for clause in clauses]
            return all_of(parts) if isinstance(query, And) else any_of(parts)
