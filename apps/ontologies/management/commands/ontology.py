from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from django.core.management import CommandParser
from rich.console import Console

from apps.core.commands import SiteCommand
from apps.core.errors import RefusedError
from apps.ontologies import browsing, formats
from apps.ontologies.models import Ontology
from apps.ontologies.records import Document
from apps.ontologies.selectors import document_of, ontology_named
from apps.ontologies.services import releases, reverting


class Command(SiteCommand):
    help = "Import, export or list ontologies, or revert a change."

    def add_arguments(self, parser: CommandParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        load = actions.add_parser("import", help="add an ontology, or load a new release of one")
        load.add_argument("file", type=Path, help="OBO, OWL, SKOS or a table, told by its content")
        load.add_argument("--name", dest="slug", metavar="SLUG", required=True)
        load.add_argument("--preview", action="store_true", help="say what would change, and stop")
        export = actions.add_parser("export", help="write an ontology with its local edits")
        export.add_argument("slug")
        export.add_argument("file", type=Path, help="ending in .obo, .owl, .ttl, .skos.ttl or .csv")
        export.add_argument("--format", choices=formats.FORMATS, help="instead of by the ending")
        undo = actions.add_parser("revert", help="undo a release or another change")
        undo.add_argument("slug")
        undo.add_argument("revision", type=int, help="its number in the history")
        actions.add_parser("list", help="name the ontologies")

    def handle(self, *args: Any, action: str, **options: Any) -> None:
        if action == "import":
            self.load(options["file"], options["slug"], options["preview"])
        elif action == "export":
            self.export(options["slug"], options["file"], options["format"])
        elif action == "revert":
            self.revert(options["slug"], options["revision"])
        else:
            for ontology in browsing.ontologies():
                self.stdout.write(f"{ontology.slug}\t{vars(ontology)['live_terms']}\t{ontology}")

    def load(self, file: Path, slug: str, is_preview: bool) -> None:
        with _working(f"Reading {file.name}"):
            document = formats.read_file(file)
        for warning in document.warnings:
            self.stderr.write(f"Warning: {warning}", style_func=self.style.WARNING)
        if ontology := Ontology.objects.filter(slug=slug).first():
            self.load_release(ontology, document, file.name, is_preview)
            return
        if not is_preview:
            with _working("Storing the terms"):
                releases.create_ontology(actor=None, slug=slug, document=document)
        terms = document.terms.values()
        self.stdout.write(
            f"{'Would import' if is_preview else 'Imported'} {slug}: {len(terms):,} terms "
            f"({sum(term.obsolete for term in terms):,} retired), "
            f"{sum(len(term.parents) for term in terms):,} is-a links, "
            f"{sum(len(term.associations) for term in terms):,} associations."
        )

    def load_release(
        self, ontology: Ontology, document: Document, name: str, is_preview: bool
    ) -> None:
        with _working("Comparing"):
            release = releases.plan_release(ontology, document)
            preview = releases.preview_of(release)
        for group in preview["groups"]:
            self.stdout.write(f"{group['kind'].title()}: {group['count']:,}")
            if is_preview or group["kind"] == "conflicts":
                for term in group["terms"]:
                    self.stdout.write(f"  {term['id']}  {term['label']}  {term['note']}".rstrip())
        if preview["local_edits"]:
            self.stdout.write(f"Terms that keep local edits: {preview['local_edits']:,}")
        if is_preview:
            note = "Nothing was loaded." if preview["groups"] else "No term would change."
            self.stdout.write(note)
            return
        with _working("Storing the terms"):
            change = releases.load_release(actor=None, release=release, name=name)
        self.stdout.write(
            f"Loaded as revision {change.revision} of {ontology.slug}. It can be reverted."
            if change
            else f"{ontology.slug} already has this release."
        )

    def revert(self, slug: str, revision: int) -> None:
        change = ontology_named(slug).changes.filter(revision=revision).first()
        if change is None:
            raise RefusedError(f"{slug} has no revision {revision}.")
        made = reverting.revert(actor=None, change=change)
        self.stdout.write(f"Revision {made.revision} of {slug} reverts {made.subject}.")

    def export(self, slug: str, file: Path, format: str | None) -> None:
        ontology = ontology_named(slug)
        format = format or formats.format_named_by(file)
        with _working(f"Writing {file.name}"):
            document = document_of(ontology)
            data = formats.write(document, slug, format)
        file.write_bytes(data)
        label = formats.FORMATS[format].label
        self.stderr.write(f"Wrote {len(document.terms):,} terms to {file} as {label}.", str)


@contextmanager
def _working(label: str) -> Iterator[None]:
    """Show a spinner, on a terminal only."""
    with Console(stderr=True, markup=False).status(label.replace("[", "(")):
        yield
