"""Ontology files. Reading goes by content, writing by the format's name."""

from pathlib import Path

from apps.ontologies.formats import obo
from apps.ontologies.records import Document
from apps.ontologies.tidying import tidy


def read_file(path: Path) -> Document:
    return tidy(obo.read(path.read_text("utf-8")))
