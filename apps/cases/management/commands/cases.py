from collections import defaultdict
from functools import partial
from pathlib import Path
from typing import Any

from django.core.management import CommandError, CommandParser

from apps.accounts.models import Member
from apps.accounts.selectors import member_named
from apps.accounts.services import owner_for_command
from apps.cases import exporting, learning, selectors, similar
from apps.cases.models import Access, CaseBase, CaseImage
from apps.cases.services import bases, importing
from apps.cases.sources import ImportFiles, files_of
from apps.cases.tables import Role
from apps.core.commands import SiteCommand, with_progress
from apps.core.errors import RefusedError
from apps.ontologies.models import BUILT_IN
from tagsite.methods.ontology.ranking import Method


class Command(SiteCommand):
    help = "Import, export and search case bases."

    def add_arguments(self, parser: CommandParser) -> None:
        actions = parser.add_subparsers(required=True, metavar="ACTION")

        def action(name: str, run: Any, help: str) -> Any:
            added = actions.add_parser(name, help=help, description=help)
            added.add_argument("--base", required=True, metavar="SLUG")
            added.add_argument("--owner", metavar="NAME", help="who acts (default: its manager)")
            added.set_defaults(run=run)
            return added

        load = action("import", self.load, "Import cases; create the base if needed.")
        load.add_argument("file", type=Path, metavar="FILE", help="a table, or a zip with images")
        load.add_argument("--ontology", metavar="SLUG", help=f"of a new base (default: {BUILT_IN})")
        roles = f"a role is one of: {', '.join(Role.values)}"
        load.add_argument("--map", action="append", default=[], metavar="COLUMN=ROLE", help=roles)
        parts = ("COLUMN", "VALUE", "MEANING")
        load.add_argument("--value", action="append", default=[], nargs=3, metavar=parts)
        load.add_argument("--preview", action="store_true", help="show what would happen")
        load.add_argument("--confirm-images", action="store_true", help="none names the patient")
        export = action("export", self.export, "Write the cases to a file that imports again.")
        export.add_argument("file", type=Path, metavar="FILE", help="a .zip also gets the images")
        search = action("similar", self.search, "List the cases most like some terms.")
        search.add_argument("terms", nargs="+", metavar="TERM")
        search.add_argument("--method", choices=list(map(str, Method)), default=Method.LIKELIHOOD)
        search.add_argument("--limit", type=int, default=similar.DEFAULT_LIMIT)
        purpose = "Name a manager for a base whose last one was removed from the site."
        manager = actions.add_parser("manager", help=purpose, description=purpose)
        manager.add_argument("name", metavar="NAME")
        manager.add_argument("--base", required=True, metavar="SLUG")
        manager.set_defaults(run=self.hand_over)

    def handle(self, *args: Any, **options: Any) -> None:
        options["run"](options)

    def load(self, options: dict[str, Any]) -> None:
        path = options["file"]
        with path.open("rb") as file, files_of(file, folder=path.parent) as source:
            self._print(self._import(source, options), options)

    def _import(self, source: ImportFiles, options: dict[str, Any]) -> importing.Report:
        slug, ontology = options["base"], options["ontology"]
        if is_new := not CaseBase.objects.filter(slug=slug).exists():
            owner = owner_for_command(options["owner"])
            bases.create_base(actor=owner, slug=slug, ontology=ontology or BUILT_IN)
        actor, base = _actor_and_base(options)
        if ontology not in (None, base.ontology.slug):
            raise RefusedError(f"The base “{slug}” uses the ontology “{base.ontology.slug}”.")
        values: dict[str, dict[str, str]] = defaultdict(dict)
        for column, value, meaning in options["value"]:
            values[column][value] = meaning
        try:
            report = importing.import_cases(
                actor=actor,
                base=base,
                source=source,
                columns=dict(pair.rpartition("=")[::2] for pair in options["map"]),
                values=values,
                preview=options["preview"],
                confirm_images=options["confirm_images"],
                progress=partial(with_progress, label="Importing"),
            )
        finally:
            if is_new and not base.cases.exists():
                bases.delete_base(actor=actor, base=base)
        if base.pk and not options["preview"]:
            learning.learn_base(base.pk)
        return report

    def export(self, options: dict[str, Any]) -> None:
        _actor, base = _actor_and_base(options)
        is_zip = options["file"].suffix.lower() == ".zip"
        images = CaseImage.objects.filter(case__base=base, confirmed=True).count()
        problems: list[str] = []
        with options["file"].open("wb") as file:
            if is_zip:
                chunks = exporting.export_zip(base, problems)
                file.writelines(with_progress(chunks, "Exporting", images + 1))
            else:
                file.writelines(exporting.export_table(base))
        images -= len(problems)
        said = f"Wrote {base.cases.count():,} cases to {options['file']}"
        if images:
            said += f", with {images:,} images" if is_zip else ". A .zip would also hold the images"
        self.stderr.write(f"{said}.", str)
        if is_zip and (note := exporting.note_on_unconfirmed(base)):
            self.stderr.write(note, str)
        if problems:
            raise CommandError("\n".join(problems))

    def search(self, options: dict[str, Any]) -> None:
        _actor, base = _actor_and_base(options)
        terms, method, limit = options["terms"], options["method"], max(options["limit"], 1)
        answer = similar.find_similar(base, terms=terms, method=method, limit=limit)
        for each in answer.outcomes:
            context = f"{each.low:.0%} to {each.high:.0%}; base rate {each.base_rate:.0%}"
            self.stdout.write(f"{each.outcome}: {each.share:.0%} in this base ({context})")
        for result in answer.results:
            case = result.case
            why = "; ".join(f"{' > '.join(m.path)} {m.strength:.2f}" for m in result.why if m.path)
            self.stdout.write(f"{result.score:.3f}\t{case.reference}\t{case.outcome}\t{why}")

    def hand_over(self, options: dict[str, Any]) -> None:
        base, member = _base_named(options["base"]), member_named(options["name"])
        bases.hand_over(base=base, member=member)
        self.stdout.write(f"{member} now manages {base.slug}.")

    def _print(self, report: importing.Report, options: dict[str, Any]) -> None:
        for role in Role.values:
            if columns := [name for name, own in report.table.roles.items() if own == role]:
                self.stdout.write(f"{role}: {', '.join(columns)}")
        self.stdout.write(
            f"{report.added} added, {report.updated} updated, {report.unchanged} unchanged"
            + (" (preview: nothing was stored)." if options["preview"] else ".")
        )
        if report.images:
            waiting = "" if options["confirm_images"] else ", which wait for you to confirm them"
            self.stdout.write(f"{report.images} images added{waiting}.")
        for problem in report.problems:
            rows = f" Rows: {', '.join(map(str, problem.rows))}." if problem.rows else ""
            self.stderr.write(problem.message + rows)
        if report.problems:
            raise CommandError("What is listed above was left out. See --map and --value.")


def _base_named(slug: str) -> CaseBase:
    base = CaseBase.objects.filter(slug=slug).first()
    if base is None:
        raise RefusedError(f"There is no case base “{slug}”.")
    return base


def _actor_and_base(options: dict[str, Any]) -> tuple[Member, CaseBase]:
    memberships = _base_named(options["base"]).memberships.filter(member__is_active=True)
    if options["owner"]:
        found = memberships.filter(member=member_named(options["owner"])).first()
        problem = f"{options['owner']} is not a member of this case base."
    else:
        found = memberships.filter(access=Access.MANAGE).order_by("pk").first()
        problem = "This case base has no manager. Name one with `tagsite cases manager`."
    if found is None:
        raise RefusedError(problem)
    return found.member, selectors.base_for(found.member, options["base"])
