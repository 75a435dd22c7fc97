import csv

import pytest

from apps.ontologies import builtin
from apps.ontologies.formats import read_file
from apps.ontologies.models import BUILT_IN, Ontology
from apps.ontologies.selectors import graph_of, resolve
from apps.ontologies.services import editing
from apps.ontologies.services.releases import load_release, plan_release
from tests.ontologies.samples import install_first_version
from tests.support.files import shared

DESCRIPTORS = ("calc type", "calc distribution", "mass shape", "mass margins", "pathology")


@pytest.fixture
def built_in(db):
    return Ontology.objects.get(slug=BUILT_IN)


def test_an_empty_site_has_it_marked_as_model_written(built_in):
    assert "Model-written and not clinically reviewed" in built_in.description
    assert built_in.warnings == []
    assert graph_of(built_in).parents.count([]) == 1


@pytest.mark.parametrize("kind", ["calc", "mass"])
def test_every_cbis_ddsm_descriptor_and_category_resolves(built_in, kind):
    with shared(f"cases/cbis-ddsm/{kind}_case_description_train_set.csv").open() as file:
        cells = {row.get(name, "N/A") for row in csv.DictReader(file) for name in DESCRIPTORS}
    texts = {part for cell in cells for part in cell.split("-")} - {"N/A"}
    texts |= {f"BI-RADS {category}" for category in [*range(7), "4A", "4B", "4C"]}
    assert resolve(built_in, texts).found.keys() == texts


def test_an_older_name_is_a_synonym_only_where_it_means_the_same(built_in):
    found = resolve(built_in, ["COARSE", "PLEOMORPHIC", "CLUSTERED"]).found
    assert [term.label for term in found.values()] == [
        "coarse or popcorn-like calcification",
        "pleomorphic calcification",
        "grouped distribution",
    ]


def test_an_older_site_gets_the_new_links_once_and_under_its_own_edits(admin):
    ontology = install_first_version()
    shape = ontology.terms.get(code="BI:0300")
    editing.edit_term(actor=admin.member, term=shape, revision=shape.revision, label="form")
    for _start in range(2):
        builtin.install()

    ontology.refresh_from_db()
    shape = ontology.terms.get(code="BI:0300").record
    assert (shape.label, "BI:0012" in shape.parents) == ("form", True)
    assert (ontology.version, ontology.changes.count()) == ("2", 3)


def test_a_curators_release_is_not_undone_at_the_next_start(built_in):
    document = read_file(builtin.BUILT_IN_FILE)
    document.version = "clinic"
    document.terms["BI:0300"].parents.remove("BI:0012")
    load_release(actor=None, release=plan_release(built_in, document), name="clinic.obo")
    builtin.install()

    built_in.refresh_from_db()
    assert built_in.version == "clinic"
    assert "BI:0012" not in built_in.terms.get(code="BI:0300").record.parents
