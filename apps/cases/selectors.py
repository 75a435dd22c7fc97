"""Reading case bases. Everything starts from `base_for`, which a non-member cannot pass."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from django.db.models import Count, QuerySet
from django.shortcuts import get_object_or_404

from apps.accounts.models import Member
from apps.cases import learning
from apps.cases.models import Case, CaseBase, CaseChange, CaseImage
from apps.cases.snapshots import snapshot_of
from apps.cases.vocabulary import scale_labels
from apps.engine.ontology.hierarchy import members
from apps.engine.ontology.visual import SCALES
from apps.files.tables import write_table
from apps.ontologies.models import Name, Ontology
from apps.ontologies.names import Kind, key_of
from apps.ontologies.records import Record
from apps.ontologies.selectors import current_terms, records_of, resolve

MOST_SEARCH_WORDS = 12


@dataclass(frozen=True)
class Shown:
    """A case with its terms as they stand today."""

    case: Case
    terms: list[Record]

    @property
    def ids(self) -> list[str]:
        return [term.code for term in self.terms]

    @property
    def labels(self) -> list[str]:
        return [term.label for term in self.terms]


def bases_of(member: Member) -> QuerySet[CaseBase]:
    return CaseBase.objects.visible_to(member).select_related("ontology")


def with_counts(bases: QuerySet[CaseBase]) -> QuerySet[CaseBase]:
    return bases.annotate(case_count=Count("cases")).order_by("title", "pk")


def base_for(member: Member, slug: str) -> CaseBase:
    return get_object_or_404(bases_of(member), slug=slug)


def case_in(base: CaseBase, pk: int) -> Case:
    return get_object_or_404(base.cases, pk=pk)


def image_in(base: CaseBase, member: Member, pk: int) -> CaseImage:
    images = CaseImage.objects.visible_to(member).select_related("case")
    image = get_object_or_404(images, case__base=base, pk=pk)
    image.case.base = base
    return image


def member_in(base: CaseBase, name: str) -> Member:
    return get_object_or_404(base.memberships, member__key=Member.key_of(name)).member


def outcomes_of(base: CaseBase) -> list[str]:
    outcomes = base.cases.exclude(outcome="").values_list("outcome", flat=True)
    return list(outcomes.order_by("outcome").distinct())


def first_images(case_ids: Collection[int]) -> dict[int, int]:
    """Return the id of each case's first confirmed image."""
    images = CaseImage.objects.filter(case__in=case_ids, confirmed=True)
    return dict(images.order_by("-pk").values_list("case", "pk"))


def shown(base: CaseBase, cases: Iterable[Case]) -> list[Shown]:
    cases = list(cases)
    terms = current_terms(base.ontology, (code for case in cases for code in case.terms))
    return [
        Shown(case, list({terms[code].code: terms[code] for code in case.terms}.values()))
        for case in cases
    ]


def shown_by_id(base: CaseBase, ids: Sequence[int]) -> list[Shown]:
    found = base.cases.in_bulk(ids)
    return shown(base, (found[pk] for pk in ids if pk in found))


def others_of_patient(case: Case) -> list[Shown]:
    others = case.base.cases.filter(patient=case.patient).exclude(pk=case.pk)
    return shown(case.base, others[:100] if case.patient else [])


def search(base: CaseBase, text: str, patient: str | None = None) -> list[int]:
    """Return the ids of the cases that have the term that the text names, or all of its words."""
    if patient:
        own = base.cases.filter(patient=patient).values_list("pk", flat=True)
        return sorted(set(own) & set(search(base, text)))
    if not text.strip():
        return list(base.cases.values_list("pk", flat=True))
    if term := resolve(base.ontology, [text]).found.get(text):
        return sorted(_having(base, [term.code]) | _containing(base, key_of(text)))
    # Ids are left out: every IRI would match "http".
    labels = Name.objects.filter(ontology=base.ontology, kind__gte=Kind.LABEL)
    names = labels.values_list("term__code", flat=True)
    matches = [
        _containing(base, word) | _having(base, names.filter(key__contains=word))
        for word in key_of(text).split()[:MOST_SEARCH_WORDS]
    ]
    return sorted(set.intersection(*matches))


