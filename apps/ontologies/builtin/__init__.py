"""The ontology that every site starts with."""

from pathlib import Path

from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from apps.ontologies.formats import read_file
from apps.ontologies.models import BUILT_IN, Ontology, header_of
from apps.ontologies.records import Document, Record
from apps.ontologies.services.releases import (
    create_ontology,
    load_release,
    plan_release,
    versions_of,
)

BUILT_IN_FILE = Path(__file__).with_name(f"{BUILT_IN}.obo")


# The parents that each version of the file added, by term. A site gets only these differences,
# since its curators may have loaded releases of their own in place of the file.
ADDED_PARENTS = {
    "2": {
        **dict.fromkeys(["BI:0100", "BI:0200"], "BI:0011"),
        **dict.fromkeys(["BI:0300", "BI:0400", "BI:0450"], "BI:0012"),
    }
}


def install() -> None:
    """Add it once the tables are whole, or bring a site's own copy up to date."""
    executor = MigrationExecutor(connection)
    if executor.migration_plan(executor.loader.graph.leaf_nodes("ontologies")):
        return
    ontology = Ontology.objects.filter(slug=BUILT_IN).first()
    if ontology is None:
        create_ontology(actor=None, slug=BUILT_IN, document=read_file(BUILT_IN_FILE))
        return
    for version, parents in ADDED_PARENTS.items():
        # A curator who has reverted or replaced a version does not want it again.
        was_loaded = ontology.changes.filter(author=None, subject=version).exists()
        if not (was_loaded or version in versions_of(ontology)):
            _upgrade(ontology, version, parents)


def _upgrade(ontology: Ontology, version: str, parents: dict[str, str]) -> None:
    """Load the difference as a release, which lies under the local edits and can be reverted."""
    baselines = ((term.code, term.baseline) for term in ontology.terms.all())
    released = {code: Record(code, **baseline) for code, baseline in baselines if baseline}
    known = (pair for pair in parents.items() if set(pair) <= released.keys())
    lacking = {code: parent for code, parent in known if parent not in released[code].parents}
    if lacking:
        for code, parent in lacking.items():
            released[code].parents = sorted([*released[code].parents, parent])
        document = Document(released, **header_of(ontology))
        if ontology.version in ("1", *ADDED_PARENTS):  # Any other is a curator's own.
            document.version = version
        load_release(actor=None, release=plan_release(ontology, document), name=version)
