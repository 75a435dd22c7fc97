"""Whether ontology files are read whole and survive export and import in every format."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from apps.evaluation.results import Result
from apps.ontologies import formats
from apps.ontologies.records import Document


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("files", type=Path, nargs="+", metavar="FILE")


def run(options: Namespace) -> list[Result]:
    read, changed = {}, {}
    for path in options.files:
        document = formats.read_file(path)
        read[path.name] = _contents(document)
        changed[path.name] = {name: _changed_by(name, document) for name in formats.FORMATS}
    title = "Terms that differ after export and import"
    return [Result("read", "What was read", read), Result("changed", title, changed)]


def _contents(document: Document) -> dict[str, float]:
    terms = document.terms.values()
    return {
        "terms": len(terms),
        "retired": sum(term.obsolete for term in terms),
        "is-a": sum(len(term.parents) for term in terms),
        "associations": sum(len(term.associations) for term in terms),
        "warnings": len(document.warnings),
    }


def _changed_by(format: str, document: Document) -> float:
    before = document.terms
    after = formats.read(formats.write(document, "evaluated", format)).terms
    return sum(before.get(code) != after.get(code) for code in before.keys() | after.keys())
