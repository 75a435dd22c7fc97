"""The one way in which terms change: under a lock, checked and logged."""

from collections.abc import Mapping
from typing import Any

from django.utils.translation import gettext as _

from apps.accounts.models import Member
from apps.core.errors import ConflictError, NotAllowedError, RefusedError
from apps.ontologies.graph import shortest_path
from apps.ontologies.models import Action, Change, Ontology, Term, TermChange, header_of
from apps.ontologies.records import Record, TermState
from apps.ontologies.selectors import in_batches, records_of
from apps.ontologies.store import write_terms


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


def commit(
    *,
    actor: Member | None,
    ontology: Ontology,
    action: Action,
    subject: str,
    records: Mapping[str, Record],
    baselines: Mapping[str, TermState] | None = None,
    header: Mapping[str, Any] | None = None,
) -> Change | None:
    """Write new states of terms as one revision, or nothing if they are the present ones.

    The caller holds the `lock`. A release also gives each term's new baseline, and its `header`.
    """
    stored = {term.code: term for term in in_batches(ontology.terms.all(), "code", records)}
    before = {code: term.record for code, term in stored.items()}
    old_baselines: dict[str, TermState] = {code: {} for code in records}
    old_baselines |= {code: term.baseline for code, term in stored.items()}
    baselines = old_baselines | dict(baselines or {})
    changed = {code for code in records if baselines[code] != old_baselines[code]}
    records = {c: term for c, term in records.items() if c in changed or term != before.get(c)}
    header_before = header_of(ontology) if header else None
    if not records and header_before == header:
        return None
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
