"""Undoing a change by a new one, which keeps what was edited since unless the two clash."""

from django.db import transaction
from django.utils.translation import gettext as _

from apps.accounts.models import Member
from apps.core.errors import ConflictError, RefusedError
from apps.ontologies.differences import FIELD_NAMES
from apps.ontologies.merging import merge, retired
from apps.ontologies.models import Action, Change, LinkKind, TermChange, header_of
from apps.ontologies.records import Record, TermState
from apps.ontologies.selectors import pointing_at, records_of
from apps.ontologies.services.changes import commit, lock, refuse_cycles


@transaction.atomic
def revert(*, actor: Member | None, change: Change) -> Change:
    ontology = change.ontology
    lock(actor, ontology)
    if change.action == Action.IMPORT:
        raise RefusedError(_("The first import cannot be reverted. Delete the ontology instead."))
    entries = list(change.terms.select_related("term"))
    records = {entry.term.code: _undone(entry) for entry in entries}
    _refuse_loose_ends(change, {entry.term.code: entry.term.record for entry in entries}, records)
    refuse_cycles(ontology, records)
    is_release = _is_release_in_force(change)
    reverted = commit(
        actor=actor,
        ontology=ontology,
        action=Action.REVERT,
        subject=f"#{change.revision} {change}"[:300],
        records=records,
        baselines={entry.term.code: _old_baseline(entry) for entry in entries if is_release},
        header=change.header_before if is_release else None,
    )
    if reverted is None:
        raise RefusedError(_("This change is already undone."))
    return reverted


def _is_release_in_force(change: Change) -> bool:
    """Under a later release, undoing an earlier one is a local edit like any other."""
    if change.header_before is None:
        return False
    ontology = change.ontology
    later = ontology.changes.filter(revision__gt=change.revision, header_before__isnull=False)
    following = later.order_by("revision").first()
    if following is None:
        return True
    # The later ones may all have been reverted.
    entries = TermChange.objects.filter(change__in=later).select_related("term")
    earliest = {entry.term_id: entry for entry in entries.order_by("-change__revision")}
    return following.header_before == header_of(ontology) and all(
        entry.term.baseline == _old_baseline(entry) for entry in earliest.values()
    )


def _earlier(entry: TermChange) -> Record:
    """Cases may name a term that the change added, so undoing that retires it."""
    code = entry.term.code
    return Record(code, **entry.before) if entry.before else retired(Record(code, **entry.after))


def _old_baseline(entry: TermChange) -> TermState:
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
    if undone.obsolete and not earlier.obsolete and undone.links:
        clashes.append("obsolete")
    if clashes:
        fields = ", ".join(str(FIELD_NAMES[name]) for name in clashes)
        message = _("“%(term)s” has changed since (%(fields)s). Revert the later change first.")
        raise ConflictError(message % {"term": term, "fields": fields})
    return undone


def _refuse_loose_ends(change: Change, now: dict[str, Record], undone: dict[str, Record]) -> None:
    """Later edits may have linked to what the revert retires, or retired what it links to."""
    ontology = change.ontology
    since = ontology.changes.filter(revision__gt=change.revision)
    later = TermChange.objects.filter(change__in=since)
    edited_since = set(later.values_list("term__code", flat=True))
    leaving = {code for code, term in undone.items() if term.obsolete and not now[code].obsolete}
    links = (term.links for term in undone.values())
    nearby = pointing_at(ontology, leaving, *LinkKind).union(*links)
    terms = records_of(ontology, nearby) | undone
    for code, term in terms.items():
        # A chain of replacements is sound, but a term merged into an added one would be lost.
        ends = term.links.union(term.replaced_by if change.action == Action.ADD else ())
        for end in sorted(ends & terms.keys()):
            is_new = end in leaving or (code in now and end not in now[code].links)
            if terms[end].obsolete and is_new and edited_since & {code, end}:
                message = _("“%(term)s” would point at the retired “%(end)s”. Change that first.")
                raise ConflictError(message % {"term": term.label, "end": terms[end].label})
