"""The ontology that every site starts with."""

from pathlib import Path

from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from apps.ontologies.formats import read_file
from apps.ontologies.models import BUILT_IN, Ontology
from apps.ontologies.services.releases import create_ontology

BUILT_IN_FILE = Path(__file__).with_name(f"{BUILT_IN}.obo")


def install() -> None:
    """Add it once the tables are whole. A site that has it keeps its own copy."""
    executor = MigrationExecutor(connection)
    if executor.migration_plan(executor.loader.graph.leaf_nodes("ontologies")):
        return
    if not Ontology.objects.filter(slug=BUILT_IN).exists():
        create_ontology(actor=None, slug=BUILT_IN, document=read_file(BUILT_IN_FILE))
