"""The ontology that every site starts with."""

from pathlib import Path

from django.db import connection

from apps.ontologies.formats import read_file
from apps.ontologies.models import BUILT_IN, Ontology
from apps.ontologies.services.releases import create_ontology

BUILT_IN_FILE = Path(__file__).with_name(f"{BUILT_IN}.obo")


def install() -> None:
    if Ontology._meta.db_table not in connection.introspection.table_names():
        return
    if not Ontology.objects.filter(slug=BUILT_IN).exists():
        create_ontology(actor=None, slug=BUILT_IN, document=read_file(BUILT_IN_FILE))
