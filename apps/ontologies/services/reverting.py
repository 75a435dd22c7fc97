"""Undoing a change by a new one, which keeps what was edited since unless the two clash."""

from django.db import transaction
from django.utils.translation import gettext as _

from apps.accounts.models import Member
from apps.core.errors import ConflictError, RefusedError
from apps.ontologies.differences import FIELD_NAMES
from apps.ontologies.merging import merge, retired
from apps.ontologies.models import Action, Change, LinkKind, TermChange
from apps.ontologies.records import Record, State
from apps.ontologies.selectors import pointing_at, records_of
from apps.ontologies.services.changes import commit, lock, refuse_cycles


@transaction.atomic
def revert(*, actor: Member, change: Change, confirm: bool = False) -> Change:
    ontology = change.ontology
    lock(actor, ontology)
    _refuse_if_final(change)
    entries = list(change.terms.select_related("term"))
    records = {entry.term.code: _undone(entry) for entry in entries}
    _refuse_loose_ends(change, {entry.term.code: entry.term.record for entry in entries}, records)
    refuse_cycles(ontology, records)
    is_release = change.header_before is not None
    reverted = commit(
        actor=actor,
        ontology=ontology,
        action=Action.REVERT,
        subject=f"#{change.revision} {change}"[:300],
        records=records,
        confirm=confirm,
        baselines={entry.term.code: _old_baseline(entry) for entry in entries if is_release},
        header=change.header_before,
    )
    if reverted is None:
        raise RefusedError(_("This change is already undone."))
    return reverted


def _refuse_if_final(change: Change) -> None:
    if change.action == Action.IMPORT:
        raise RefusedError(_("The first import cannot be reverted. Delete the ontology instead."))
    later = change.ontology.changes.filter(revision__gt=change.revision)
    if change.header_before is not None and later.filter(header_before__isnull=False).exists():
        raise ConflictError(
            _("Only the latest release can be reverted. Load the older file again.")
        )


def _earlier(entry: TermChange) -> Record:
    """Cases may name a term that the change added, so undoing that retires it."""
    code = entry.term.code
    return Record(code, **entry.before) if entry.before else retired(Record(code, **entry.after))


def _old_baseline(entry: TermChange) -> State:
    return (entry.baseline_before or {}) if entry.before else _earlier(entry).state()


def _undone(entry: TermChange) -> Record:
    term, earlier = entry.term, _earlier(entry)
    made, now = Record(term.code, **entry.after), term.record
    undone, clashes = merge(made, now, earlier)
    if not entry.before and not clashes:
        return retired(undone, undone.replaced_by)
    # Putting the old parents back would add to a later move, and not undo anything.
    was_moved_again = not set(made.parents) <= set(now.parents)
    if was_moved_again and undone.parents != now.parents:
        clashes.append("parents")
    if undone.obsolete and not earlier.obsolete and _links(undone):
        clashes.append("obsolete")
    if clashes:
        fields = ", ".join(str(FIELD_NAMES[name]) for name in clashes)
        message = _("“%(term)s” has changed since (%(fields)s). Revert the later change first.")
        raise ConflictError(message % {"term": term, "fields": fields})
    return undone


def _refuse_loose_ends(change: Change, now: dict[str, Record], undone: dict[str, Record]) -> None:
    """Later edits may have linked to what the revert retires, or retired what it links to."""
    ontology = change.ontology
    later = TermChange.objects.filter(
        change__ontology=ontology, change__revision__gt=change.revision
    )
    edited_since = set(later.values_list("term__code", flat=True))
    leaving = {code for code, term in undone.items() if term.obsolete and not now[code].obsolete}
    nearby = pointing_at(ontology, leaving, *LinkKind).union(*map(_links, undone.values()))
    terms = records_of(ontology, nearby) | undone
    for code, term in terms.items():
        # A chain of replacements is sound, but a term merged into an added one would be lost.
        ends = _links(term).union(term.replaced_by if change.action == Action.ADD else ())
        for end in sorted(ends & terms.keys()):
            is_new = end in leaving or (code in now and end not in _links(now[code]))
            if terms[end].obsolete and is_new and edited_since & {code, end}:
                message = _("“%(term)s” would point at the retired “%(end)s”. Change that first.")
                raise ConflictError(message % {"term": term.label, "end": terms[end].label})


def _links(term: Record) -> set[str]:
    return {*term.parents, *(target for _, target in term.associations)}
