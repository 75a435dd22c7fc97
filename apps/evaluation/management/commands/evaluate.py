import json
from argparse import Namespace
from importlib import import_module
from typing import Any

from django.core.management import CommandParser
from rich.console import Console

from apps.core.commands import SiteCommand

SUBJECTS = [
    "pictures",
    "sentences",
    "vectors",
    "tags",
    "ontologies",
    "cases",
    "phenotypes",
    "networks",
    "concepts",
]


class Command(SiteCommand):
    help = "Run the papers' experiments on your own labelled data. The site is not changed."
    needs_database = False

    def add_arguments(self, parser: CommandParser) -> None:
        subjects = parser.add_subparsers(required=True, metavar="SUBJECT")
        for name in SUBJECTS:
            module = import_module(f"apps.evaluation.{name}")
            subject = subjects.add_parser(name, help=module.__doc__, description=module.__doc__)
            subject.add_argument("--json", action="store_true", help="print the figures as JSON")
            subject.set_defaults(run=module.run)
            module.add_arguments(subject)

    def handle(self, *args: Any, **options: Any) -> None:
        results = options["run"](Namespace(**options))
        if options["json"]:
            self.stdout.write(json.dumps({each.name: each.figures for each in results}, indent=2))
            return
        for result in results:
            Console(file=options.get("stdout")).print(result)
