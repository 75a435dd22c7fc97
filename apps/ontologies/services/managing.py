"""An ontology as a whole: what it is called, who curates it, and its removal."""

from collections.abc import Iterable

from django.db import transaction
from django.db.models import ProtectedError
from django.utils.translation import gettext as _

from apps.accounts.models import Member
from apps.core.errors import ConflictError, NotAllowedError, RefusedError
from apps.ontologies.models import Ontology
from apps.ontologies.services.changes import lock
from apps.ontologies.services.editing import MAX_TEXT_LENGTH


@transaction.atomic
def describe(
    *,
    actor: Member,
    ontology: Ontology,
    title: str | None = None,
    description: str | None = None,
    curators: Iterable[Member] | None = None,
) -> None:
    _require_admin(actor)
    lock(actor, ontology)
    if len(description or "") > MAX_TEXT_LENGTH:
        raise RefusedError(_("A description has at most %d characters.") % MAX_TEXT_LENGTH)
    ontology.title = title or ontology.title
    ontology.description = ontology.description if description is None else description
    ontology.save(update_fields=["title", "description"])
    if curators is not None:
        ontology.curators.set(curators)


@transaction.atomic
def delete_ontology(*, actor: Member, ontology: Ontology) -> None:
    _require_admin(actor)
    lock(actor, ontology)
    if ontology.is_built_in:
        raise RefusedError(_("The built-in ontology cannot be deleted."))
    try:
        ontology.delete()
    except ProtectedError:
        # The cause names cases, which an admin may not be allowed to see.
        raise ConflictError(_("The ontology is in use, so it cannot be deleted.")) from None


def _require_admin(actor: Member) -> None:
    if not actor.is_admin:
        message = _("Only an admin can describe or delete an ontology, or name its curators.")
        raise NotAllowedError(message)
