"""Adding, editing and deleting cases."""

import unicodedata
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from django.utils.translation import gettext as _

from apps.accounts.models import Member
from apps.cases.models import FIELD_NAMES, Action, Case, CaseBase
from apps.cases.selectors import outcomes_of
from apps.cases.services.access import changing
from apps.cases.services.images import discard
from apps.cases.tables import check_fields
from apps.core.errors import ConflictError, RefusedError
from apps.ontologies.names import name_key, typed_id
from apps.ontologies.records import Record
from apps.ontologies.selectors import codes_of, current_terms, resolve


def add_case(*, actor: Member, base: CaseBase, **fields: Any) -> Case:
    fields.pop("version", None)
    with changing(actor, base):
        case = Case(base=base)
        _apply(case, fields)
        case.save()
        case.history.create(author=actor, action=Action.ADD)
    return case


def edit_case(*, actor: Member, case: Case, version: int | None = None, **fields: Any) -> Case:
    """Change the given fields. With `version`, refuse if somebody else got there first."""
    with changing(actor, case.base):
        case.refresh_from_db(fields=[*FIELD_NAMES, "version"])
        if version not in (None, case.version):
            message = _("Somebody else changed this case meanwhile, so your edit is not saved.")
            raise ConflictError(message)
        if changes := _apply(case, fields):
            case.version += 1
            case.save()
            case.history.create(author=actor, action=Action.EDIT, changes=changes)
    return case


def delete_case(*, actor: Member, case: Case) -> None:
    """Delete for good, with the images and the history."""
    with changing(actor, case.base):
        discard(case.images.all())
        case.delete()


def set_fields(case: Case, fields: Mapping[str, Any]) -> dict[str, list[Any]]:
    """Set checked values without saving, and return {field: [before, after]}."""
    differing = (name for name in fields if getattr(case, name) != fields[name])
    changes = {name: [getattr(case, name), fields[name]] for name in differing}
    for name, (_before, value) in changes.items():
        setattr(case, name, value)
    words = " ".join([case.reference, case.patient, case.outcome, case.notes]).split()
    case.searchable = " ".join(map(name_key, words))
    return changes


def outcome_spellings(base: CaseBase, outcomes: Collection[str]) -> dict[str, str]:
    """Make `Benign` and `BENIGN` one outcome, spelt as the base or else the ontology has it."""
    known = outcomes_of(base)
    labels = [term.label for term in resolve(base.ontology, outcomes).found.values()]
    spelling = {name_key(name): name for name in [*reversed(list(outcomes)), *labels, *known]}
    return {outcome: spelling[name_key(outcome)] for outcome in outcomes}


def keeping_stored_ids(
    stored: Sequence[str], wanted: Sequence[str], current: Mapping[str, Record]
) -> list[str]:
    """Return the wanted terms, under the ids that the case has for them from before a merge."""
    kept = [code for code in stored if current[code].code in wanted]
    have = {current[code].code for code in kept}
    return kept + [code for code in dict.fromkeys(wanted) if code not in have]


def _apply(case: Case, fields: dict[str, Any]) -> dict[str, list[Any]]:
    base = case.base
    for name in fields.keys() - {"terms"}:
        text = (fields[name] or "").replace("\r\n", "\n")
        fields[name] = unicodedata.normalize("NFC", text.strip())
    check_fields({"reference": case.reference} | fields)
    if "terms" in fields:
        fields["terms"] = _term_ids(case, fields["terms"])
    if outcome := fields.get("outcome"):
        fields["outcome"] = outcome_spellings(base, [outcome])[outcome]
    changes = set_fields(case, fields)
    if base.cases.filter(reference=case.reference).exclude(pk=case.pk).exists():
        message = _("Another case has the reference “%(name)s”.")
        raise RefusedError(message % {"name": case.reference})
    return changes


def _term_ids(case: Case, texts: Sequence[str]) -> list[str]:
    texts = [typed_id(text) for text in texts if text.strip()]
    current = current_terms(case.base.ontology, case.terms)
    # A retired term is not offered for new use, but a case may keep one.
    codes = codes_of(case.base.ontology, texts, kept=[term.code for term in current.values()])
    return keeping_stored_ids(case.terms, codes, current)
