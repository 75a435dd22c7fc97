from django.db import transaction

from apps.accounts.models import Member
from apps.ontologies.models import Action, Change, Ontology
from apps.ontologies.records import Document
from apps.ontologies.store import write_terms


@transaction.atomic
def create_ontology(*, actor: Member | None, slug: str, document: Document) -> Ontology:
    ontology = Ontology.objects.create(
        slug=slug, title=document.title or slug, description=document.description, revision=1,
        version=document.version, licence=document.licence,
    )  # fmt: skip
    write_terms(ontology, document.terms, {})
    Change.objects.create(
        ontology=ontology, revision=1, author=actor, action=Action.IMPORT, subject=ontology.title
    )
    return ontology
