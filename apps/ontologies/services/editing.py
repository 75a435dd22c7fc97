"""What curators do to terms. Other terms are named by id, label or synonym.

`revision` is the term's as the curator last saw it.
"""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

from django.db import transaction
from django.utils.translation import gettext as _

from apps.accounts.models import Member
from apps.core.errors import RefusedError
from apps.ontologies.merging import repointed, retired
from apps.ontologies.models import Action, LinkKind, Name, Ontology, Term
from apps.ontologies.names import Kind, name_key
from apps.ontologies.records import LOCAL_PREFIX, MAX_ID_LENGTH, Record
from apps.ontologies.selectors import codes_of, pointing_at, records_of
from apps.ontologies.services.changes import commit, lock, refuse_cycles, refuse_if_changed
from apps.ontologies.tidying import normalise, one_line

# What a curator may type. A term from a file may hold more, and keeps it.
MAX_NAME_LENGTH = 1000
MAX_TEXT_LENGTH = 20_000
MAX_ITEMS = 1000


@transaction.atomic
def add_term(*, actor: Member, ontology: Ontology, code: str = "", **fields: Any) -> Term:
    lock(actor, ontology)
    code = code.strip() or _unused_code(ontology)
    if len(code) > MAX_ID_LENGTH:
        raise RefusedError(_("An id has at most %d characters.") % MAX_ID_LENGTH)
    if _holder_of(ontology, code, Kind.ID, Kind.ALT_ID):
        raise RefusedError(_("The id %s is taken.") % code)
    _save(actor, ontology, Action.ADD, [_edited(ontology, Record(code), fields)])
    return ontology.terms.get(code=code)


@transaction.atomic
def edit_term(*, actor: Member, term: Term, revision: int, **fields: Any) -> Term:
    """Change the given fields. Giving a retired term parents is refused: restore it instead."""
    before = _locked(actor, term, revision)
    after = _edited(term.ontology, before, fields)
    if before.obsolete and after.links != before.links:
        raise RefusedError(_("“%s” is retired. Restore it before linking it.") % term)
    return _save_term(actor, term, Action.EDIT, [after])


@transaction.atomic
def merge_term(*, actor: Member, term: Term, into: str, revision: int | None = None) -> Term:
    """Retire a term in favour of another, which gains its names, children and associations.

    A term that is already retired just gets its replacement.
    """
    source, ontology = _locked(actor, term, revision), term.ontology
    _check_sizes({"into": into})
    (code,) = codes_of(ontology, [into])
    if code == source.code:
        raise RefusedError(_("A term cannot be merged into itself."))
    target = records_of(ontology, [code])[code]
    moves = {source.code: [code]}
    if not source.obsolete:
        names = [name for name in (source.label, *source.synonyms) if name != target.label]
        target = replace(
            target,
            synonyms=[*target.synonyms, *names],
            scopes={n: s for n, s in source.scopes.items() if n not in target.synonyms}
            | target.scopes,
            associations=[*target.associations, *(a for a in source.associations if a[1] != code)],
        )
    target = repointed(target, {source.code: source.parents}, moves)
    others = [repointed(each, moves, moves) for each in _neighbours(term) if each.code != code]
    return _save_term(actor, term, Action.MERGE, [retired(source, [code]), target, *others])


@transaction.atomic
def retire_term(*, actor: Member, term: Term, revision: int | None = None) -> Term:
    """Take a term out of use. Its children move up to its parents."""
    record = _locked(actor, term, revision)
    if record.obsolete:
        return term
    parents, associations = {term.code: record.parents}, {term.code: list[str]()}
    others = [repointed(each, parents, associations) for each in _neighbours(term)]
    return _save_term(actor, term, Action.RETIRE, [retired(record), *others])


@transaction.atomic
def restore_term(
    *,
    actor: Member,
    term: Term,
    parents: Collection[str] = (),
    revision: int | None = None,
) -> Term:
    record = _locked(actor, term, revision)
    if not record.obsolete:
        raise RefusedError(_("“%s” is not retired.") % term)
    _check_sizes({"parents": parents})
    live = replace(record, obsolete=False, replaced_by=[], consider=[])
    live.parents = codes_of(term.ontology, parents)
    return _save_term(actor, term, Action.RESTORE, [normalise(live)])


def _locked(actor: Member, term: Term, revision: int | None) -> Record:
    lock(actor, term.ontology)
    term.refresh_from_db(fields=["label", "obsolete", "details", "revision"])
    refuse_if_changed(term, revision)
    return term.record


def _save_term(actor: Member, term: Term, action: Action, records: list[Record]) -> Term:
    _save(actor, term.ontology, action, records)
    return term.ontology.terms.get(pk=term.pk)


def _save(actor: Member, ontology: Ontology, action: Action, terms: list[Record]) -> None:
    records = {term.code: term for term in terms}
    refuse_cycles(ontology, records)
    subject = " → ".join(term.label for term in terms[: 2 if action == Action.MERGE else 1])
    commit(actor=actor, ontology=ontology, action=action, subject=subject, records=records)


def _edited(ontology: Ontology, term: Record, fields: dict[str, Any]) -> Record:
    _check_sizes({name: value for name, value in fields.items() if value != getattr(term, name)})
    edited = replace(term, **fields)
    if not (label := one_line(edited.label)):
        raise RefusedError(_("A term needs a label."))
    if name_key(label) != name_key(term.label) and (
        holder := _holder_of(ontology, label, Kind.LABEL)
    ):
        message = _("“%(label)s” is already the label of %(id)s. Choose another, or merge the two.")
        raise RefusedError(message % {"label": holder.label, "id": holder.code})
    edited.parents = codes_of(ontology, edited.parents, kept=term.parents)
    targets = [target for _, target in edited.associations]
    codes = codes_of(ontology, targets, kept=[target for _, target in term.associations])
    relations = (relation for relation, _target in edited.associations)
    edited.associations = list(map(list, zip(relations, codes, strict=True)))
    return normalise(edited)


def _check_sizes(fields: dict[str, Any]) -> None:
    for name, value in fields.items():
        most = MAX_TEXT_LENGTH if name in ("definition", "comment") else MAX_NAME_LENGTH
        items = [value] if isinstance(value, str) else value
        if len(items) > MAX_ITEMS or any(len("".join(item)) > most for item in items):
            message = _("%(field)s: give at most %(items)d entries of up to %(most)d characters.")
            raise RefusedError(message % {"field": name, "items": MAX_ITEMS, "most": most})


def _holder_of(ontology: Ontology, name: str, *kinds: Kind) -> Term | None:
    names = Name.objects.filter(ontology=ontology, key=name_key(name), kind__in=kinds)
    terms = Term.objects.filter(pk__in=names.values("term"))
    return (terms.filter(obsolete=False) if Kind.LABEL in kinds else terms).first()


def _neighbours(term: Term) -> list[Record]:
    codes = pointing_at(term.ontology, [term.code], LinkKind.IS_A, LinkKind.ASSOCIATION)
    return list(records_of(term.ontology, codes - {term.code}).values())


def _unused_code(ontology: Ontology) -> str:
    number = ontology.terms.filter(code__startswith=LOCAL_PREFIX).count() + 1
    while _holder_of(ontology, code := f"{LOCAL_PREFIX}{number:07d}", Kind.ID, Kind.ALT_ID):
        number += 1
    return code
