"""How many cases use some terms, which only the app that keeps cases can say."""

from collections.abc import Callable, Collection

from apps.accounts.models import Member
from apps.ontologies.models import Ontology

Counter = Callable[[Member, Ontology, Collection[str]], int]
_COUNTERS: list[Counter] = []


def counts_cases(counter: Counter) -> Counter:
    """Register a function that counts the cases that carry any of some term ids.

    It must count only the cases that the member may read: a curator who is not a member of a
    case base learns nothing of it, not even a number.
    """
    _COUNTERS.append(counter)
    return counter


def cases_with(member: Member, ontology: Ontology, codes: Collection[str]) -> int:
    return sum(count(member, ontology, codes) for count in _COUNTERS) if codes else 0
