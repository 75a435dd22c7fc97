"""The one way in which terms change: under a lock, checked, counted and logged."""

from collections.abc import Mapping
from typing import Any

from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from apps.accounts.models import Member
from apps.core.errors import ConflictError, NotAllowedError, RefusedError
from apps.ontologies.graph import shortest_path
from apps.ontologies.models import Action, Change, LinkKind, Ontology, Term, TermChange
from apps.ontologies.records import Record, State
from apps.ontologies.selectors import in_batches, leading_to, records_of
from apps.ontologies.store import write_terms
from apps.ontologies.usage import cases_with


class TouchesCasesError(ConflictError):
    """The edit is sound, but its author must first see how many cases it touches."""

    def __init__(self, cases: int) -> None:
        message = ngettext(
            "This touches %(cases)s case in the case bases that you belong to.",
            "This touches %(cases)s cases in the case bases that you belong to.",
            cases,
        )
        super().__init__(message % {"cases": f"{cases:,}"})
        self.cases = cases


def require_curator(actor: Member | None, ontology: Ontology) -> None:
    """No actor means the operator, on the command line."""
    if actor and not ontology.is_curated_by(actor):
        raise NotAllowedError(_("Only an admin or one of its curators can change this ontology."))


def lock(actor: Member | None, ontology: Ontology) -> None:
    """Make other curators wait for this transaction, and read the ontology afresh."""
    ontology.refresh_from_db(from_queryset=Ontology.objects.select_for_update())
    require_curator(actor, ontology)


def refuse_cycles(ontology: Ontology, records: Mapping[str, Record]) -> None:
    """Refuse with the path if these states, laid over the ontology, would form a cycle."""
    stored = records_of(ontology, records)
    known = dict(records)

    def steps_up(level: list[str]) -> list[tuple[str, str]]:
        known.update(records_of(ontology, set(level) - known.keys()))
        return [(code, up) for code in level if code in known for up in known[code].parents]

    for code, term in records.items():
        old_parents = stored[code].parents if code in stored else []
        gained = [parent for parent in term.parents if parent not in old_parents]
        if path := shortest_path(gained, code.__eq__, steps_up):
            labels = " → ".join(known[step].label for step in [code, *path])
            raise RefusedError(_("That would make a cycle: %s.") % labels)


def cases_touched(
    member: Member | None,
    ontology: Ontology,
    before: Mapping[str, Record],
    after: Mapping[str, Record],
) -> int:
    """Count the member's cases whose terms get another label, meaning or ancestor."""
    if member is None:
        return 0
    moved, changed = set(), set()
    for code in before.keys() & after.keys():
        old, new = before[code], after[code]
        if (old.parents, old.obsolete) != (new.parents, new.obsolete):
            moved.add(code)
        elif any(
            getattr(old, n) != getattr(new, n) for n in ("label", "associations", "replaced_by")
        ):
            changed.add(code)
    touched = changed | leading_to(ontology, moved, LinkKind.IS_A)
    return cases_with(member, ontology, leading_to(ontology, touched, LinkKind.REPLACED_BY))


def commit(
    *,
    actor: Member | None,
    ontology: Ontology,
    action: Action,
    subject: str,
    records: Mapping[str, Record],
    confirm: bool,
    baselines: Mapping[str, State] | None = None,
    header: Mapping[str, Any] | None = None,
) -> Change | None:
    """Write new states of terms as one revision, or nothing if they are the present ones.

    The caller holds the `lock`. A release also gives each term's new baseline, and its `header`.
    """
    stored = {term.code: term for term in in_batches(ontology.terms.all(), "code", records)}
    before = {code: term.record for code, term in stored.items()}
    old_baselines: dict[str, State] = {
        code: stored[code].baseline if code in stored else {} for code in records
    }
    baselines = old_baselines | dict(baselines or {})
    records = {
        code: term
        for code, term in records.items()
        if term != before.get(code) or baselines[code] != old_baselines[code]
    }
    header_before = {name: getattr(ontology, name) for name in header} if header else None
    if not records and header_before == header:
        return None
    if not confirm and (cases := cases_touched(actor, ontology, before, records)):
        raise TouchesCasesError(cases)
    ontology.revision += 1
    Ontology.objects.filter(pk=ontology.pk).update(revision=ontology.revision, **(header or {}))
    edited = {code: baselines[code] for code in records if baselines[code] != records[code].state()}
    keys = write_terms(ontology, records, edited)
    change = Change.objects.create(
        ontology=ontology, revision=ontology.revision, author=actor, action=action,
        subject=subject, header_before=header_before,
    )  # fmt: skip
    entries = [
        TermChange(
            change=change,
            term_id=keys[code],
            before=before[code].state() if code in before else {},
            after=term.state(),
            baseline_before=old_baselines[code] if header else None,
        )
        for code, term in records.items()
    ]
    TermChange.objects.bulk_create(entries, batch_size=1000)
    return change


def refuse_if_changed(term: Term, revision: int | None) -> None:
    if revision is not None and revision != term.revision:
        change = Change.objects.get(ontology=term.ontology_id, revision=term.revision)
        message = _("%(author)s changed “%(term)s” since you opened it, so nothing was saved.")
        raise ConflictError(message % {"author": change.author or _("A release"), "term": term})