def history_of(case: Case) -> list[tuple[CaseChange, dict[str, list[str]]]]:
    """Return each change with its fields' values before and after, as text."""
    changes = list(case.history.select_related("author")[:200])
    codes = {code for each in changes for side in each.changes.get("terms", []) for code in side}
    records = records_of(case.base.ontology, codes)

    def text(value: str | list[str]) -> str:
        return value if isinstance(value, str) else "; ".join(records[c].label for c in value)

    return [
        (change, {name: list(map(text, sides)) for name, sides in change.changes.items()})
        for change in changes
    ]


def quiz_terms(base: CaseBase, terms: list[Record]) -> list[Record]:
    """Return the terms that give away neither the assessment nor the outcome."""
    learnt = snapshot_of(base, needing=[term.code for term in terms if not term.obsolete]).learnt
    index = learnt.vocabulary.index
    outcomes = [*outcomes_of(base), "outcome"]
    heads = [
        base.assessment,
        *(term.code for term in resolve(base.ontology, outcomes).found.values()),
    ]
    hidden = learnt.model.hierarchy.descendants[[index[code] for code in heads if code in index]]
    return [term for term in terms if term.code in index and index[term.code] not in hidden.indices]


def random_case(base: CaseBase, *, after: int | None = None) -> Case | None:
    return base.cases.exclude(pk=after or 0).order_by("?").first() or base.cases.first()


def levels_of(learnt: learning.Learnt | None, image: CaseImage) -> list[dict[str, Any]]:
    """Return each scale's level, and whether a curator, their examples or quantiles gave it."""
    read = learning.read_levels(learnt.classifiers, image.measures) if learnt else {}
    levels = []
    for scale in SCALES:
        source = None
        if scale.name in image.set_levels:
            source = "set"
        elif learnt and scale.name in read:
            source = "learnt" if scale.name in learnt.curated else "quantiles"
        levels.append(
            {
                "scale": scale.name,
                "label": scale_labels()[scale.name][0],
                "level": (read | image.set_levels).get(scale.name),
                "choices": list(range(1, scale.levels + 1)),
                "source": source,
            }
        )
    return levels


def export_table(base: CaseBase) -> Iterator[bytes]:
    """Yield a plain case table, with a column of labels for people that an import ignores."""
    rows = (
        [
            each.case.reference,
            each.case.patient,
            each.ids,
            each.labels,
            each.case.outcome,
            each.case.notes,
        ]
        for each in shown(base, base.cases.all())
    )
    return write_table(["reference", "patient", "terms", "labels", "outcome", "notes"], rows)


def count_cases_with(member: Member, ontology: Ontology, codes: Collection[str]) -> int:
    """Only the member's own bases count, as even a number would tell of the others."""
    if not codes:
        return 0
    wanted = set(codes)
    cases = Case.objects.filter(base__ontology=ontology, base__memberships__member=member)
    return sum(not wanted.isdisjoint(terms) for terms in cases.values_list("terms", flat=True))


def _containing(base: CaseBase, key: str) -> set[int]:
    return set(base.cases.filter(searchable__contains=key).values_list("pk", flat=True))


def _having(base: CaseBase, codes: Iterable[str]) -> set[int]:
    """Return the cases with any of these terms, or with one below them."""
    snapshot = snapshot_of(base)
    hierarchy = snapshot.learnt.model.hierarchy
    wanted = np.zeros(hierarchy.size, np.float32)
    for term in snapshot.learnt.vocabulary.numbers(codes):
        wanted[members(hierarchy.descendants, term)] = 1
    return set(snapshot.case_ids[snapshot.ranker.cases.terms @ wanted > 0].tolist())
