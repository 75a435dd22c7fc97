"""Reading case bases. Everything starts from `base_for`, which a non-member cannot pass."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from django.db.models import Count, OuterRef, QuerySet, Subquery
from django.db.models.functions import Coalesce
from django.shortcuts import get_object_or_404

from apps.accounts.models import Member
from apps.cases.models import FIELD_NAMES, Case, CaseBase, CaseChange, CaseImage
from apps.ontologies.models import Ontology
from apps.ontologies.records import Record
from apps.ontologies.selectors import current_terms, records_of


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
    cases = Case.objects.filter(base=OuterRef("pk")).order_by().values("base")
    count = Subquery(cases.annotate(count=Count("pk")).values("count"))
    return bases.annotate(case_count=Coalesce(count, 0))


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
    return get_object_or_404(base.memberships, member__key=Member.username_key(name)).member


def outcomes_of(base: CaseBase) -> list[str]:
    outcomes = base.cases.exclude(outcome="").values_list("outcome", flat=True)
    return list(outcomes.order_by("outcome").distinct())


def with_images(cases: Sequence[Shown]) -> list[tuple[Shown, int | None]]:
    """Pair each case with the id of its first confirmed image."""
    images = CaseImage.objects.filter(case__in=[each.case.pk for each in cases], confirmed=True)
    first = dict(images.order_by("-pk").values_list("case", "pk"))
    return [(each, first.get(each.case.pk)) for each in cases]


def waiting_images(base: CaseBase, member: Member) -> QuerySet[CaseImage]:
    """Return the images that only this member sees, until they confirm them."""
    return CaseImage.objects.filter(case__base=base, uploader=member, confirmed=False)


def shown(base: CaseBase, cases: Iterable[Case]) -> list[Shown]:
    cases = list(cases)
    terms = current_terms(base.ontology, (code for case in cases for code in case.terms))
    distinct = ({terms[code].code: terms[code] for code in case.terms} for case in cases)
    return [Shown(case, list(own.values())) for case, own in zip(cases, distinct, strict=True)]


def terms_of(case: Case) -> list[Record]:
    return shown(case.base, [case])[0].terms


def shown_by_id(base: CaseBase, ids: Sequence[int]) -> list[Shown]:
    found = base.cases.in_bulk(ids)
    return shown(base, (found[pk] for pk in ids if pk in found))


def others_of_patient(case: Case) -> list[Shown]:
    others = case.base.cases.filter(patient=case.patient).exclude(pk=case.pk)
    return shown(case.base, others[:100] if case.patient else [])


def history_of(case: Case) -> list[tuple[CaseChange, dict[Any, list[str]]]]:
    """Return each change with its fields' values before and after, as text."""
    changes = list(case.history.select_related("author")[:200])
    codes = {code for each in changes for side in each.changes.get("terms", []) for code in side}
    records = records_of(case.base.ontology, codes)

    def text(value: str | list[str]) -> str:
        return value if isinstance(value, str) else "; ".join(records[c].label for c in value)

    return [
        (change, {FIELD_NAMES[name]: [*map(text, sides)] for name, sides in change.changes.items()})
        for change in changes
    ]


def count_cases_with(member: Member, ontology: Ontology, codes: Collection[str]) -> int:
    """Only the member's own bases count, as even a number would tell of the others."""
    if not codes:
        return 0
    wanted = set(codes)
    cases = Case.objects.filter(base__ontology=ontology, base__memberships__member=member)
    return sum(not wanted.isdisjoint(terms) for terms in cases.values_list("terms", flat=True))
