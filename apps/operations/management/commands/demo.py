from typing import Any

from django.core.management import CommandParser

from apps.accounts.services import owner_for_command
from apps.cases.demo import load_demo_cases
from apps.core.commands import SiteCommand
from apps.operations.demo import DEMO_TAG, load_demo


class Command(SiteCommand):
    help = "Load a small sample collection of freely licensed pictures, and made-up cases."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--owner", metavar="NAME", help="default: the first admin")

    def handle(self, *args: Any, owner: str | None, **options: Any) -> str:
        member = owner_for_command(owner)
        added = load_demo(owner=member)
        report = f"Added {added} photos. They all have the tag “{DEMO_TAG}”."
        if base := load_demo_cases(member):
            report += f"\nAdded the case base “{base}”, which {member} manages."
        return report
