"""Showing cases without their answers: at random, or in the order of a lesson."""

from collections.abc import Sequence

from django.utils.translation import gettext as _

from apps.cases.models import Case, CaseBase
from apps.cases.selectors import terms_of
from apps.cases.snapshots import snapshot_of
from apps.core.errors import RefusedError
from apps.ontologies.records import Record
from apps.ontologies.selectors import last_parents, resolve

MAX_LESSON_CASES = 200


def random_case(base: CaseBase, *, after: Sequence[int] = ()) -> Case | None:
    return base.cases.exclude(pk__in=after).order_by("?").first() or base.cases.first()


def lesson_of(base: CaseBase, ids: Sequence[int]) -> list[int]:
    """Return those of the chosen cases that the base still has, in the order given."""
    chosen = list(dict.fromkeys(ids))
    if len(chosen) > MAX_LESSON_CASES:
        message = _("A lesson can hold at most %(most)d cases.")
        raise RefusedError(message % {"most": MAX_LESSON_CASES})
    present = set(base.cases.filter(pk__in=chosen).values_list("pk", flat=True))
    return [pk for pk in chosen if pk in present]


def question_and_answer(case: Case) -> tuple[list[Record], list[Record]]:
    """Return the terms that give away neither the assessment nor the outcome, and the others."""
    base, terms = case.base, terms_of(case)
    learnt = snapshot_of(base, needing=[term.code for term in terms if not term.obsolete]).learnt
    index = learnt.vocabulary.index
    outcomes = resolve(base.ontology, ["outcome"]).found.values()
    heads = [base.assessment, *(term.code for term in outcomes)]
    below = learnt.model.hierarchy.descendants[[index[code] for code in heads if code in index]]
    own = resolve(base.ontology, [case.outcome]).found.values()
    hidden = {*below.indices, *learnt.vocabulary.outcome_like, *(index.get(t.code) for t in own)}

    def gives_away(term: Record) -> bool:
        # A retired term has left the hierarchy, so it is judged by where it last stood.
        places = last_parents(base.ontology, term.code) if term.obsolete else [term.code]
        return any(index[code] in hidden for code in places if code in index)

    given = [term for term in terms if not gives_away(term)]
    return given, [term for term in terms if term not in given]
